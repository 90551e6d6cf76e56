package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// visits has rows for each of some customers, whose features tell who they are. A quarter of
// the customers have the label that u does not suggest, which nothing could foretell of a new one.
func visits(first, customers, rows int) string {
	rng, text := testkit.Rand(uint64(first)), "customer,u,v,w,y\n"
	for c := first; c < first+customers; c++ {
		u, v, w := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		for range rows {
			text += fmt.Sprintf("%d,%.4f,%.4f,%.4f,%v\n", 1<<53+int64(c), u+0.01*rng.NormFloat64(), v, w, (u > 0) != (c%4 == 0))
		}
	}
	return text
}

func TestGroupsReportTheErrorOnNewOnes(t *testing.T) {
	skipIfShort(t)
	enter(t, "d.csv", visits(0, 200, 8), "new.csv", visits(1000, 2000, 1))
	out, _ := succeed(t, "train d.csv --label-column y --group customer -o m.lpc")
	match(t, out, `"customer": left out`, `held out +whole groups, in \d+ folds`)
	grouped, fresh := figure(t, out, "held-out error"), 100*evaluate[evaluation](t, "eval m.lpc new.csv").Error
	out, _ = succeed(t, "train d.csv --label-column y --ignore customer -o m.lpc")
	match(t, out, "held out +random rows")
	if random := figure(t, out, "held-out error"); math.Abs(grouped-fresh) > 8 || random > fresh-10 {
		t.Errorf("the error is %v%% on whole groups, %v%% on random rows and %v%% on new customers", grouped, random, fresh)
	}
}

func TestWeightActsAsRepeats(t *testing.T) {
	for _, task := range []string{"classify", "regress"} {
		rng, weighted, repeated := testkit.Rand(1), "u,n,v,y\n", "u,v,y\n"
		for i := range 150 {
			u, v := rng.NormFloat64(), rng.NormFloat64()
			y := int(math.Min(math.Abs(u*v+0.3*rng.NormFloat64())*2, 2))
			weighted += fmt.Sprintf("%.3f,%d,%.3f,%d\n", u, i%3, v, y)
			repeated += strings.Repeat(fmt.Sprintf("%.3f,%.3f,%d\n", u, v, y), i%3)
		}
		enter(t, "weighted.csv", weighted, "repeated.csv", repeated,
			"with.csv", "u,n,v\n0.1,,0.2\n-1,7,1\n2,x,-0.4\n", "without.csv", "0.1,0.2\n-1,1\n2,-0.4\n")
		succeed(t, "train weighted.csv --weight n --label-column y -o weighted.lpc --task "+task)
		succeed(t, "train repeated.csv --label-column y -o repeated.lpc --task "+task)
		predict := func(line string) []float64 {
			if task == "classify" {
				line += " --probabilities"
			}
			out, _ := succeed(t, "predict "+line)
			return numbersIn(strings.ReplaceAll(regexp.MustCompile(`^label.*`).ReplaceAllString(out, ""), ",", " "))
		}
		want := predict("repeated.lpc without.csv")
		for _, file := range []string{"with.csv", "without.csv"} {
			testkit.Close(t, task+" "+file, predict("weighted.lpc "+file), want, 1e-4)
		}
	}
}

func TestValidationIsWhatTheReportMeasures(t *testing.T) {
	// Of a weight of 10, the last row's 3 are wrong.
	const later = "y,n,u\nNo.,1,1\nno,2,1\nyes,4,4\nno,3,4\n"
	enter(t, "d.csv", strings.ReplaceAll(strings.Replace(rising(), "u,y", "n,u,y", 1), "\n", "\n1,")+"4,yes\n", "later.csv", later,
		"prices.csv", prices("%.2f", 0.37), "dear.csv", "u,v,price\n0,0,1000000003\n10,1,1000000007.7\n",
		"x.csv", "0.5\n1.5\n7.5\n8.5\n", "y.txt", "a\na\nb\nb\n", "vx.csv", "1.1\n8.1\n", "vy.txt", "a\nb\n")
	out, log := succeed(t, "train d.csv --label-column 3 --weight n --validation later.csv -o m.lpc"+linear)
	match(t, log, "read later.csv: 4 rows", `"No." counts as the model's "no"`)
	match(t, out, "held out +validation rows\n", "held-out error +30.00% of 4 rows\n")
	e := evaluate[evaluation](t, "eval m.lpc later.csv --weight n")
	testkit.Close(t, out, []float64{figure(t, out, "held-out log loss"), figure(t, out, "held-out auc")}, []float64{*e.LogLoss, *e.AUC}, 0.02)

	out, _ = succeed(t, "train prices.csv --label-column price --validation dear.csv -o m.lpc"+linear)
	match(t, out, `held-out rmse +\S+ on 2 rows`, `held-out bias +\S`)
	testkit.Close(t, out, []float64{figure(t, out, "held-out rmse")}, []float64{evaluate[accuracy](t, "eval m.lpc dear.csv").RMSE}, 0.05)

	outcome(t, "train x.csv --labels y.txt --validation vx.csv --validation-labels vy.txt -o m.lpc"+linear, 0, "0.00% of 2 rows")
}

func TestBadHoldOutChangesNoFile(t *testing.T) {
	const header = "g,n,u,y\n"
	enter(t, "d.csv", header+strings.Repeat("p,1,0.5,a\nq,2,3.5,b\n", 9), "y.txt", "a\n", "later.lpc", header+"r,1,1,a\n",
		"known.csv", header+"r,1,1,a\nq,1,1,b\n", "gap.csv", header+"r,1,1,a\nr,1,,b\n", "class.csv", header+"\nr,0,1,a\nr,1,1,a\nr,1,1,c\n",
		"negative.csv", header+"r,1,1,a\nr,-2,1,b\n", "nameless.csv", header+"r,1,1,a\n,2,1,b\n", "zero.csv", header+"r,0,1,a\nr,0,2,b\n")
	before := snapshot()
	const flags = " --label-column y --group g --weight n -o m.lpc" + linear
	for line, want := range map[string]string{
		"negative.csv" + flags:                         `negative.csv:3: column 2: the weight "-2" is negative`,
		"nameless.csv" + flags:                         "nameless.csv:3: column 1: the group is missing",
		"zero.csv" + flags:                             "--weight",
		"d.csv --use g" + flags:                        "both --group and --use",
		"d.csv --validation known.csv" + flags:         `known.csv:3: column 1: the group "q" is in d.csv too.*--group`,
		"d.csv --validation gap.csv" + flags:           "gap.csv:3: column 3: .*--missing",
		"d.csv --validation class.csv" + flags:         `--validation: class.csv:5: .*"c"`,
		"d.csv --validation negative.csv" + flags:      "negative.csv:3: column 2",
		"d.csv --validation d.csv" + flags:             "are the training rows",
		"d.csv --validation absent.csv" + flags:        "--validation: .*absent.csv",
		"- --validation -" + flags:                     "both come from standard input",
		"d.csv --validation-labels y.txt" + flags:      "needs --validation",
		"d.csv --labels y.txt --validation v -o m.lpc": "--validation-labels",
		"d.csv --validation later.lpc -o later.lpc":    "would overwrite an input",
	} {
		outcome(t, "train "+line, failed, want)
	}
	for _, flag := range []string{"--group g", "--weight n", "--validation known.csv"} {
		outcome(t, "fit d.csv -o m.lpc "+flag, misused, "unknown flag")
	}
	if !slices.Equal(snapshot(), before) {
		t.Error("the files changed")
	}
	outcome(t, "train d.csv --validation gap.csv --missing"+flags, 0, "of 2 rows")
}

func TestMembersAreListed(t *testing.T) {
	skipIfShort(t)
	rng, text := testkit.Rand(1), "u,v,w,y\n"
	for range 600 {
		u, v, w := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		text += fmt.Sprintf("%.3f,%.3f,%.3f,%.3f\n", u, v, w, math.Sin(2*u)*v+math.Abs(w)+0.3*rng.NormFloat64())
	}
	enter(t, "d.csv", text)
	trained, _ := succeed(t, "train d.csv --label-column y -o m.lpc")
	described, _ := succeed(t, "info m.lpc")
	members := loadModel().Members()
	match(t, described, fmt.Sprintf("^members +%d; ", len(members)))
	for i, member := range members {
		match(t, described, fmt.Sprintf("member %d +weight %.3f: %s\n", i+1, member.Weight, regexp.QuoteMeta(member.String())))
	}
	match(t, trained, "^"+regexp.QuoteMeta(described)+"choices ")

	choices := regexp.MustCompile("choices +(.*)").FindStringSubmatch(trained)[1]
	succeed(t, "train d.csv --label-column y -o again.lpc "+choices)
	want, _ := succeed(t, "predict m.lpc d.csv")
	if got, _ := succeed(t, "predict again.lpc d.csv"); got != want {
		t.Errorf("the choices %q gave another model", choices)
	}
}
