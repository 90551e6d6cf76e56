package main

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestPoolingBeatsPixels(t *testing.T) {
	out := testkit.Output(t, testkit.Program(t, testkit.DigitsFile()), 0)
	m := regexp.MustCompile(`error on 64 pixels: (.*)%\nerror on 1024 pooled codes: (.*)%`).FindStringSubmatch(out)
	if m == nil {
		t.Fatalf("it says %q", out)
	}
	pixels, pooled := testkit.Must(strconv.ParseFloat(m[1], 64)), testkit.Must(strconv.ParseFloat(m[2], 64))
	if pooled >= pixels || pooled > 2.5 || pixels > 6 {
		t.Errorf("it says %q", out)
	}
}

func TestCellsAreQuarters(t *testing.T) {
	p := testkit.Must(newPooler(t.Context(), testkit.Normal[float32](testkit.Rand(1), 50, 25), 2))
	want := [][]int{{0, 1, 5, 6}, {2, 3, 7, 8}, {10, 11, 15, 16}, {12, 13, 17, 18}}
	if !slices.EqualFunc(p.cells, want, slices.Equal) {
		t.Errorf("got the cells %v, want %v", p.cells, want)
	}
}

func TestBadInput(t *testing.T) {
	digits := testkit.DigitsFile()
	t.Chdir(t.TempDir())
	testkit.NoError(t, os.WriteFile("rows.csv", []byte("1,2,3\n4,5,6\n7,8,9\n"), 0o600))
	testkit.NoError(t, os.WriteFile("labels.txt", []byte("a\nb\na\n"), 0o600))
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{nil, 2, "usage"},
		{[]string{"absent.csv"}, 1, "absent.csv"},
		{[]string{"-labels", "labels.txt", "rows.csv"}, 1, "3 pixels do not make a square"},
		{[]string{"-patch", "8", digits}, 1, "from 1 to 7"},
		{[]string{"-images", "1", digits}, 1, "too few images"},
	} {
		if out := testkit.Output(t, testkit.Program(t, c.args...), c.status); !strings.Contains(out, c.want) {
			t.Errorf("%v: it says %q, want %q", c.args, out, c.want)
		}
	}
}
