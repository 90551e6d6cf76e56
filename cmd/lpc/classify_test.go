package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/testkit"
)

// pets returns a CSV with three classes in three clumps.
func pets(labels ...string) string {
	text := "width,kind,height\n"
	for i := range 30 {
		text += fmt.Sprintf("%d.%d,%s,%d.5\n", i%3*10, i/3, labels[i%3], i%3/2*10+i%2)
	}
	return text
}

const pinned = " --preprocess center --anchors 3 --nearest 2 --no-refine --cost 10 --shared 1"

func TestTrainAndPredict(t *testing.T) {
	enter(t, "pets.csv", pets("dog", "=cat", "猫"), "new.csv", "height,width\n10.5,20.3\n0.5,0.1\n1,10\n", "new.svm", "0 1:10\n")
	out, log := succeed(t, "train pets.csv --label-column kind -o m.lpc")
	match(t, log, "30 rows × 2 features, with labels")
	match(t, out, `classes +3: "=cat" "dog" "猫"`, `held-out error +0.00% of 30 rows`)

	// The choices that it prints are flags that give the same model.
	choices := regexp.MustCompile("choices +(.*)").FindStringSubmatch(out)[1]
	succeed(t, "train pets.csv --label-column kind -o again.lpc "+choices)
	first, _ := succeed(t, "predict m.lpc new.csv --probabilities")
	// The files may differ in the temperature and the checksum, which end them.
	if a, b := testkit.Must(os.ReadFile("m.lpc")), testkit.Must(os.ReadFile("again.lpc")); !slices.Equal(a[:len(a)-12], b[:len(b)-12]) {
		t.Errorf("%s gave another model", choices)
	}

	for file, want := range map[string]string{"new.csv": "猫\ndog\n=cat\n", "new.svm": "=cat\n"} {
		if out, _ := succeed(t, "predict m.lpc "+file); out != want {
			t.Errorf("%s: got %q, want %q", file, out, want)
		}
	}
	table := testkit.Must(csv.NewReader(strings.NewReader(first)).ReadAll())
	if want := []string{"label", "p(=cat)", "p(dog)", "p(猫)"}; !slices.Equal(table[0], want) || len(table) != 4 {
		t.Fatalf("got %q", table)
	}
	for i, label := range []string{"猫", "dog", "'=cat"} {
		if p := testkit.Must(strconv.ParseFloat(table[1+i][3-i], 64)); table[1+i][0] != label || p < 0.5 {
			t.Errorf("row %d: %q", i, table[1+i])
		}
	}
}

func TestPaperRecipe(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"))
	out, _ := succeed(t, "train pets.csv --label-column kind --paper --nearest 4 --class-weight balanced --class-weight a=2 -o m.lpc")
	match(t, out, "--preprocess center-l2 --scheme lpcs --components 0 --anchors 100 --nearest 4 --graph-neighbors 5 "+
		`--lambda 0.1 --no-full-degrees --no-refine --solver dual --cost \S+ --shared 0\n`)
}

func TestEval(t *testing.T) {
	enter(t, "pets.csv", pets("3", "7", "100"), "test.csv", "width,height,kind\n0,0,3\n0,1,7\n10,0,7.0\n10,1,7\n0,0,new\n")
	succeed(t, "train pets.csv --label-column kind -o m.lpc"+pinned)
	out, log := succeed(t, "eval m.lpc test.csv --json")
	match(t, log, `never seen.*"new"`)
	match(t, out, `"error":0.4,`)
	var got evaluation
	testkit.NoError(t, json.Unmarshal([]byte(out), &got))
	want := evaluation{
		Error: 0.4, Errors: 2, Rows: 5, LogLoss: got.LogLoss, // which TestMeasuresByHand checks
		Classes: []classResult{
			{"3", 1, 0, new(1.0), new(1.0 / 3), nil}, {"7", 3, 1, new(2.0 / 3), new(1.0), nil},
			{"100", 0, 0, nil, nil, nil}, {"new", 1, 1, new(0.0), nil, nil},
		},
		Confusion: [][]float64{{1, 0, 0, 0}, {1, 2, 0, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	out, _ = succeed(t, "eval m.lpc test.csv")
	match(t, out, `error 40.00% \(2 of 5 rows\)`, `7 +3 +1 +66.67% +100.00%`, `7 +1 +2 +0 +0\n`)
}

func TestClassifierFailures(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"), "x.csv", sixAnchors, "same.csv", "a,1\na,2\n")
	succeed(t, "train pets.csv --label-column kind -o m.lpc"+pinned)
	succeed(t, "fit x.csv -o coder.lpc")
	before := snapshot()
	const train = "train pets.csv --label-column kind -o m.lpc "
	for line, want := range map[string]string{
		"train x.csv -o m.lpc":                         "--label-column",
		"train same.csv --label-column first -o m.lpc": "needs two",
		"eval m.lpc x.csv":                             "--label-column",
		"predict coder.lpc x.csv":                      "no classifier.*lpc train",
		train + "--cost 0":                             "--cost is 0",
		train + "--solver smo":                         "solver is \"smo\"",
		train + "--class-weight heavy":                 "--class-weight",
		train + "--class-weight z=2":                   `weight for "z"`,
		train + "--paper --noise 0.5":                  "refinement, which is off",
	} {
		status, out, log := execute(t.Context(), nil, line)
		if match(t, log, want); status == 0 || out != "" {
			t.Errorf("lpc %s: status %d, output %q", line, status, out)
		}
	}
	if !slices.Equal(snapshot(), before) {
		t.Error("the files changed")
	}
}

// A gauge is rows on standard input, which notes the live heap as they are read.
type gauge struct {
	rows  int
	heaps []uint64
}

func (g *gauge) Read(p []byte) (int, error) {
	const row = "10.25,1\n"
	if g.rows == 400000 {
		return 0, io.EOF
	}
	rows := min(len(p)/len(row), 40000-g.rows%40000)
	if g.rows += rows; g.rows%40000 == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.heaps = append(g.heaps, stats.HeapAlloc)
	}
	return copy(p, strings.Repeat(row, rows)), nil
}

func TestStreamsTakeConstantMemory(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"))
	succeed(t, "train pets.csv --label-column kind -o m.lpc"+pinned)
	for _, line := range []string{"predict m.lpc -", "encode m.lpc - -o codes.npz"} {
		g := new(gauge)
		if status := run(t.Context(), strings.Fields(line), &console{in: g, out: io.Discard, log: io.Discard}); status != 0 {
			t.Fatalf("lpc %s: status %d", line, status)
		}
		if first, last := g.heaps[1], g.heaps[9]; last > first+256<<10 {
			t.Errorf("lpc %s: the heap grew from %d to %d bytes", line, first, last)
		}
	}
}

func TestClassWeightMatchesAnySpelling(t *testing.T) {
	enter(t, "d.csv", "u,y\n"+strings.Repeat("0,-1\n0,-1\n0,+1\n1,-1\n", 20), "new.csv", "u\n0\n")
	for weight, want := range map[string]string{"1=9": "+1\n", "-1.0=9": "-1\n", "1=9 --class-weight 1=1": "+1\n"} {
		succeed(t, "train d.csv --label-column y -o m.lpc --class-weight="+weight+linear)
		if out, _ := succeed(t, "predict m.lpc new.csv"); out != want {
			t.Errorf("%s: got %q", weight, out)
		}
	}
	_, _, log := execute(t.Context(), nil, "train d.csv --label-column y -o m.lpc --class-weight 1=2 --class-weight +1=3")
	match(t, log, "twice")
}

func TestUntestedClassesAreReported(t *testing.T) {
	text := "u,y\n9,c\n-9,d\n"
	for i := range 2600 {
		text += fmt.Sprintf("%d.%d1,%c\n", i%2*3, i, 'a'+i%2)
	}
	enter(t, "d.csv", text)
	out, _ := succeed(t, "train d.csv --label-column y --anchors 1 -o m.lpc")
	match(t, out, `held-out error .* of 4 classes untested`, `held-out recall +100.00% of 260 rows of "b"`, `"[cd]" was not tested`)
}
