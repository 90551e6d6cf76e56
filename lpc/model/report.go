package model

import "fmt"

// A Report tells what [Train] chose.
type Report struct {
	// Settings are those of the model. Training again with them and all else
	// the same gives the same predictions.
	Settings
	// HeldOutRows is the number of rows on which the settings were compared.
	// HeldOutError is the weighted share of them that a trial with these got wrong,
	// or for regression its root mean square error, or for a quantile its mean pinball loss.
	// Trials train on fewer rows, so the model tends to do better. The error says nothing
	// of a class with no row held out.
	HeldOutRows  int
	HeldOutError float64
	// Classes has an element for each of [Model.Labels].
	Classes []ClassReport
	// Converged is false if the Dual solver ran out of epochs.
	Converged bool
}

// A ClassReport tells how a trial did on the rows of one class that were held out.
type ClassReport struct {
	Label       string
	HeldOutRows int
	Recall      float64 // the share of them that it got right; 0 if there were none
}

// String returns the settings as flags of the lpc command, and then the results.
func (r Report) String() string {
	text := fmt.Sprintf("%v: held-out error %.4g on %d rows, converged %v", r.Settings, r.HeldOutError, r.HeldOutRows, r.Converged)
	for _, c := range r.Classes {
		if c.HeldOutRows == 0 {
			text += fmt.Sprintf("; %q not tested", c.Label)
		} else {
			text += fmt.Sprintf("; %q recall %.4g of %d", c.Label, c.Recall, c.HeldOutRows)
		}
	}
	return text
}
