package scheme

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// Diagnostics are the two errors of Lemma 1, over some rows, and the measure of Fig. 8.
type Diagnostics struct {
	// Reconstruction is the mean of ‖x − Vγ‖, and RMSReconstruction its root mean square.
	Reconstruction, RMSReconstruction float64
	// Locality is the mean of Σ|γₘ|·‖vₘ − Vγ‖^(1+p), and MaxLocality its greatest value.
	Locality, MaxLocality float64
	// NegativeShare is the mean fraction of all the anchors whose weight is negative.
	NegativeShare float64
}

// Diagnose measures a coder on some rows, for a smoothness p in (0, 1]. If the
// coder is a model that preprocesses them, x is a row as its Transform gives it.
func Diagnose[T kernel.Float](
	ctx context.Context, coder lpc.Coder[T], rows blas.Matrix[T], p float64,
) (d Diagnostics, err error) {
	if err := checkSmoothness(p); err != nil {
		return d, err
	}
	n, m := float64(rows.Rows), float64(coder.Anchors().Rows)
	err = eachCode(ctx, coder, rows, 1, func(c *codedRow) {
		locality := 0.0
		for j, anchor := range c.index {
			if c.weight[j] != 0 {
				sqDist := kernel.SqDist(c.anchors.Row(int(anchor)), c.decoded)
				locality += math.Abs(c.weight[j]) * math.Pow(sqDist, (1+p)/2)
			}
			if c.weight[j] < 0 {
				d.NegativeShare += 1 / (n * m)
			}
		}
		sqError := kernel.SqDist(c.x, c.decoded)
		d.Reconstruction += math.Sqrt(sqError) / n
		d.RMSReconstruction += sqError / n
		d.Locality, d.MaxLocality = d.Locality+locality/n, max(d.MaxLocality, locality)
	})
	d.RMSReconstruction = math.Sqrt(d.RMSReconstruction)
	return d, err
}

func checkSmoothness(p float64) error {
	if p > 0 && p <= 1 {
		return nil
	}
	return check.Setting("p", p, "above 0 and at most 1")
}

// A codedRow is a row and its code, in float64.
type codedRow struct {
	anchors    blas.Matrix[float64]
	x, decoded []float64 // decoded is Vγ
	index      []int32
	weight     []float64
}

// sqDist returns the squared distance from the row to the anchor of weight j.
func (c *codedRow) sqDist(j int) float64 { return kernel.SqDist(c.x, c.anchors.Row(int(c.index[j]))) }

// eachCode encodes the rows and visits them in order.
func eachCode[T kernel.Float](
	ctx context.Context, coder lpc.Coder[T], rows blas.Matrix[T], workers int, visit func(*codedRow),
) error {
	if err := check.Shape(rows, coder.Dim()); err != nil {
		return err
	}
	const size = 2048
	codes := coder.NewCodes(min(size, rows.Rows))
	x := make([]T, coder.Anchors().Cols)
	c := &codedRow{
		anchors: blas.Convert[float64](coder.Anchors()), x: make([]float64, len(x)), decoded: make([]float64, len(x)),
		index: sample.All[int32](codes.Width), weight: make([]float64, codes.Width),
	}
	model, preprocesses := coder.(interface{ Transform(dst, x []T) error })
	for lo := 0; lo < rows.Rows; lo += size {
		block := rows.Slice(lo, min(lo+size, rows.Rows))
		if err := lpc.EncodeAll(ctx, coder, codes, block, workers); err != nil {
			return check.OffsetRow(err, lo)
		}
		for i := range block.Rows {
			index, weight := codes.Row(i)
			copy(c.index, index)
			engine.Widen(c.weight, weight)
			if !preprocesses {
				copy(x, block.Row(i))
			} else if err := model.Transform(x, block.Row(i)); err != nil {
				return check.OffsetRow(err, lo+i)
			}
			engine.Widen(c.x, x)
			clear(c.decoded)
			kernel.AddRows(c.decoded, c.weight, c.anchors.Data, c.anchors.Stride, c.index)
			visit(c)
		}
	}
	return nil
}
