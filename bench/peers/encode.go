package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

func encodeBatch[T kernel.Float](coder *lpc.LPC[T], rows blas.Matrix[T]) side {
	codes := coder.NewCodes(rows.Rows)
	return fallible("`EncodeBatch`", rows.Rows, codes.Weight, func() error { return coder.EncodeBatch(codes, rows) })
}

// batchContest sets a whole encode of up to limit rows against the bare product
// of the same rows and anchors.
func batchContest[T kernel.Float](l *lab, s shape, limit int) (contest, error) {
	rows, coder, err := prepare[T](l, s)
	if err != nil {
		return contest{}, err
	}
	rows, anchors := rows.Slice(0, min(limit, rows.Rows)), coder.Anchors()
	return contest{encodeBatch(coder, rows), bareProducts(rows, anchors), productFlops(anchors), kernel.Bits[T]()}, nil
}

func batchRow[T kernel.Float](work string, s shape) row {
	return contestRow(fmt.Sprintf("%s, %v", work, s), asCost, func(l *lab) (contest, error) { return batchContest[T](l, s, batchRows) })
}

// manyAnchorsRow takes the first m points as anchors, and encodes the queries.
func manyAnchorsRow(from source, m int) row {
	work := fmt.Sprintf("LPC-S batch, %d anchors of %s, s = %d", m, from.name, neighbors)
	return splitRow(work, asCost, from, func(_ *lab, data split) (contest, error) {
		anchors := data.points.Slice(0, m)
		coder, err := lpc.New(anchors, lpc.WithNearest(neighbors))
		if err != nil {
			return contest{}, err
		}
		return contest{ours: encodeBatch(coder, data.queries), peers: bareProducts(data.queries, anchors)}, nil
	})
}

func oneRowRow(s shape) row {
	return contestRow(fmt.Sprintf("`Encode` of one row, %v", s), asCost, func(l *lab) (contest, error) {
		rows, coder, err := prepare[float32](l, s)
		if err != nil {
			return contest{}, err
		}
		code := coder.NewCodes(1)
		ours := fallible("`Encode`", rows.Rows, code.Weight, func() error {
			for i := range rows.Rows {
				if err := coder.Encode(code, rows.Row(i)); err != nil {
					return err
				}
			}
			return nil
		})
		return contest{ours, []side{encodeBatch(coder, rows)}, productFlops(coder.Anchors()), 32}, nil
	})
}
