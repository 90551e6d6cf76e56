package llsvm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// MaxClasses is the greatest number of classes.
const MaxClasses = 1 << 16

// Examples are rows and their classes, which count from 0.
type Examples[T kernel.Float] struct {
	Rows   blas.Matrix[T]
	Labels []int
	// Targets, if not nil, takes the place of Labels: the one class's score is to
	// predict them. They should have about mean 0 and unit spread.
	Targets []float64
	// Weights, if not nil, multiplies the loss on each row. They lie between 1e-30 and 1e30.
	Weights []float64
}

// weights returns each row's own weight times that of its class.
func (ex Examples[T]) weights(o Options) []float64 {
	weights := slices.Repeat([]float64{1}, ex.Rows.Rows)
	copy(weights, ex.Weights)
	for i := 0; ex.Targets == nil && o.ClassWeights != nil && i < len(weights); i++ {
		weights[i] *= o.ClassWeights[ex.Labels[i]]
	}
	return weights
}

// Options are the settings that all ways of training share.
type Options struct {
	// Classes is the number of classes. It is required.
	Classes int
	// ClassWeights, if not nil, multiplies the loss on the rows of each class.
	ClassWeights []float64
	// Quantile, if not 0, makes the score estimate that quantile of the targets, and
	// not their mean. It lies between 0 and 1.
	Quantile float64
	// Shared is the strength ρ of the shared term, whose penalty is ‖w₀‖²/ρ².
	// Useful values lie between 0, for none, and about 3.
	Shared float64
	// Bias is the constant appended to rows of unit length; 0 means 0.3. A
	// smaller one holds the biases nearer to 0.
	Bias float64
	// Seed selects the random choices. On one machine it fixes the result, for
	// any number of workers.
	Seed uint64
	// Workers is the number of goroutines, GOMAXPROCS by default.
	Workers int
	// Progress, if not nil, is told how far training has come. Calls never overlap.
	Progress func(done, total int)
}

// Check returns an error if a setting is impossible.
func (o Options) Check() error {
	if o.ClassWeights != nil && len(o.ClassWeights) != o.Classes {
		return fmt.Errorf("%w: %d class weights for %d classes", lpc.ErrShape, len(o.ClassWeights), o.Classes)
	}
	if !(0 <= o.Quantile && o.Quantile < 1) {
		return check.Setting("Options.Quantile", o.Quantile, "between 0 and 1")
	}
	err := cmp.Or(check.Within("the number of classes", o.Classes, 1, MaxClasses),
		check.Within("Options.Shared", o.Shared, 0, 1e3), check.Within("Options.Bias", o.bias(), 1e-6, 1e3))
	for _, w := range o.ClassWeights {
		err = cmp.Or(err, check.Within("a class weight", w, 1e-9, 1e9))
	}
	return err
}

func (o Options) bias() float64 { return cmp.Or(o.Bias, 0.3) }

func (o Options) report(done, total int) {
	if o.Progress != nil {
		o.Progress(done, total)
	}
}

func (ex Examples[T]) check(dim, classes int) error {
	if err := cmp.Or(check.Shape(ex.Rows, dim), check.Points(ex.Rows)); err != nil {
		return err
	}
	if err := check.Weights(ex.Weights, ex.Rows.Rows, 1e-30, 1e30); err != nil {
		return err
	}
	if ex.Targets != nil {
		if classes != 1 {
			return check.Setting("the number of classes", classes, "1 for targets")
		}
		return check.Targets(ex.Targets, ex.Rows.Rows)
	}
	if len(ex.Labels) != ex.Rows.Rows {
		return fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(ex.Labels), ex.Rows.Rows)
	}
	for i, class := range ex.Labels {
		if class < 0 || class >= classes {
			return check.InRow(i, fmt.Errorf("class %d is %w: there are %d", class, lpc.ErrRange, classes))
		}
	}
	return nil
}

// radius returns the root mean square length of the rows, or 1 if they are all zero.
func radius[T kernel.Float](rows blas.Matrix[T]) float64 {
	var mean float64
	zero := make([]T, rows.Cols)
	for i := range rows.Rows {
		sqNorm := float64(kernel.Dot(rows.Row(i), rows.Row(i)))
		if sqNorm < fp.Tiny[T]() || sqNorm > fp.Huge[T]() {
			sqNorm = kernel.SqDist64(rows.Row(i), zero)
		}
		mean += sqNorm / float64(rows.Rows)
	}
	if mean == 0 {
		return 1
	}
	return max(math.Sqrt(mean), fp.Tiny[T]())
}
