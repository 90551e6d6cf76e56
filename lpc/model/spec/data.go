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
	// Weights, if not nil, has a finite weight for each row. One of 2 acts as the row twice, and one
	// of 0 as no row. Only their ratios matter, unless they count rows that repeat by chance, as
	// docs/training.md says. model.Fit ignores them.
	Weights []float64
	// Groups, if not nil, names the group of each row, such as its customer. model.Train holds out
	// whole groups, so that it chooses and judges the model for new ones.
	Groups []string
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

// Examples are a [Data] of either precision.
type Examples interface{ Float64() Data[float64] }

// Float64 returns the rows with their labels, targets and weights, in that precision.
func (d Data[T]) Float64() Data[float64] {
	rows := blas.Matrix[float64]{}
	if d.Rows.Valid() {
		rows = blas.Convert[float64](d.Rows)
	}
	return Data[float64]{Rows: rows, Labels: d.Labels, Targets: d.Targets, Weights: d.Weights}
}

// Options control model.Fit and model.Train. The zero value gives the defaults.
type Options struct {
	Settings
	// ClassWeights multiplies the loss on the rows with each label in it.
	ClassWeights map[string]float64
	// Balanced also weights each class by the inverse of its share of the rows.
	Balanced bool
	// Validation, if not nil, is the rows that model.Train holds out, such as those of a later period.
	// They are laid out like the data's. They choose and calibrate the model, which never learns from them.
	Validation Examples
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
	// Settings are those of a model's one member, or else those that were pinned. Training
	// again with them and all else the same gives the same model, though under a Solver its
	// calibration may differ slightly.
	Settings
	// HoldOut says how the rows were held out, and Folds how many parts of them were, in turn.
	HoldOut HoldOut
	Folds   int
	// HeldOutRows is the number of rows on which the settings were compared. Copies count once.
	// HeldOutError is the weighted share of them that a trial with these got wrong,
	// or for regression its root mean square error, or for a quantile its mean pinball loss.
	// Trials train on fewer rows, so the model tends to do better; on validation rows, the
	// figures are the model's own. The error says nothing of a class with no row held out.
	HeldOutRows  int
	HeldOutError float64
	// HeldOutLogLoss is a classifier's mean of −ln p, with p the probability of a row's own class.
	// HeldOutAUC is the area under the ROC curve, if there are two classes and both were tested.
	// HeldOutBias is a regression's mean value less its mean target. All are weighted.
	HeldOutLogLoss, HeldOutAUC, HeldOutBias float64
	// Classes has an element for each of the model's labels.
	Classes []ClassReport
	// Converged is false if the Dual solver ran out of epochs.
	Converged bool
}

// A HoldOut is a way of holding out rows.
type HoldOut string

// The ways of holding out rows.
const (
	RandomRows     HoldOut = "random rows"     // stratified, with the copies of a row together
	WholeGroups    HoldOut = "whole groups"    // of Data.Groups
	ValidationRows HoldOut = "validation rows" // Options.Validation
)

// A Member is one of the models whose weighted scores a model adds up.
type Member struct {
	Settings
	Weight float64 // those of a model add up to 1
}

// A ClassReport tells how a trial did on the rows of one class that were held out.
type ClassReport struct {
	Label       string
	HeldOutRows int
	Recall      float64 // the share of them that it got right; 0 if there were none
	// AveragePrecision is that of ranking the rows by this class's probability, if there are two classes.
	AveragePrecision float64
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
