package descent

import (
	"cmp"
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
)

// SelectFeatures returns, in order, the n columns that say most about the loss each by itself,
// or all the columns if they are no more than n. It looks only at the given examples. Sizes is as for [Curved].
//
// It cuts a column into a few bins, or one for each word, and sums the gradient at zero scores in each. A
// column that says nothing gives sums that are only noise.
func SelectFeatures[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], sizes []int, loss Loss[T], examples []int, n, workers int,
) ([]int, error) {
	columns := sample.All[int](rows.Cols)
	if rows.Cols <= n {
		return columns, nil
	}
	examples = sample.Of(examples, sampleRows)
	gradients, mean := blas.NewMatrix[T](len(examples), loss.outputs), make([]T, loss.outputs)
	for i, example := range examples {
		loss.gradient(gradients.Row(i), example)
		kernel.Rescale(gradients.Row(i), gradients.Row(i), 0, T(loss.visits[example]))
		kernel.Axpy(mean, 1/T(len(examples)), gradients.Row(i))
	}

	const bins = 6
	few := sample.Of(examples, 128) // whose quantiles are the edges of the bins

	meanSquare := float64(kernel.Dot(gradients.Data, gradients.Data)) / float64(len(examples))
	noise := meanSquare - float64(kernel.Dot(mean, mean)) // in one bin
	relevance := make([]float64, rows.Cols)
	err := parallel.For(ctx, rows.Cols, 16, workers, func(lo, hi int) error {
		sorted := make([]T, len(few))
		for j := lo; j < hi; j++ {
			for i, example := range few {
				sorted[i] = rows.Row(example)[j]
			}
			slices.Sort(sorted)
			var edges [bins - 1]T
			for k := range edges {
				edges[k] = sorted[(k+1)*len(sorted)/bins]
			}
			category, members := sizes != nil && sizes[j] > 0, make([][]int32, bins)
			if category {
				members = make([][]int32, sizes[j])
			}
			for i, example := range examples {
				bin, v := 0, rows.Data[example*rows.Stride+j]
				// A value that fills the place of two edges gets a bin of its own, at either end.
				for k, edge := range edges {
					if v > edge || v == edge && k+1 < len(edges) && v == edges[k+1] {
						bin++
					}
				}
				if category {
					bin = int(v)
				}
				members[bin] = append(members[bin], int32(i))
			}
			members = slices.DeleteFunc(members, func(index []int32) bool { return index == nil })
			relevance[j] = -noise * float64(len(members)-1)
			sum := make([]T, len(mean))
			for _, index := range members {
				kernel.Rescale(sum, mean, 0, -T(len(index)))
				kernel.AddRows(sum, slices.Repeat([]T{1}, len(index)), gradients.Data, gradients.Stride, index)
				relevance[j] += float64(kernel.Dot(sum, sum)) / float64(len(index))
			}
		}
		return nil
	})
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	return slices.Sorted(slices.Values(columns[:n])), err
}
