package llsvm

import (
	"cmp"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A Classifier scores rows by eq. 1. It is immutable, so goroutines may share
// it, each with its own [Scores].
type Classifier[T kernel.Float] struct {
	weights          blas.Matrix[T]
	anchors, classes int
	temperature      float64
	byRow            *engine.RowScorer[T] // nil unless each anchor has few weights
}

// New returns a classifier on a copy of the weights, with temperature 1. Row
// m·classes + c holds (wₘ, bₘ) of class c. One more block of rows, if present,
// is a linear function that is added whatever the code.
func New[T kernel.Float](weights blas.Matrix[T], anchors, classes int) (*Classifier[T], error) {
	if !weights.Valid() || weights.Cols < 2 || anchors < 1 || classes < 1 || weights.Rows%classes != 0 ||
		weights.Rows/classes != anchors && weights.Rows/classes != anchors+1 {
		return nil, fmt.Errorf("%w: weights of %d×%d for %d anchors and %d classes",
			lpc.ErrShape, weights.Rows, weights.Cols, anchors, classes)
	}
	c := &Classifier[T]{anchors: anchors, classes: classes, temperature: 1}
	c.weights = aligned[T](weights.Rows, weights.Cols)
	for i := range weights.Rows {
		if err := check.Row(weights.Row(i), i); err != nil {
			return nil, fmt.Errorf("weights: %w", err)
		}
		copy(c.weights.Row(i), weights.Row(i))
	}
	c.byRow = engine.NewRowScorer(weights, anchors, classes)
	return c, nil
}

// aligned returns a matrix of zeros whose stride is a multiple of 8.
func aligned[T kernel.Float](rows, cols int) blas.Matrix[T] {
	m := blas.NewMatrix[T](rows, (cols+7)&^7)
	m.Cols = cols
	return m
}

// Classes returns the number of classes.
func (c *Classifier[T]) Classes() int { return c.classes }

// Weights returns the classifier's own weights, laid out as for [New]. They
// must not be changed.
func (c *Classifier[T]) Weights() blas.Matrix[T] { return c.weights }

// Scores holds a score for each class of a number of rows, and the scratch
// space for computing them.
type Scores[T kernel.Float] struct {
	blas.Matrix[T]
	owner    *Classifier[T]
	width    int
	byAnchor *anchorScorer[T] // nil if the link has a scorer
	link[T]
}

type link[T kernel.Float] = engine.ScorerLink[T]

// NewScores returns room for the scores of a number of rows, whose codes have
// the given width.
func (c *Classifier[T]) NewScores(rows, width int) *Scores[T] {
	rows, width = max(rows, 0), max(width, 1)
	s := &Scores[T]{Matrix: blas.NewMatrix[T](rows, c.classes), owner: c, width: width}
	if s.link[0] = c.byRow.Fork(width); s.link[0] != nil {
		return s
	}
	// More rows at a time share each anchor's weights, until they overflow the cache.
	const mostRows, cachedValues = 256, 1 << 18
	rows = max(1, min(rows, mostRows, cachedValues/c.classes/width))
	s.byAnchor = newAnchorScorer(c.weights, c.anchors, c.classes, rows, width)
	return s
}

// Score puts the scores of each row in the same row of dst, given its code. It
// does not allocate. After a bad row, the error names the lowest one, and the
// scores before it are valid.
func (c *Classifier[T]) Score(dst *Scores[T], rows blas.Matrix[T], codes *lpc.Codes[T]) error {
	if err := check.Shape(rows, c.weights.Cols-1); err != nil {
		return err
	}
	if err := codes.CheckAnchors(0, rows.Rows, c.anchors); err != nil {
		if good := check.RowsBefore(err, rows.Rows); good > 0 {
			return cmp.Or(c.Score(dst, rows.Slice(0, good), codes), err)
		}
		return err
	}
	if dst == nil || dst.owner != c || dst.Rows < rows.Rows || dst.width != codes.Width {
		return fmt.Errorf("%w: the Scores are not from this classifier's NewScores for %d rows of these codes",
			lpc.ErrShape, rows.Rows)
	}
	for lo := 0; dst.byAnchor != nil && lo < rows.Rows; lo += dst.byAnchor.rows {
		hi := min(lo+dst.byAnchor.rows, rows.Rows)
		dst.byAnchor.score(dst.Slice(lo, hi), rows.Slice(lo, hi), codes, lo)
	}
	for i := range rows.Rows {
		if dst.byAnchor == nil {
			index, code := codes.Row(i)
			if dst.link[0].Score(dst.Row(i), rows.Row(i), index, code) {
				continue
			}
		}
		if check.Row(dst.Row(i), i) != nil {
			overflow := fmt.Errorf("its scores are %w: the row lies too far from the anchors", lpc.ErrRange)
			return cmp.Or(check.Row(rows.Row(i), i), check.InRow(i, overflow))
		}
	}
	return nil
}

// Best returns the class with the greatest score, and the first among equals. No score may be NaN.
func Best[T kernel.Float](scores []T) (class int) { return fp.ArgMax(scores) }

// Calibrate returns the temperature at which the softmax of the scores makes
// the labels most likely. The scores must be finite, with a row for each
// label, and come from rows that the classifier was not trained on.
// classWeights may be nil.
//
// As in Platt scaling, n rows vouch for a label only with probability
// (n+1)/(n+2), so that a few flawless predictions do not make it certain.
func Calibrate[T kernel.Float](scores blas.Matrix[T], labels []int, classWeights []float64) float64 {
	ex := Examples[T]{Rows: scores.Slice(0, len(labels)), Labels: labels}
	weights := ex.weights(Options{ClassWeights: classWeights})
	temperature, _ := calibrate.Platt(ex.Rows, labels, weights, make([]T, scores.Cols))
	return temperature
}

// Temperature returns what [Classifier.Probabilities] divides the scores by.
func (c *Classifier[T]) Temperature() float64 { return c.temperature }

// WithTemperature returns the classifier with another temperature, such as
// [Calibrate] finds.
func (c *Classifier[T]) WithTemperature(t float64) (*Classifier[T], error) {
	if math.IsNaN(t) || t <= 0 || t > math.MaxFloat64 {
		return nil, check.Setting("temperature", t, "positive and finite")
	}
	tempered := *c
	tempered.temperature = t
	return &tempered, nil
}

// Probabilities sets dst, which may be scores, to the softmax of one row's
// scores over the temperature. [Best] gives the same class for both.
func (c *Classifier[T]) Probabilities(dst, scores []T) {
	best := calibrate.Softmax(dst, scores, c.temperature)
	for class := range best {
		if dst[class] >= dst[best] { // rounding has made a tie
			dst[class] = dst[best] * T(1-2*fp.Roundoff[T]())
		}
	}
}
