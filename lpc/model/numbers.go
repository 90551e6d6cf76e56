package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/descent"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// numbers is the task of predicting targets. The head learns (target − offset)/scale.
type numbers[T kernel.Float] struct {
	scaled        []float64
	offset, scale float64
	bulk          float64 // the deviation that the middle targets suggest
	ranks         []int   // which tenth of the targets each lies in
}

func newNumbers[T kernel.Float](targets []float64, rows int) (numbers[T], error) {
	if err := check.Targets(targets, rows); err != nil {
		return numbers[T]{}, err
	}
	if rows < 2 {
		return numbers[T]{}, fmt.Errorf("%w: regression needs at least two rows", lpc.ErrShape)
	}
	// The scale is the deviation of the targets once the outer hundredths are drawn in, so
	// that a heavy tail does not make all the rest look alike.
	sorted := slices.Sorted(slices.Values(targets))
	n := numbers[T]{offset: sorted[rows/2]}
	for _, few := range []int{rows/100 + min(rows/20, 1), 0} {
		for _, y := range targets {
			n.scale = math.Hypot(n.scale, (min(max(y, sorted[few]), sorted[rows-1-few])-n.offset)/math.Sqrt(float64(rows)))
		}
		if n.scale > 0 {
			break
		}
	}
	for _, y := range targets {
		rank, _ := slices.BinarySearch(sorted, y)
		n.ranks = append(n.ranks, int(10*int64(rank)/int64(rows)))
	}
	n.bulk = (sorted[rows-1-rows/5] - sorted[rows/5]) / 1.7
	return n.inUnits(targets, n.scale), nil
}

func (n numbers[T]) inUnits(targets []float64, scale float64) numbers[T] {
	n.scale, n.scaled = scale, nil
	for _, y := range targets {
		n.scaled = append(n.scaled, min(max((y-n.offset)/cmp.Or(scale, 1), -1e15), 1e15))
	}
	return n
}

// train learns twice if a few targets dwarf the others, since those may be a rare effect or
// mere faults: once on their scale and once on that of the bulk. The lesser absolute error wins.
func (n numbers[T]) train(data features[T], learn func(features[T], task[T]) (outcome[T], error)) (task[T], outcome[T], error) {
	if n.bulk == 0 || n.scale < 10*n.bulk {
		o, err := learn(data, n)
		return n, o, err
	}
	data.Disposable = false
	fine := n.inUnits(data.Targets, n.bulk)
	coarsely, err := learn(data, n)
	if err != nil {
		return nil, coarsely, err
	}
	finely, err := learn(data, fine)
	var gain float64
	for i, row := range finely.held {
		// Beyond both values a target adds the same to each error, and would only round them away.
		a, b := coarsely.trial.Values[i], finely.trial.Values[i]
		y := min(max(data.Targets[row]-n.offset, min(a, b)), max(a, b))
		gain += math.Abs(y-a) - math.Abs(y-b)
	}
	if gain > 0 {
		return fine, finely, err
	}
	return n, coarsely, err
}

func (numbers[T]) outputs() int    { return 1 }
func (n numbers[T]) groups() []int { return n.ranks }

func (numbers[T]) noises() [3]float64 { return [3]float64{0.07, 0.2, 0.5} }

func (n numbers[T]) subset(rows []int) task[T] {
	n.scaled, n.ranks = pick(n.scaled, rows), pick(n.ranks, rows)
	return n
}

func (n numbers[T]) loss(float64) descent.Loss[T] { return descent.Huber[T](n.scaled) }

func (n numbers[T]) examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options) {
	return llsvm.Examples[T]{Rows: rows, Targets: n.scaled}, llsvm.Options{Classes: 1}
}

// judge gives as the loss the squared residual, which beyond a limit grows only as a
// logarithm. A few wild targets then decide nothing.
func (n numbers[T]) judge(scores blas.Matrix[T]) (t trial) {
	const limit = descent.HuberLimit * descent.HuberLimit
	for i, y := range n.scaled {
		residual := float64(scores.Data[i]) - y
		loss := residual * residual
		t.Values = append(t.Values, n.scale*float64(scores.Data[i]))
		t.Error += loss / float64(len(n.scaled))
		if loss > limit {
			loss = limit * (1 + math.Log(loss/limit))
		}
		t.Loss, t.Losses = t.Loss+loss/float64(len(n.scaled)), append(t.Losses, loss)
	}
	t.Error = n.scale * math.Sqrt(t.Error)
	return t
}

func (n numbers[T]) conclude(o *outcome[T], _ *Report) error {
	o.parts.Regresses, o.parts.Offset, o.parts.Scale = true, n.offset, n.scale
	return nil
}
