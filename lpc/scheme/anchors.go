package scheme

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/solve"
)

// ClassAnchors runs k-means on the rows of each class, as for the paper's
// Figs. 9 and 10, and returns all the centres, class by class. A class with
// fewer distinct rows than perClass gets fewer.
func ClassAnchors[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], labels []int, perClass int, opt kmeans.Options,
) (blas.Matrix[T], error) {
	return eachClass(rows, labels, func(members blas.Matrix[T], _, _ int) (blas.Matrix[T], error) {
		return kmeans.Fit(ctx, members, perClass, opt)
	})
}

// SingularAnchors returns the anchors of G-OCC: the m leading right singular
// vectors of the rows, or as many as their rank, each times its singular value
// over √rows. The rows are not centred.
func SingularAnchors[T kernel.Float](ctx context.Context, rows blas.Matrix[T], m int) (blas.Matrix[T], error) {
	return ClassSingularAnchors(ctx, rows, make([]int, max(rows.Rows, 0)), m)
}

// ClassSingularAnchors returns the anchors of C-OCC: those of G-OCC for each
// class, m in all. They are shared evenly, with any over going to the first
// classes, and each class's are capped at its rank.
func ClassSingularAnchors[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], labels []int, m int,
) (blas.Matrix[T], error) {
	if err := check.AtLeast("the number of anchors", m, 1); err != nil {
		return blas.Matrix[T]{}, err
	}
	anchors, err := eachClass(rows, labels, func(members blas.Matrix[T], class, classes int) (blas.Matrix[T], error) {
		return singular(ctx, members, (m+classes-1-class)/classes, 1/math.Sqrt(float64(rows.Rows)))
	})
	if err == nil && anchors.Rows == 0 { // the rows are all zero, and so will be their codes
		anchors = blas.NewMatrix[T](1, rows.Cols)
	}
	return anchors, err
}

// eachClass stacks the anchors that find gives for each class, in ascending order.
func eachClass[T kernel.Float](
	rows blas.Matrix[T], labels []int, find func(members blas.Matrix[T], class, classes int) (blas.Matrix[T], error),
) (blas.Matrix[T], error) {
	if err := check.Points(rows); err != nil {
		return blas.Matrix[T]{}, err
	}
	if len(labels) != rows.Rows {
		return blas.Matrix[T]{}, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(labels), rows.Rows)
	}
	groups := map[int][]int{}
	for i, label := range labels {
		groups[label] = append(groups[label], i)
	}
	all := blas.NewMatrix[T](0, rows.Cols)
	for class, label := range slices.Sorted(maps.Keys(groups)) {
		members := rows
		if len(groups) > 1 {
			members = rows.Select(groups[label])
		}
		anchors, err := find(members, class, len(groups))
		if err != nil {
			return blas.Matrix[T]{}, err
		}
		all.Rows, all.Data = all.Rows+anchors.Rows, append(all.Data, anchors.Data...)
	}
	return all, nil
}

// singular returns up to m right singular vectors of x, each times its singular
// value and a factor. They come from the eigenvectors of XᵀX or of XXᵀ,
// whichever is smaller, which is far quicker than a full SVD. Singular values
// below 1e-6 of the greatest, which that cannot resolve, count as zero.
func singular[T kernel.Float](ctx context.Context, x blas.Matrix[T], m int, factor float64) (blas.Matrix[T], error) {
	order := min(x.Rows, x.Cols)
	if order > lpc.MaxWidth {
		return blas.Matrix[T]{}, fmt.Errorf("%w: OCC needs at most %d rows or at most %[2]d columns, and has %d×%d",
			lpc.ErrRange, lpc.MaxWidth, x.Rows, x.Cols)
	}
	gram, err := smallerGram(ctx, x)
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	values, vectors, err := solve.Eigen(ctx, gram)
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	anchors := blas.NewMatrix[float64](0, x.Cols)
	for k := 0; k < min(order, m) && values[k] > 1e-12*values[0]; k++ {
		if err := ctx.Err(); err != nil {
			return blas.Matrix[T]{}, err
		}
		anchor, vector := make([]float64, x.Cols), vectors.Row(k)
		if x.Rows >= x.Cols {
			kernel.Axpy(anchor, factor*math.Sqrt(values[k]), vector)
		} else { // σv = Xᵀu
			for i, u := range vector {
				for j, v := range x.Row(i) {
					anchor[j] += factor * u * float64(v)
				}
			}
		}
		if -slices.Min(anchor) > slices.Max(anchor) { // the sign is free, so fix it
			kernel.Rescale(anchor, anchor, 0, -1)
		}
		anchors.Rows, anchors.Data = anchors.Rows+1, append(anchors.Data, anchor...)
	}
	return blas.Convert[T](anchors), nil
}

func smallerGram[T kernel.Float](ctx context.Context, x blas.Matrix[T]) (blas.Matrix[float64], error) {
	order := min(x.Rows, x.Cols)
	gram := blas.NewMatrix[float64](order, order)
	if x.Rows < x.Cols {
		wide := blas.Convert[float64](x)
		return gram, blas.MulAll(ctx, gram, wide, blas.PackTransposed(wide), 1)
	}
	const size = 256
	part, transposed := blas.NewMatrix[float64](order, order), blas.NewMatrix[float64](order, size)
	for lo := 0; lo < x.Rows; lo += size {
		transposed.Cols = min(size, x.Rows-lo)
		wide := blas.Convert[float64](x.Slice(lo, lo+transposed.Cols))
		kernel.Transpose(transposed.Data, size, wide.Data, order, wide.Rows, order)
		if err := blas.MulAll(ctx, part, transposed, blas.PackTransposed(transposed), 1); err != nil {
			return gram, err
		}
		kernel.Axpy(gram.Data, 1, part.Data)
	}
	return gram, nil
}
