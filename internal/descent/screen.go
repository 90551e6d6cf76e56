package descent

import (
	"cmp"
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
)

// Telling returns, in order, the columns that say most about the loss each by itself,
// or all the columns if they are no more than n. It looks only at the given examples. Sizes is as for [Curved].
//
// It cuts a column into a few bins, or one for each word, and sums the gradient at zero scores in each. A
// column that says nothing gives sums that are only noise.
func Telling[T kernel.Float](ctx context.Context, rows blas.Matrix[T], sizes []int, loss Loss[T], examples []int, n, workers int) ([]int, error) {
	columns := All(rows.Cols)
	if rows.Cols <= n {
		return columns, nil
	}
	var sample []int
	for i := 0; i < len(examples); i += 1 + len(examples)/4096 {
		sample = append(sample, examples[i])
	}
	gradients, mean := blas.NewMatrix[T](len(sample), loss.Outputs()), make([]T, loss.Outputs())
	for i, example := range sample {
		loss.Gradient(gradients.Row(i), example)
		kernel.Rescale(gradients.Row(i), gradients.Row(i), 0, T(loss.Visits(example)))
		kernel.Axpy(mean, 1/T(len(sample)), gradients.Row(i))
	}

	const bins = 6
	noise := float64(kernel.Dot(gradients.Data, gradients.Data))/float64(len(sample)) - float64(kernel.Dot(mean, mean)) // in one bin
	merit := make([]float64, rows.Cols)
	err := parallel.For(ctx, rows.Cols, 16, workers, func(lo, hi int) error {
		for j := lo; j < hi; j++ {
			var few []T // whose quantiles are the edges of the bins
			for i := 0; i < len(sample); i += 1 + len(sample)/128 {
				few = append(few, rows.Row(sample[i])[j])
			}
			slices.Sort(few)
			category, members := sizes != nil && sizes[j] > 0, make([][]int32, bins)
			if category {
				members = make([][]int32, sizes[j])
			}
			for i, example := range sample {
				bin, v := 0, rows.Data[example*rows.Stride+j]
				for k := 1; k < bins; k++ {
					if v > few[k*len(few)/bins] {
						bin++
					}
				}
				if category {
					bin = int(v)
				}
				members[bin] = append(members[bin], int32(i))
			}
			members = slices.DeleteFunc(members, func(index []int32) bool { return index == nil })
			merit[j] = -noise * float64(max(0, len(members)-bins))
			sum := make([]T, len(mean))
			for _, index := range members {
				kernel.Rescale(sum, mean, 0, -T(len(index)))
				kernel.AddRows(sum, slices.Repeat([]T{1}, len(index)), gradients.Data, gradients.Stride, index)
				merit[j] += float64(kernel.Dot(sum, sum)) / float64(len(index))
			}
		}
		return nil
	})
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(merit[b], merit[a]) })
	return slices.Sorted(slices.Values(columns[:n])), err
}
