package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// prices returns a CSV whose last column is 10⁹ + step·u, in the given format.
func prices(format string, step float64) string {
	text := "u,v,price\n"
	for i := range 120 {
		text += fmt.Sprintf("%d,%d,"+format+"\n", i%40, i%7, 1e9+step*float64(i%40))
	}
	return text
}

func TestRegression(t *testing.T) {
	enter(t, "prices.csv", prices("%.2f", 0.37), "new.csv", "v,u\n3,10\n0,100\n",
		"test.csv", "u,v,price\n0,0,1000000003\n0,0,999999996\n0,0,1000000001\n", "flat.csv", "u,v,price\n0,0,5\n")
	out, log := succeed(t, "train prices.csv --label-column price -o m.lpc")
	match(t, log, "this is regression")
	match(t, out, "predicts +numbers", `held-out rmse +\S+ on 120 rows`)

	out, _ = succeed(t, "predict m.lpc new.csv")
	testkit.Close(t, "predictions", numbersIn(out), []float64{1e9 + 3.7, 1e9 + 37}, 0.1)

	var result map[string]float64
	out, _ = succeed(t, "eval m.lpc test.csv --json")
	testkit.NoError(t, json.Unmarshal([]byte(out), &result))
	testkit.Close(t, out, []float64{result["rmse"], result["mae"], result["r2"], result["rows"]}, []float64{math.Sqrt(26.0 / 3), 8.0 / 3, 0, 3}, 0.02)
	out, _ = succeed(t, "eval m.lpc flat.csv")
	match(t, out, `rmse 1e\+09, mae 1e\+09, r2 - \(1 rows\)`)
}

func TestTask(t *testing.T) {
	enter(t, "whole.csv", prices("%.0f", 2), "fractions.csv", prices("%.2f", 0.37))
	for line, want := range map[string]string{
		"whole.csv --task classify": "classes +40", "whole.csv --task regress": "predicts +numbers", "fractions.csv --task classify": "classes +40",
	} {
		out, _ := succeed(t, "train --label-column price --anchors 1 -o m.lpc "+line)
		match(t, out, want)
	}
}

func TestRegressionFailures(t *testing.T) {
	good := prices("%.2f", 0.37)
	enter(t, "good.csv", good, "gap.csv", good+"1,2,\n", "inf.csv", good+"1,2,inf\n", "word.csv", good+"1,2,NA\n")
	succeed(t, "train good.csv --label-column price -o m.lpc"+linear)
	for line, want := range map[string]string{
		"train gap.csv --label-column price -o x.lpc":                          "gap.csv:122.*missing",
		"train inf.csv --label-column price -o x.lpc":                          `inf.csv:122: .*Inf`,
		"train word.csv --label-column price -o x.lpc":                         `word.csv:122: .*"NA"`,
		"eval m.lpc inf.csv":                                                   `inf.csv:122: .*Inf`,
		"train good.csv --label-column price --class-weight balanced -o x.lpc": "regression has no classes",
		"predict m.lpc good.csv --probabilities":                               "predicts numbers",
	} {
		if status, _, log := execute(t.Context(), nil, line); status == 0 {
			t.Errorf("%s succeeded", line)
		} else {
			match(t, log, want)
		}
	}
}

func TestQuantile(t *testing.T) {
	skipIfShort(t)
	// Each u has the whole targets from 10u to 10u + 9.
	text := "u,minutes\n"
	for i := range 400 {
		text += fmt.Sprintf("%d,%d\n", i%4, 10*(i%4)+i/4%10)
	}
	enter(t, "trips.csv", text, "wild.csv", text+"1,1e30\n", "new.csv", "u\n0\n3\n",
		"test.csv", "u,minutes\n0,0\n0,0\n0,0\n0,12\n")
	for name, c := range map[string]struct {
		quantile string
		want     []float64
	}{"trips": {"0.85", []float64{8, 38}}, "wild": {"0.25", []float64{2, 32}}} {
		out, _ := succeed(t, "train "+name+".csv --label-column minutes -o "+name+".lpc --quantile "+c.quantile)
		match(t, out, `predicts +numbers: the 0\..5 quantile`, "held-out pinball")
		out, _ = succeed(t, "predict "+name+".lpc new.csv")
		testkit.Close(t, name, numbersIn(out), c.want, 0.5)
	}

	var result map[string]float64
	out, _ := succeed(t, "eval trips.lpc test.csv --json")
	testkit.NoError(t, json.Unmarshal([]byte(out), &result))
	testkit.Close(t, out, []float64{result["coverage"], result["pinball"]}, []float64{0.75, (3*0.15*8 + 0.85*4) / 4}, 0.06)
	out, _ = succeed(t, "eval trips.lpc test.csv")
	match(t, out, `pinball 1\.\d+, coverage 75.00%`)

	status, _, log := execute(t.Context(), nil, "train wild.csv --label-column minutes --task regress -o x.lpc")
	if match(t, log, `wild.csv:402: .*1e\+30.*--quantile 0.5`); status != 1 {
		t.Errorf("status %d", status)
	}
}

func numbersIn(text string) (numbers []float64) {
	for field := range strings.FieldsSeq(text) {
		numbers = append(numbers, testkit.Must(strconv.ParseFloat(field, 64)))
	}
	return numbers
}
