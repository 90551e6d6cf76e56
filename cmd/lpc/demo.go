package main

import (
	"context"
	_ "embed" // for the digits
	"math"
	"slices"
	"strings"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

// digits is a gzipped CSV of 1797 handwritten digits, which the README.md beside it credits. A line
// has 8×8 pixels from 0 to 16, and then the digit.
//
//go:embed internal/digits/digits.csv.gz
var digits string

type demoCommand struct{}

func (*demoCommand) Run(ctx context.Context, c *console) error {
	opt := dataset.Options{LabelColumn: "last", Content: strings.NewReader(digits)}
	t, err := dataset.Read[float32](ctx, "digits", opt)
	if err != nil {
		return err
	}
	rows := t.Rows
	m, err := model.Fit(ctx, model.Data[float32]{Rows: rows}, model.Options{})
	if err != nil {
		return err
	}
	codes, decoded := m.NewCodes(rows.Rows), blas.NewMatrix[float32](rows.Rows, rows.Cols)
	rate, err := rowsPerSecond(rows.Rows, func() error { return m.EncodeBatch(codes, rows) })
	if err != nil {
		return err
	}
	if err := lpc.Decode(decoded, codes, m.Anchors()); err != nil {
		return err
	}
	relative := math.Sqrt(kernel.SqDist64(rows.Data, decoded.Data) / float64(kernel.Dot(rows.Data, rows.Data)))

	var r report
	r.add("data", "%d handwritten digits × %d pixels (Alpaydin and Kaynak, UCI)", rows.Rows, rows.Cols)
	r.add("kernel", "%s", kernel.Active())
	r.add("coder", "LPC-S on the %d nearest of %d anchors", codes.Width, m.Anchors().Rows)
	index, weight := codes.Row(0)
	r.add("first code", "anchors %d…, weights %.2f…", index[:4], weight[:4])
	r.add("reconstruction error", "%.4f of the data's norm", relative)
	r.add("encoding", "%.0f rows/s on one core", rate)
	if err := classifyDigits(ctx, &r, rows, t.Labels); err != nil {
		return err
	}
	return r.print(c)
}

// classifyDigits trains on three digits of every four, and scores the rest.
func classifyDigits(ctx context.Context, r *report, rows blas.Matrix[float32], labels []string) error {
	known := slices.DeleteFunc(sample.All[int](rows.Rows), func(i int) bool { return i%4 == 3 })
	held := slices.DeleteFunc(sample.All[int](rows.Rows), func(i int) bool { return i%4 != 3 })
	start := time.Now()
	data := model.Data[float32]{Rows: rows.Select(known), Labels: sample.Pick(labels, known)}
	m, _, err := model.Train(ctx, data, model.Options{})
	if err != nil {
		return err
	}
	r.add("training", "%d digits in %.1f s", len(known), time.Since(start).Seconds())

	test, predicted := rows.Select(held), make([]string, len(held))
	predictAll := func() error { return m.PredictBatch(predicted, blas.Matrix[float32]{}, test) }
	rate, err := rowsPerSecond(test.Rows, predictAll)
	if err != nil {
		return err
	}
	wrong := 0.0
	for i, label := range sample.Pick(labels, held) {
		if predicted[i] != label {
			wrong++
		}
	}
	r.add("classification error", "%.2f%% of %d other digits", 100*wrong/float64(test.Rows), test.Rows)
	r.add("prediction", "%.0f rows/s on one core", rate)
	return nil
}

// rowsPerSecond repeats work on a number of rows for long enough to time it.
func rowsPerSecond(rows int, work func() error) (float64, error) {
	start := time.Now()
	for done := rows; ; done += rows {
		if err := work(); err != nil {
			return 0, err
		}
		if took := time.Since(start); took > 200*time.Millisecond {
			return float64(done) / took.Seconds(), nil
		}
	}
}
