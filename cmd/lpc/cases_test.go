package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestOneEmptyRowDoesNotHideTimestamps(t *testing.T) {
	skipIfShort(t)
	for _, spread := range []float64{1e3, 1e6} {
		rng, files := testkit.Rand(1), [2]string{"start,end,label\n0,0,false\n", "start,end,label\n"}
		for i := range 1200 {
			start, length := 1.6e9+spread*rng.Float64(), 60*rng.Float64()
			files[i%2] += fmt.Sprintf("%.3f,%.3f,%v\n", start, start+length, length > 30)
		}
		enter(t, "train.csv", files[0], "test.csv", files[1])
		out, _ := succeed(t, "train train.csv --label-column label -o m.lpc")
		match(t, out, "precision +float64")
		if out, _ = succeed(t, "eval m.lpc test.csv"); figure(t, out, "error") >= 1 {
			t.Errorf("spread %g: %s", spread, out)
		}
	}
}

func TestWildCellIsNamed(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c")+"-3.4028235e38,a,0.5\n")
	out, _ := succeed(t, "train pets.csv --label-column kind -o m.lpc"+pinned)
	match(t, out, "wild values +in feature 0")
	out, _ = succeed(t, "eval m.lpc pets.csv")
	match(t, out, "error 0.00%")
}

func TestEncodeWithALinearModel(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"))
	succeed(t, "train pets.csv --label-column kind --anchors 1 -o m.lpc")
	status, _, log := execute(t.Context(), nil, "encode m.lpc pets.csv -o codes.npy")
	if match(t, log, "linear.*--anchors"); status != failed {
		t.Errorf("status %d", status)
	}
}

func TestBadOutputIsRefusedBeforeTraining(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"), "test.csv", pets("a", "b", "c"), "kept.lpc", "old")
	testkit.NoError(t, os.Chmod("kept.lpc", 0o444))
	testkit.NoError(t, os.Symlink("test.csv", "link.lpc"))
	before := snapshot()
	for output, want := range map[string]string{
		"kept.lpc": "read-only", "test.csv": "not a model", "link.lpc": "not a model", "": "needs a name", "new/": "needs a name", strings.Repeat("x", 260): "cannot write",
	} {
		var log strings.Builder
		status := run(t.Context(), []string{"train", "pets.csv", "--label-column", "kind", "-o", output}, &console{out: io.Discard, log: &log})
		if match(t, log.String(), "^lpc: .*"+want); status != failed { // nothing was read before
			t.Errorf("-o %q: status %d", output, status)
		}
	}
	if !slices.Equal(snapshot(), before) {
		t.Error("the files changed")
	}
}

func TestFlagsMeanWhatTheySay(t *testing.T) {
	enter(t, "pets.csv", pets("a", "b", "c"))
	const fit = "fit pets.csv --label-column kind "
	succeed(t, fit+"--anchors 010 --components 01 --seed 09 -o=x")
	out, _ := succeed(t, "info x")
	match(t, out, "anchors +10\n", "components +1\n")
	succeed(t, fit+"-o x") // a model may replace a model, whatever its name
	for _, flag := range []string{"--anchors 0x10", "--anchors 1_0", "--anchors 1e3", "--seed -1", "--cost 1"} {
		if status, _, log := execute(t.Context(), nil, fit+"-o y "+flag); status != misused {
			t.Errorf("%s: status %d: %s", flag, status, log)
		}
	}
}

func TestLoadBudgetFlag(t *testing.T) {
	var rows strings.Builder
	for i := range 1400 {
		fmt.Fprintln(&rows, i)
	}
	enter(t, "x.csv", "0.5\n"+rows.String())
	succeed(t, "fit x.csv --anchors-file x.csv --nearest 1401 -o m.lpc")
	status, _, log := execute(t.Context(), nil, "info m.lpc")
	if match(t, log, "needs 43 MiB.*--load-budget"); status != failed {
		t.Errorf("status %d", status)
	}
	succeed(t, "info m.lpc --load-budget 43")
}
