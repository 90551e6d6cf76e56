package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/measure"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/model"
)

// An example is a row with its class or its target.
type example[T kernel.Float] struct {
	x              []T
	class          int
	target, weight float64
}

// A reservoir is a uniform sample of a stream's rows, in a random order.
type reservoir[T kernel.Float] struct {
	examples   []example[T]
	size, seen int
	rng        *rand.Rand
}

// Each value in the sample costs a prediction for each shuffle, so these bound both memory and time.
const (
	sampleValues = 1 << 21
	fewestRows   = 64
	mostRows     = 20000
	mostShuffles = 10
)

func newReservoir[T kernel.Float](dim int, seed uint64) (*reservoir[T], error) {
	if most := sampleValues / fewestRows; dim > most {
		return nil, fmt.Errorf("--importance ranks up to %d columns, and the model has %d", most, dim)
	}
	return &reservoir[T]{size: min(sampleValues/dim, mostRows), rng: rand.New(rand.NewPCG(seed, 0))}, nil
}

// add takes a step of the inside-out Fisher–Yates shuffle, of which it keeps only the first places.
func (r *reservoir[T]) add(e example[T]) {
	r.seen++
	if at := r.rng.IntN(r.seen); at < r.size {
		if e.x = slices.Clone(e.x); r.seen <= r.size {
			r.examples = append(r.examples, e)
			r.examples[r.seen-1] = r.examples[at]
		}
		r.examples[at] = e
	}
}

// An importance is what lpc eval --importance reports: Breiman's permutation importance.
type importance struct {
	Columns  []columnLoss `json:"importance,omitzero"` // the greatest loss first
	Baseline struct {
		Measure  string  `json:"measure"`
		Loss     float64 `json:"loss"`
		Rows     int     `json:"rows"`
		Sampled  bool    `json:"sampled"`
		Shuffles int     `json:"shuffles"`
	} `json:"baseline,omitzero"`
}

type columnLoss struct {
	Column   int     `json:"column"`
	Name     string  `json:"name,omitempty"`
	Loss     float64 `json:"loss"`
	Increase float64 `json:"increase"`
}

func (r *reservoir[T]) importance(ctx context.Context, c *console, m *model.Model[T], workers int) (importance, error) {
	var ranks importance
	s, n, base := m.Schema(), len(r.examples), &ranks.Baseline
	if n < 2 {
		return ranks, errors.New("--importance needs at least two rows, with labels that the model knows")
	}
	base.Rows, base.Sampled, base.Shuffles = n, n < r.seen, min(n-1, r.size/n, mostShuffles)

	moved, offsets := [][]int{nil}, s.Offsets() // the values of a row that move together: none, and then each column's
	for j := range s.Dim {
		if k, ok := slices.BinarySearch(offsets, j); ok && s.Kind(j) != column.LeftOut {
			moved = append(moved, []int{j, s.Dim + k})
		} else if s.Kind(j) != column.LeftOut {
			moved = append(moved, []int{j})
		}
	}
	var mu sync.Mutex
	losses, bar, done := make([]float64, len(moved)), c.newProgressBar(), 0
	defer bar.clear()
	err := parallel.For(ctx, len(moved), 1, workers, func(k, _ int) error {
		name, loss, err := r.shuffledLoss(ctx, m, moved[k], base.Shuffles)
		mu.Lock()
		defer mu.Unlock()
		base.Measure, losses[k], done = name, loss, done+1
		bar.count("shuffling", done, len(moved))
		return err
	})
	if err != nil {
		return ranks, fmt.Errorf("--importance: %w", err)
	}

	base.Loss = losses[0]
	for k, loss := range losses[1:] {
		j := moved[k+1][0]
		ranks.Columns = append(ranks.Columns, columnLoss{columnNumber(s, j), "", loss, loss - base.Loss})
		if s.Names != nil {
			ranks.Columns[k].Name = s.Names[j]
		}
	}
	slices.SortStableFunc(ranks.Columns, func(a, b columnLoss) int { return cmp.Compare(b.Loss, a.Loss) })
	return ranks, nil
}

// shuffledLoss returns the model's kind of loss, and its value when each row takes some values from another.
// In shuffle k that is the row k places on, so no row keeps its own, and n − 1 shuffles try every pair.
func (r *reservoir[T]) shuffledLoss(ctx context.Context, m *model.Model[T], moved []int, shuffles int,
) (name string, loss float64, _ error) {
	n := len(r.examples)
	rows := blas.NewMatrix[T](min(n, 256), m.Dim())
	out := newResults(m, rows.Rows, !m.Regresses())
	errs, logLoss := residuals{quantile: m.Settings().Quantile}, mean{}
	for k := 1; k <= shuffles; k++ {
		for lo := 0; lo < n; lo += rows.Rows {
			block := r.examples[lo:min(lo+rows.Rows, n)]
			for i, e := range block {
				copy(rows.Row(i), e.x)
				for _, j := range moved {
					rows.Row(i)[j] = r.examples[(lo+i+k)%n].x[j]
				}
			}
			if err := out.predict(ctx, m, rows.Slice(0, len(block)), 1); err != nil {
				return "", 0, err
			}
			for i, e := range block {
				if m.Regresses() {
					errs.add(e.target, out.values[i], e.weight)
				} else {
					logLoss.add(measure.LogLoss(float64(out.probabilities.Row(i)[e.class])), e.weight)
				}
			}
		}
	}
	switch {
	case !m.Regresses():
		return "log_loss", logLoss.value, nil
	case errs.quantile != 0:
		return "pinball", errs.pinball.value, nil
	}
	return "rmse", errs.accuracy().RMSE, nil
}

// table returns the ranks as text, or "" if there are none.
func (ranks importance) table() string {
	if ranks.Columns == nil {
		return ""
	}
	var text strings.Builder
	base, sample := ranks.Baseline, ""
	if base.Sampled {
		sample = "a sample of "
	}
	name := strings.ReplaceAll(base.Measure, "_", " ")
	fmt.Fprintf(&text, "\nimportance: on %s%d rows the %s is %.6g, and with one column shuffled it is\n",
		sample, base.Rows, name, base.Loss)
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(w, "%s\tincrease\t  column\n", name)
	for _, c := range ranks.Columns {
		if fmt.Fprintf(w, "%.6g\t%+.4g\t  ", c.Loss, c.Increase); c.Name != "" {
			fmt.Fprintf(w, "%q\n", c.Name)
		} else {
			fmt.Fprintln(w, c.Column)
		}
	}
	_ = w.Flush() // to a Builder
	return text.String()
}
