package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// evaluate returns what a command line prints with --json.
func evaluate[V any](t *testing.T, line string) (result V) {
	t.Helper()
	out, _ := succeed(t, line+" --json")
	testkit.NoError(t, json.Unmarshal([]byte(out), &result))
	return result
}

// rising has a share of yes that rises with u, so a linear model ranks any rows by u.
func rising() string {
	text := "u,y\n"
	for i := range 200 {
		text += fmt.Sprintf("%d,%s\n", i%4+1, map[bool]string{true: "yes", false: "no"}[i/4%5 <= i%4])
	}
	return text
}

// loadModel returns the model in m.lpc.
func loadModel() *model.Model[float32] {
	f := testkit.Must(os.Open("m.lpc"))
	defer f.Close()
	return testkit.Must(model.Load[float32](f))
}

func TestMeasuresByHand(t *testing.T) {
	enter(t, "d.csv", rising())
	succeed(t, "train d.csv --label-column y -o m.lpc"+linear)
	m := loadModel()
	table := &dataset.Table[float32]{Rows: blas.NewMatrix[float32](5, 1), Labels: []string{"yes", "no", "yes", "no", "odd"}}
	given := &results[float32]{
		labels:        []string{"yes", "yes", "yes", "no", "no"},
		probabilities: testkit.Matrix[float32](2, 0.1, 0.9, 0.25, 0.75, 0.25, 0.75, 0.8, 0.2, 0.6, 0.4),
	}
	for _, c := range []struct {
		weights                      []float64
		error, logLoss, auc, no, yes float64
	}{
		// Of the four pairs of a yes and a no, three are in order and one is tied. From either end,
		// half the recall comes at a precision of 1, and the rest at 2/3.
		{nil, 2.0 / 5, -math.Log(0.9*0.25*0.75*0.8) / 4, 3.5 / 4, (1 + 2.0/3) / 2, (1 + 2.0/3) / 2},
		// The pairs weigh 3, 1, 6 and 2, and the tied one is the third.
		{[]float64{1, 3, 2, 1, 0}, 3.0 / 7, -math.Log(0.9*0.25*0.25*0.25*0.75*0.75*0.8) / 7, 9.0 / 12,
			1.0/4 + 3.0/4*4/6, 1.0/3 + 2.0/3*3/6},
	} {
		v := evaluator[float32]{m: m, counter: newConfusionCounter(m.Labels())}
		table.Weights = c.weights
		testkit.NoError(t, v.add(table, given))
		e := v.counter.evaluation()
		got := []float64{e.Error, *e.LogLoss, *e.AUC, *e.Classes[0].AveragePrecision, *e.Classes[1].AveragePrecision, *e.AveragePrecision}
		testkit.Close(t, fmt.Sprint("weights ", c.weights), got, []float64{c.error, c.logLoss, c.auc, c.no, c.yes, c.yes}, 1e-6)
	}

	// The values exceed the targets 1, 2 and 6 by 1, −2 and 0, and the weighted mean of those is 2.75.
	r := residuals{quantile: 0.75}
	r.add(1, 2, 1)
	r.add(2, 0, 2)
	r.add(6, 6, 1)
	a := r.accuracy()
	testkit.Close(t, "regression", []float64{a.RMSE, a.MAE, a.Bias, *a.R2, *a.Pinball, *a.Coverage, a.Rows},
		[]float64{1.5, 1.25, -0.75, 1 - 9/14.75, (0.25 + 2*1.5) / 4, 0.5, 4}, 1e-12)
}

func TestEvalOfTwoClasses(t *testing.T) {
	enter(t, "d.csv", rising(), "test.csv", "u,y\n4,yes\n3,no\n2,yes\n1,no\n0,no\n",
		"far.csv", "u,y\n4000,yes\n3000,no\n40,yes\n-3000,no\n-4000,no\n", "yes.csv", "u,y\n1,yes\n2,maybe\n", "odd.csv", "u,y\n1,maybe\n")
	out, _ := succeed(t, "train d.csv --label-column y -o m.lpc"+linear)
	match(t, out, `held-out log loss +\d`, `held-out auc +\d`, `average precision +\S+ for "no"\naverage precision +\S+ for "yes"`)

	// The probabilities of the far rows round to 0 and 1, but they lie in the same order.
	for _, file := range []string{"test.csv", "far.csv"} {
		e := evaluate[evaluation](t, "eval m.lpc "+file)
		testkit.Close(t, file, []float64{*e.AUC, *e.AveragePrecision, *e.Classes[0].AveragePrecision},
			[]float64{5.0 / 6, (1 + 2.0/3) / 2, (1 + 1 + 3.0/4) / 3}, 1e-12)
	}
	var want float64
	m, p := loadModel(), make([]float32, 2)
	for u, class := range []int{0, 0, 1, 0, 1} {
		testkit.Must(m.Probabilities(p, []float32{float32(u)}))
		want -= math.Log(float64(p[class])) / 5
	}
	testkit.Close(t, "log loss", []float64{*evaluate[evaluation](t, "eval m.lpc test.csv").LogLoss}, []float64{want}, 1e-5)

	outcome(t, "eval m.lpc test.csv", 0, `rows\)\nlog loss 0\.\d+, auc 0.8333\naverage precision 0.9167 for "no"\naverage precision 0.8333 for "yes"\n`)
	outcome(t, "eval m.lpc yes.csv --json", 0, `"log_loss":1\.\d+,"positive":"yes","auc":null,"average_precision":null,`)
	outcome(t, "eval m.lpc odd.csv --json", 0, `"error":1,.*"log_loss":null,`, "in no measure of its probabilities")
	outcome(t, "eval m.lpc odd.csv", 0, "log loss -, auc -")
}

func TestEvalWeightActsAsRepeats(t *testing.T) {
	for header, rows := range map[string][]string{
		rising():             {"4,yes", "3,no", "2,yes", "1,no", "2,no"},
		prices("%.2f", 0.37): {"1,1,1000000003", "9,2,1000000001", "5,3,1000000002.5", "7,0,12", "30,1,1000000020"},
	} {
		names, _, _ := strings.Cut(header, "\n")
		weighted, bare, repeated := "n,"+names+"\n", "", names+"\n"
		for i, weight := range []int{2, 1, 3, 0, 1} {
			line := fmt.Sprintf("%d,%s\n", weight, rows[i])
			weighted, bare, repeated = weighted+line, bare+line, repeated+strings.Repeat(rows[i]+"\n", weight)
		}
		enter(t, "d.csv", header, "weighted.csv", weighted, "bare.csv", bare, "repeated.csv", repeated,
			"zero.csv", "n,"+names+"\n0,"+rows[0], "negative.csv", weighted+"-1,"+rows[0])
		succeed(t, "train d.csv --label-column last -o m.lpc"+linear)
		want := evaluate[any](t, "eval m.lpc repeated.csv")
		for _, line := range []string{"weighted.csv --weight n", "bare.csv --weight 1 --label-column last"} {
			if diff := cmp.Diff(want, evaluate[any](t, "eval m.lpc "+line), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
				t.Errorf("%s: %s", line, diff)
			}
		}
		outcome(t, "eval m.lpc repeated.csv --weight n", failed, `no column is named "n"`)
		outcome(t, "eval m.lpc zero.csv --weight n", failed, "every row has the weight 0")
		outcome(t, "eval m.lpc negative.csv --weight n", failed, `negative.csv:7: column 1: the weight "-1" is negative`)
	}
}

func TestImportanceByHand(t *testing.T) {
	text := "y,id,v,\"a\x1bb\",c\n"
	for i := range 200 {
		text += fmt.Sprintf("%d,%d,%d,%d,%d\n", i%7+3*(i%5), i, i%7, i%5, i%3)
	}
	header, _, _ := strings.Cut(text, "\n")
	enter(t, "d.csv", text, "test.csv", header+"\n0,1,0,0,1\n4,2,1,1,1\n11,3,2,3,1\n", "one.csv", header+"\n0,1,0,0,1\n")
	succeed(t, "train d.csv --label-column y --task regress -o m.lpc"+linear)

	// Three rows are shuffled in every way. The differences of the pairs are 1, 2 and 1 in v, and 3 × (1, 3, 2) in the next.
	got := evaluate[importance](t, "eval m.lpc test.csv --importance")
	want := []columnLoss{{4, "a\x1bb", math.Sqrt(42), math.Sqrt(42)}, {3, "v", math.Sqrt(2), math.Sqrt(2)}, {5, "c", 0, 0}}
	if diff := cmp.Diff(want, got.Columns, cmpopts.EquateApprox(0, 0.1)); diff != "" || got.Columns[2].Increase != 0 {
		t.Errorf("%+v: %s", got, diff)
	}
	outcome(t, "eval m.lpc test.csv --importance", 0, `\nbias \S+\n\nimportance: on 3 rows the rmse is`, `6\.\d+ +\+6\.\d+  "a\\x1bb"\n.*"v"\n.*\+0  "c"\n\f`)
	outcome(t, "eval m.lpc test.csv --importance --json", 0, `^{"rmse":.*"baseline":{"measure":"rmse","loss":\S+,"rows":3,"sampled":false,"shuffles":2}}`)
	outcome(t, "eval m.lpc test.csv --json", 0, `"rows":3}`)
	outcome(t, "eval m.lpc one.csv --importance", failed, "at least two rows")
	succeed(t, "train d.csv --label-column y --quantile 0.9 -o m.lpc"+linear)
	outcome(t, "eval m.lpc test.csv --importance", 0, "the pinball is")
}

func TestImportanceIsSampledAlikeOnAnyWorkers(t *testing.T) {
	var text strings.Builder
	for i := range mostRows + 500 { // sorted by class, so that a sample of the start would show
		fmt.Fprintf(&text, "%d,%v,%d\n", i%3, i >= mostRows, i/mostRows*9+i%4)
	}
	enter(t, "d.csv", text.String(), "train.csv", strings.Repeat("0,false,0\n1,true,9\n1,false,3\n0,true,12\n", 9))
	succeed(t, "train train.csv --label-column 2 -o m.lpc"+linear)
	const line = "eval m.lpc d.csv --label-column 2 --importance"
	one, _ := succeed(t, line+" --workers 1")
	match(t, one, `on a sample of 20000 rows the log loss`, `\+0\.\d+  3\n.*  1\n$`)
	if three, _ := succeed(t, line+" --workers 3"); three != one {
		t.Errorf("one worker:\n%s\nthree:\n%s", one, three)
	}
	if other, _ := succeed(t, line+" --seed 1"); other == one {
		t.Error("the seed changed nothing")
	}
}

func TestReservoirIsUniform(t *testing.T) {
	const trials = 6000
	var counts [2][6]float64 // of each row in each place
	for seed := range uint64(trials) {
		r := &reservoir[float32]{size: 2, rng: testkit.Rand(seed)}
		for i := range 6 {
			r.add(example[float32]{class: i})
		}
		for place, e := range r.examples {
			counts[place][e.class] += 1.0 / trials
		}
	}
	testkit.Close(t, "shares", append(counts[0][:], counts[1][:]...), slices.Repeat([]float64{1.0 / 6}, 12), 0.02)
	if _, err := newReservoir[float32](1<<15+1, 0); err == nil {
		t.Error("too many columns were taken")
	}
}

// The rows have one hour on the clock in different zones. A date that moved without its offset would have another.
func TestImportanceMovesADateWithItsOffset(t *testing.T) {
	text := "at,y\n"
	for i := range 400 {
		text += fmt.Sprintf("2024-01-%02dT%02d:00%s,%d\n", 1+i/4%28, 6+i%2*12, []string{"+06:00", "-06:00"}[i/2%2], i%2*10)
	}
	enter(t, "d.csv", text, "test.csv", "at,y\n2024-01-09T06:00+06:00,0\n2024-01-09T06:00-06:00,0\n")
	succeed(t, "train d.csv --label-column y --task regress -o m.lpc"+linear)
	if got := evaluate[importance](t, "eval m.lpc test.csv --importance").Columns; len(got) != 1 || got[0].Loss > 1 {
		t.Errorf("got %+v", got)
	}
}

func TestImportanceCanBeCancelled(t *testing.T) {
	enter(t, "d.csv", rising())
	succeed(t, "train d.csv --label-column y -o m.lpc"+linear)
	r := testkit.Must(newReservoir[float32](1, 0))
	r.add(example[float32]{x: []float32{1}, weight: 1})
	r.add(example[float32]{x: []float32{2}, weight: 1})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.importance(ctx, &console{log: io.Discard}, loadModel(), 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
