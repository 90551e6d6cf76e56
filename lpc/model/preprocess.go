package model

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/transform"
)

// Preprocessing names what a model does to a row before it encodes it.
type Preprocessing string

// The kinds of preprocessing. Package lpc/transform says what each does.
const (
	None        Preprocessing = "none"
	Center      Preprocessing = "center"
	Standardize Preprocessing = "standardize"
	Robust      Preprocessing = "robust"
	Whiten      Preprocessing = "whiten" // Standardize, and then a Project that whitens
	L2          Preprocessing = "l2"
	CenterL2    Preprocessing = "center-l2"
)

// fitStages returns the stages that the settings ask for: a scaling, and then any projection.
func fitStages[T kernel.Float](ctx context.Context, rows blas.Matrix[T], opt Options) (stages []transform.Stage[T], err error) {
	scalings := map[Preprocessing]func(blas.Matrix[T]) []transform.Stage[T]{
		Center: transform.Center[T], Standardize: transform.Standardize[T], Whiten: transform.Standardize[T],
		Robust: transform.Robust[T], L2: transform.L2[T], CenterL2: transform.CenterL2[T],
	}
	if fit, ok := scalings[opt.Preprocessing]; ok {
		stages = fit(rows)
	}
	components := opt.projected(rows.Cols)
	if components == 0 {
		return stages, nil
	}
	if min(components, rows.Rows) > lpc.MaxWidth {
		return nil, check.Setting("the number of components", components, "at most %d", lpc.MaxWidth)
	}
	rng := rand.New(rand.NewPCG(opt.Seed, 2))
	chosen := rng.Perm(rows.Rows)[:min(rows.Rows, max(min(4096, (1<<22)/rows.Cols), 4*components))]
	chosen = withoutWild(stages, rows, chosen)
	sample, err := applied(ctx, stages, rows.Select(chosen), true, opt.Workers)
	if err != nil {
		return nil, renumber(err, chosen)
	}
	projection, err := transform.Project(ctx, sample, components, opt.Preprocessing == Whiten, rng)
	return append(stages, projection...), err
}

// withoutWild drops the chosen rows that a fence changes, unless that is all of them. A
// tamed cell no longer fits the rest of its row, and would pass for a direction of the data.
func withoutWild[T kernel.Float](stages []transform.Stage[T], rows blas.Matrix[T], chosen []int) []int {
	if len(stages) < 2 { // a scaling has a second stage only behind a fence
		return chosen
	}
	tamed := make([]T, rows.Cols)
	kept := slices.DeleteFunc(slices.Clone(chosen), func(row int) bool {
		stages[0].Apply(tamed, rows.Row(row))
		return !slices.Equal(tamed, rows.Row(row))
	})
	if len(kept) == 0 {
		return chosen
	}
	return kept
}

// projected returns the number of columns that a projection makes of dim, or 0 if there is none.
func (s Settings) projected(dim int) int {
	if k := value(s.Components); 0 < k && k < dim {
		return k
	}
	if s.Preprocessing == Whiten {
		return dim
	}
	return 0
}
