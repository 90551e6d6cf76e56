// Package preprocess has the two steps of the paper's center-l2, in place, for
// experiments that use coders without a model.
package preprocess

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Center takes each row's own mean from it.
func Center(rows blas.Matrix[float32]) {
	for i := range rows.Rows {
		x, sum := rows.Row(i), 0.0
		for _, v := range x {
			sum += float64(v)
		}
		kernel.Rescale(x, x, float32(sum/float64(len(x))), 1)
	}
}

// Normalize scales each row that is not zero to unit length.
func Normalize(rows blas.Matrix[float32]) {
	for i := range rows.Rows {
		kernel.Normalize(rows.Row(i))
	}
}
