package main

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

// numbered returns classes of the given sizes, whose rows hold their own numbers.
func numbered(sizes ...int) (ex examples) {
	for class, size := range sizes {
		ex.Labels = append(ex.Labels, slices.Repeat([]int{class}, size)...)
	}
	ex.Rows = blas.NewMatrix[float32](len(ex.Labels), 1)
	for i := range ex.Rows.Data {
		ex.Rows.Data[i] = float32(i)
	}
	return ex
}

func classSizes(ex examples) []int {
	sizes := make([]int, countClasses(ex))
	for _, class := range ex.Labels {
		sizes[class]++
	}
	return sizes
}

// checkPartition fails unless the parts hold each example once, with its label.
func checkPartition(t *testing.T, whole examples, parts ...examples) {
	t.Helper()
	var rows []float32
	for _, part := range parts {
		rows = append(rows, part.Rows.Data...)
		for i, row := range part.Rows.Data {
			if part.Labels[i] != whole.Labels[int(row)] {
				t.Errorf("row %v has changed class", row)
			}
		}
	}
	slices.Sort(rows)
	if diff := cmp.Diff(whole.Rows.Data, rows); diff != "" {
		t.Error(diff)
	}
}

func TestSplitByClass(t *testing.T) {
	all := numbered(40, 10, 4, 1)
	for s, want := range map[share][]int{0.9: {36, 9, 3, 1}, 0.01: {1, 1, 1, 1}, 7: {7, 7, 3, 1}} {
		train, test := splitByClass(all, s, 1)
		if got := classSizes(train); !slices.Equal(got, want) {
			t.Errorf("%v: trains on %v, want %v", s, got, want)
		}
		checkPartition(t, all, train, test)
		if other, _ := splitByClass(all, s, 2); slices.Equal(other.Rows.Data, train.Rows.Data) {
			t.Errorf("%v: two seeds give one split", s)
		}
	}
}

func TestFoldsHoldOutEachRowOnce(t *testing.T) {
	all := numbered(9, 6, 3)
	var parts []examples
	for part := range 3 {
		train, heldOut := fold(all, part, 3, 1)
		checkPartition(t, all, train, heldOut)
		if got := classSizes(heldOut); !slices.Equal(got, []int{3, 2, 1}) {
			t.Errorf("part %d has classes of %v", part, got)
		}
		parts = append(parts, heldOut)
	}
	checkPartition(t, all, parts...)
}

func TestTuningNeverSeesTestRows(t *testing.T) {
	s := testkit.Must(randomSplits("numbers", numbered(30, 30), 0.5, protocol{trials: 3, folds: 2, tuningRows: 20}))
	for _, run := range s.runs {
		for _, fold := range run.tuner.folds {
			for _, row := range join(fold.train, fold.test).Rows.Data {
				if slices.Contains(run.test.Rows.Data, row) {
					t.Errorf("seed %d tunes on test row %v", run.seed, row)
				}
			}
		}
	}
}
