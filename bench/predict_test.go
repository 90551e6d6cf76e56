package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// A table is a data set to predict, with about the settings that training chooses for it.
type table struct {
	file, labelColumn     string
	dim, classes, anchors int
}

var (
	magic  = table{"numeric/magic.npz", "", 10, 2, 308}
	letter = table{"letter/train.csv", "first", 16, 26, 316}
	kin8nm = table{"numeric/kin8nm.npz", "", 8, 0, 202}
)

// run times a model of one member.
func (d table) run(b *testing.B) {
	settings := model.Settings{Metric: model.Curves, Anchors: d.anchors, Sparsity: new(0.5), Noise: new(0.2), Members: 1}
	d.runWith(b, fmt.Sprintf("D=%d/M=%d/classes=%d", d.dim, d.anchors, d.classes), settings)
}

// runWith trains a model once, and times its prediction of one row after another.
func (d table) runWith(b *testing.B, name string, settings model.Settings) {
	var m *model.Model[float32]
	var rows blas.Matrix[float32]
	b.Run(name, func(b *testing.B) {
		if m == nil {
			data := d.load(b)
			var err error
			m, _, err = model.Train(b.Context(), data, model.Options{Settings: settings})
			testkit.NoError(b, err)
			rows = data.Rows
		}
		eachRow(b, rows, func(x []float32) (err error) {
			if d.classes == 0 {
				_, err = m.Value(x)
			} else {
				_, err = m.Predict(x)
			}
			return err
		})
		b.ReportMetric(float64(len(m.Members())), "members")
	})
}

func (d table) load(b *testing.B) (data model.Data[float32]) {
	const rows = 4000
	if synthetic {
		data.Rows = standIn[float32](rows, d.dim)
		for i := range rows {
			x := data.Rows.Row(i)
			data.Targets = append(data.Targets, float64(x[0]*x[1]))
			data.Labels = append(data.Labels, fmt.Sprint(slices.Index(x, slices.Max(x))%max(d.classes, 1)))
		}
	} else {
		t := testkit.Must(dataset.Read[float32](b.Context(), filepath.Join(testkit.DataFolder(b), d.file), dataset.Options{LabelColumn: d.labelColumn}))
		data.Rows, data.Labels = t.Rows.Slice(0, rows), t.Labels[:rows]
		if d.classes == 0 {
			data.Targets = testkit.Must(t.Targets())[:rows]
		}
	}
	if d.classes == 0 {
		data.Labels = nil
	} else {
		data.Targets = nil
	}
	return data
}

// BenchmarkPredict classifies a row at a time.
func BenchmarkPredict(b *testing.B) {
	magic.run(b)
	letter.run(b)
}

// BenchmarkValue predicts a number for a row at a time.
func BenchmarkValue(b *testing.B) { kin8nm.run(b) }

// BenchmarkMembers predicts a row at a time with as many members as training keeps by default.
func BenchmarkMembers(b *testing.B) {
	for _, d := range []table{magic, letter, kin8nm} {
		d.runWith(b, fmt.Sprintf("D=%d/classes=%d", d.dim, d.classes), model.Settings{Metric: model.Curves})
	}
}

// eachRow times f on one row after another. Then it times some calls singly, for their median and
// 99th percentile, less what it takes to read the clock.
func eachRow(b *testing.B, rows blas.Matrix[float32], f func(x []float32) error) {
	i := 0
	next := func() error {
		if i++; i == rows.Rows {
			i = 0
		}
		return f(rows.Row(i))
	}
	perRow(b, 1, next)
	sample := func(f func() error) []time.Duration {
		times, origin := make([]time.Duration, min(b.N, 20000)), time.Now()
		for n := range times {
			start := time.Since(origin)
			_ = f() // it has passed already
			times[n] = time.Since(origin) - start
		}
		slices.Sort(times)
		return times
	}
	idle, times := sample(func() error { return nil }), sample(next)
	b.ReportMetric(float64(times[len(times)/2]-idle[len(idle)/2]), "p50-ns")
	b.ReportMetric(float64(times[len(times)*99/100]-idle[len(idle)/2]), "p99-ns")
}
