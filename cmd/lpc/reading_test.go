package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// The last release with format version 2 made the model from synthetic rows, and predicted the
// values. Each row has cells that a new model reads otherwise, such as \N, true and 05:00.5.
func TestOldModelReadsCellsAsItDid(t *testing.T) {
	fixture := func(ext string) []byte { return testkit.Must(os.ReadFile("testdata/v2-cells" + ext)) }
	file, cells, want := fixture(".lpc"), fixture(".csv"), numbersIn(string(fixture(".txt")))
	var resaved bytes.Buffer
	testkit.NoError(t, testkit.Must(model.Load[float64](bytes.NewReader(file))).Save(&resaved))
	enter(t, "old.lpc", string(file), "resaved.lpc", resaved.String(), "x.csv", string(cells))
	for _, name := range []string{"old.lpc", "resaved.lpc"} {
		out, _ := succeed(t, "predict "+name+" x.csv")
		testkit.Close(t, name, numbersIn(out), want, 1e-9)
	}
}

func TestLedger(t *testing.T) {
	file := "sales,share,caf\xe9,price\n"
	for i := range 60 {
		sales, share := 1+i*7%60, i%10
		file += fmt.Sprintf("\"%d,000\",%d%%,%s,\xa3%d.50\n", sales, share, []string{"t", "f"}[i%4/2], sales+share+10*(i%4/2))
	}
	enter(t, "x.csv", file+"\"9,000\",1%,t,\n", "one.csv", "sales,share,café,price\n\"25,000\",4%,false,£39.50\n", "bad.csv", "sales,share,café\n1,4,t\n")
	const train = "train x.csv --label-column price --anchors 1 -o m.lpc"
	flags := ""
	for _, next := range []string{" --encoding windows-1252", " --decimal point", " --skip-missing-labels"} {
		outcome(t, train+flags, failed, `x.csv:\d+: column \d: .*`+strings.Fields(next)[0])
		flags += next
	}
	outcome(t, train+flags, 0, `"share": number, in %`, "skipped 1 row without a label", "this is regression")
	out, _ := succeed(t, "predict m.lpc one.csv")
	testkit.Close(t, "price", numbersIn(out), []float64{39.5}, 0.5)
	out, _ = succeed(t, "eval m.lpc one.csv --json")
	var scores struct{ RMSE *float64 }
	if err := json.Unmarshal([]byte(out), &scores); err != nil || *scores.RMSE > 0.5 {
		t.Error(out, err)
	}

	succeed(t, "fit x.csv --label-column price --anchors 3 -o coder.lpc"+flags)
	succeed(t, "encode coder.lpc one.csv -o codes.svm")
	before := strings.Join(snapshot(), "")
	match(t, before, `codes.svm39.5 \d:`)
	outcome(t, "encode coder.lpc bad.csv -o codes.svm", failed, `bad.csv:2: column 2: "4" is not in %`)
	if strings.Join(snapshot(), "") != before {
		t.Error("the files changed")
	}
}

func TestEachRowGetsAResult(t *testing.T) {
	enter(t, "uv.csv", uv, "x.csv", "shop,u,v\np,1,2\nq,8,3\nTotal,9,5\n")
	succeed(t, "train uv.csv --label-column label --anchors 2 -o m.lpc")
	outcome(t, "predict m.lpc x.csv", 0, "^a\nb\nb\n\f")
	outcome(t, "encode m.lpc x.csv -o codes.npy", 0, "wrote codes.npy: 3 rows")
}
