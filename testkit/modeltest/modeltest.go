// Package modeltest has the synthetic data and the measures that the tests of lpc/model and of its trainer share.
package modeltest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/testkit"
)

// A Model is what the measures need of a model.Model. They cannot name that, since its own tests import them.
type Model[T kernel.Float] interface {
	Labels() []string
	PredictBatch(labels []string, probabilities, rows blas.Matrix[T]) error
	ValueBatch(values []float64, rows blas.Matrix[T]) error
	Save(w io.Writer) error
}

// Probabilities returns those of some rows. It checks that they sum to 1 and agree with the predictions.
func Probabilities[T kernel.Float](t *testing.T, m Model[T], rows blas.Matrix[T]) blas.Matrix[T] {
	t.Helper()
	labels, p := make([]string, rows.Rows), blas.NewMatrix[T](rows.Rows, len(m.Labels()))
	testkit.NoError(t, m.PredictBatch(labels, p, rows))
	for i, label := range labels {
		testkit.Close(t, "sum", []T{kernel.Dot(p.Row(i), slices.Repeat([]T{1}, p.Cols))}, []T{1}, 1e-5)
		if m.Labels()[llsvm.Best(p.Row(i))] != label {
			t.Fatalf("row %d: %q, with probabilities %v", i, label, p.Row(i))
		}
	}
	return p
}

// ErrorRate returns the share of the labels that a model gets wrong.
func ErrorRate[T kernel.Float](t *testing.T, m Model[T], data spec.Data[T]) (rate float64) {
	p := Probabilities(t, m, data.Rows)
	for i, label := range data.Labels {
		if m.Labels()[llsvm.Best(p.Row(i))] != label {
			rate += 1 / float64(p.Rows)
		}
	}
	return rate
}

// Slice returns some rows with their labels.
func Slice[T kernel.Float](d spec.Data[T], lo, hi int) spec.Data[T] {
	return spec.Data[T]{Rows: d.Rows.Slice(lo, hi), Labels: d.Labels[lo:hi]}
}

// Blobs returns well separated classes, one for each label.
func Blobs[T kernel.Float](rows int, labels ...string) spec.Data[T] {
	rng := testkit.Rand(1)
	return spec.Data[T]{
		Rows:   testkit.Generate[T](rows, 3, func(i, j int) float64 { return 20*math.Sin(float64(i%len(labels)*(j+1))) + rng.NormFloat64() }),
		Labels: slices.Repeat(labels, rows)[:rows],
	}
}

// Quick pins every setting, so that there is one trial.
func Quick() spec.Settings {
	return spec.Settings{
		Preprocessing: spec.Center, Components: new(0), Anchors: 4, Nearest: 3, Refine: new(false), Shared: new(1.0), Cost: 10,
	}
}

// Preprocessings returns settings for every kind of preprocessing.
func Preprocessings() []spec.Settings {
	return []spec.Settings{
		{Preprocessing: spec.None}, {Preprocessing: spec.Center}, {Preprocessing: spec.Standardize}, {Preprocessing: spec.Robust}, {Preprocessing: spec.Whiten}, {Preprocessing: spec.CenterL2},
		{Preprocessing: spec.L2}, {Preprocessing: spec.None, Components: new(3)}, {Preprocessing: spec.Standardize, Components: new(5)},
	}
}

// Uneven returns rows whose columns differ in scale. Column 1 and row 1 are constant.
func Uneven[T kernel.Float](rows int) blas.Matrix[T] {
	rng := testkit.Rand(1)
	return testkit.Generate[T](rows, 7, func(i, j int) float64 {
		if i == 1 || j == 1 {
			return 0.1
		}
		return float64(j) + math.Pow(3, float64(j))*rng.NormFloat64()
	})
}

// Saved returns a model's file.
func Saved[T kernel.Float](m Model[T]) []byte {
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// Wave has a deviation of about 1.2, of which no linear model explains any to speak of.
func Wave(x []float64) float64 { return math.Cos(2*x[0]) + x[1]*x[2] }

// WithTargets returns normal rows of four columns, with targets that are a function of them.
func WithTargets[T kernel.Float](seed uint64, rows int, f func(x []float64) float64) spec.Data[T] {
	x := testkit.Normal[float64](testkit.Rand(seed), rows, 4)
	data := spec.Data[T]{Rows: testkit.Generate[T](rows, 4, func(i, j int) float64 { return x.Row(i)[j] })}
	for i := range rows {
		data.Targets = append(data.Targets, f(x.Row(i)))
	}
	return data
}

// RMSE returns the root mean square error of a model's values.
func RMSE[T kernel.Float](t *testing.T, m Model[T], data spec.Data[T]) float64 {
	values := make([]float64, data.Rows.Rows)
	testkit.NoError(t, m.ValueBatch(values, data.Rows))
	return math.Sqrt(kernel.SqDist(values, data.Targets) / float64(len(values)))
}

// WithLabels returns normal rows. The function gives each its label, and may change it.
func WithLabels(seed uint64, rows, cols int, label func(i int, x []float32) string) spec.Data[float32] {
	data := spec.Data[float32]{Rows: testkit.Normal[float32](testkit.Rand(seed), rows, cols)}
	for i := range rows {
		data.Labels = append(data.Labels, label(i, data.Rows.Row(i)))
	}
	return data
}

// Size returns the lesser size wherever training is ten times as slow.
func Size(full, less int) int {
	info, _ := debug.ReadBuildInfo()
	if kernel.Active() == kernel.Portable || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return less
	}
	return testkit.Size(full, less)
}

// Chequered labels a row by the quadrant of its first two columns.
func Chequered(_ int, x []float32) string { return fmt.Sprint(x[0]*x[1] > 0) }

// A countdown is a context that ends once it has been asked a number of times, which
// cancels work at an exact point.
type countdown struct {
	context.Context
	after int64
	asked atomic.Int64
}

func (f *countdown) Err() error {
	if f.asked.Add(1) > f.after {
		return context.Canceled
	}
	return nil
}

// CancelEverywhere cancels a call at points all through its work. Each time it
// must report that, stop at once, and leave no goroutine at work. It returns the
// number of checks in a whole call.
func CancelEverywhere(t *testing.T, call func(context.Context) error) (checks int64) {
	t.Helper()
	const unwinding = 12 // each worker and each caller may ask again
	points := testkit.Size[int64](12, 6)
	goroutines, whole := runtime.NumGoroutine(), &countdown{Context: t.Context(), after: 1 << 62}
	testkit.NoError(t, call(whole))
	checks = whole.asked.Load()
	for i := range points {
		// The points crowd towards the start, where the stages are short.
		f := &countdown{Context: t.Context(), after: checks * i * i / (points * points)}
		if err := call(f); !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at check %d of %d: got %v", f.after, checks, err)
		}
		asked := f.asked.Load()
		for runtime.NumGoroutine() > goroutines { // a finished worker takes a moment to go
			runtime.Gosched()
		}
		if late := f.asked.Load() - asked; late > 0 || asked > f.after+unwinding {
			t.Fatalf("cancelled at check %d of %d: %d more before it returned, and %d after", f.after, checks, asked-f.after, late)
		}
	}
	return checks
}

// HalfSpaces returns normal rows of 12 columns, labelled by the sign of the first.
func HalfSpaces(rows int) spec.Data[float32] {
	d := spec.Data[float32]{Rows: testkit.Normal[float32](testkit.Rand(1), rows, 12)}
	for i := range rows {
		d.Labels = append(d.Labels, fmt.Sprint(d.Rows.Row(i)[0] > 0))
	}
	return d
}

// ReadTable reads a table whose last column is the labels, from a header and a function that gives each line.
func ReadTable[T kernel.Float](t testing.TB, header string, rows int, schema column.Schema, line func(*rand.Rand) string) (spec.Data[T], *dataset.Table[T]) {
	t.Helper()
	rng, lines := testkit.Rand(uint64(1+schema.Dim)), []string{header}
	for range rows {
		lines = append(lines, line(rng))
	}
	table, err := dataset.Read[T](t.Context(), "-", dataset.Options{Schema: schema, LabelColumn: "last", Stdin: strings.NewReader(strings.Join(lines, "\n"))})
	testkit.NoError(t, err)
	return spec.Data[T]{Rows: table.Rows, Labels: table.Labels, Schema: table.Schema}, table
}

// ShopHeader names the columns of [Shop].
const ShopHeader = "receipt,drink,price,day,y"

// Shop returns a line with a key, a word, a number with gaps and a date. The label is true if the drink is
// café, the price is missing, or the day is a Sunday.
func Shop(rng *rand.Rand) string {
	drink, price, day := []string{"café", "tea", "milk", "water"}[rng.IntN(4)], fmt.Sprint(rng.IntN(90)), time.Date(2024, 1, rng.IntN(700), 0, 0, 0, 0, time.UTC)
	if rng.IntN(5) == 0 {
		price = "NA"
	}
	return fmt.Sprintf("r%x,%s,%s,%s,%v", rng.Uint64(), drink, price, day.Format(time.DateOnly), drink == "café" || price == "NA" || day.Weekday() == time.Sunday)
}

// Long marks a statistical test that uses no more concurrency than the short tests do. It is
// skipped under -short, and otherwise runs beside the other long ones.
func Long(t *testing.T) {
	if testing.Short() {
		t.Skip("a long statistical test")
	}
	t.Parallel()
}
