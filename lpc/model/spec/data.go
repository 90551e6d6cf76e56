package spec

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
)

// Data is what a model is made from.
type Data[T kernel.Float] struct {
	Rows blas.Matrix[T]
	// Labels has one for each row. model.Fit needs them only for anchors by class.
	Labels []string
	// Targets, in place of Labels, has a number for each row, and makes model.Train regress.
	Targets []float64
	// Anchors, if it has any rows, is used in place of k-means. They are in the
	// units of Rows, and are preprocessed likewise. Another model's anchors are in
	// the units of its Transform, so give them with rows that it has
	// transformed. Train neither refines nor reduces them unless the settings say so.
	Anchors blas.Matrix[T]
	// Schema describes Rows if they are a table with words, dates or gaps, as package
	// lpc/dataset reads one. The model keeps it, so that later rows are read alike.
	Schema column.Schema
	// Columns and LabelColumn, if set, take the place of the schema's Names and Label.
	Columns     []string
	LabelColumn string
	// Disposable lets preprocessing overwrite Rows, which saves a copy of them.
	Disposable bool
}

// Options control model.Fit and model.Train. The zero value gives the defaults.
type Options struct {
	Settings
	// ClassWeights multiplies the loss on the rows with each label in it.
	ClassWeights map[string]float64
	// Balanced also weights each class by the inverse of its share of the rows.
	Balanced bool
	// Seed selects the random choices. On one machine it fixes the model, for
	// any number of workers.
	Seed uint64
	// Workers is the number of goroutines, GOMAXPROCS by default.
	Workers int
	// Progress, if not nil, is told how far each stage has come. Calls never
	// overlap. A stage may end before done reaches total.
	Progress func(stage string, done, total int)
}

// A Report tells what model.Train chose.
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
	// Classes has an element for each of the model's labels.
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
	text := fmt.Sprintf("%v: held-out error %.4g on %d rows, converged %v",
		r.Settings, r.HeldOutError, r.HeldOutRows, r.Converged)
	for _, c := range r.Classes {
		if c.HeldOutRows == 0 {
			text += fmt.Sprintf("; %q not tested", c.Label)
		} else {
			text += fmt.Sprintf("; %q recall %.4g of %d", c.Label, c.Recall, c.HeldOutRows)
		}
	}
	return text
}
