package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/internal/testkit"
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
	var got []float64
	for line := range strings.FieldsSeq(out) {
		got = append(got, testkit.Must(strconv.ParseFloat(line, 64)))
	}
	testkit.Close(t, "predictions", got, []float64{1e9 + 3.7, 1e9 + 37}, 0.1)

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
	succeed(t, "train good.csv --label-column price -o m.lpc")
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
