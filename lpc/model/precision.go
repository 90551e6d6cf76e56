package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/llsvm"
)

// probeRows is the number of rows on which a model is tried for its need of float64.
const probeRows = 32

// probesOf returns a copy of a few rows. It returns none of a malformed matrix, or in float32,
// where they have been rounded already.
func probesOf[T kernel.Float](rows blas.Matrix[T]) blas.Matrix[T] {
	if kernel.Bits[T]() == 32 || check.Size(rows) != nil {
		return blas.Matrix[T]{}
	}
	return rows.Select(sample.Indices(rows.Rows, probeRows))
}

// guessProbes returns rows like those that a model was made from, as far as its
// parts tell: the middle that the first stage subtracts, or with no stage the anchors.
func guessProbes[T kernel.Float](m modelfile.Member[T]) blas.Matrix[T] {
	like := m.Coder.Anchors()
	if len(m.Stages) > 0 {
		_, like = m.Stages[0].Parameters()
		like.Rows = min(like.Rows, 1)
	}
	var chosen []int
	for i := 0; i < probeRows && like.Rows > 0; i++ {
		chosen = append(chosen, i*like.Rows/probeRows)
	}
	return like.Select(chosen)
}

// roundingMatters reports whether rounding rows like the probes to float32 would
// change a member's results. It moves each value up or down by about the gap between
// two float32s. That matters if, for over an eighth of the probes, it moves the
// transformed row by a thousandth of the distance between anchors, or the logarithms
// of the probabilities by a tenth, or a value by a hundredth of the targets' deviation.
func (m *Model[T]) roundingMatters(member int, probes blas.Matrix[T]) bool {
	if probes.Rows == 0 {
		return false
	}
	own := &m.parts.Members[member]
	anchors, sqApart := own.Coder.Anchors(), []float64{}
	if member == 0 {
		anchors = m.Anchors()
	}
	for i := 1; i < anchors.Rows; i++ {
		sqApart = append(sqApart, kernel.SqDist64(anchors.Row(i-1), anchors.Row(i)))
	}
	slices.Sort(sqApart)
	rng, moved, damaged := rand.New(rand.NewPCG(0, 0)), make([]T, m.dim), 0
	limit := 0.1
	if m.Regresses() {
		limit = 0.01
	}
	p, z := pipeline.New(m.parts.Schema, own, 1, m.dim), make([]T, anchors.Cols)
	for i := range probes.Rows {
		for j, v := range probes.Row(i) {
			if moved[j] = v; m.parts.Kind(j) != column.Category {
				moved[j] += v * 0x1p-23 * T(2*rng.IntN(2)-1)
			}
		}
		copy(z, p.Transform(probes.Row(i)))
		change := p.Transform(moved)
		if check.Row(z, i) != nil || check.Row(change, i) != nil {
			continue
		}
		movesCode := len(sqApart) > 0 && kernel.SqDist64(z, change) > 1e-6*sqApart[len(sqApart)/2]
		kernel.Axpy(change, -1, z)
		if movesCode || m.logitChange(own.Head, change) > limit {
			damaged++
		}
	}
	return 8*damaged > probes.Rows
}

// logitChange returns the root mean square, over the anchors and classes, of what a
// change in a transformed row adds to a head's score over the temperature.
func (m *Model[T]) logitChange(head *llsvm.Classifier[T], change []T) float64 {
	if head == nil {
		return 0
	}
	weights := head.Weights()
	scores := make([]T, weights.Rows)
	kernel.DotRows(scores, change, weights.Data, weights.Stride)
	return math.Sqrt(float64(kernel.Dot(scores, scores))/float64(len(scores))) / m.first().Head.Temperature()
}
