package kernel_test

import (
	"testing"

	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/kernel"
)

// The primitives have their tests in internal/kernel. These check that each
// public function hands its arguments on in the right order.

func TestVectors(t *testing.T) {
	x, y, a := []float64{1, 2}, []float64{3, 5}, []float64{1, 0, 9, 2, 3}
	testkit.Close(t, "sums", []float64{kernel.Dot(x, y), kernel.SqDist(x, y), kernel.SqDist64(x, y)}, []float64{13, 13, 13}, 0)
	got := make([]float64, 4)
	kernel.DotRowsTwice(got[:2], got[2:], x, y, a, 3)
	testkit.Close(t, "DotRowsTwice", got, []float64{1, 8, 3, 21}, 0)
	kernel.DotRows(got[:2], y, a, 3)
	kernel.Rescale(got[2:], y, 1, 10)
	testkit.Close(t, "DotRows, Rescale", got, []float64{3, 21, 20, 40}, 0)
	kernel.Axpy(got[:2], 2, x)
	kernel.AddRows(got[2:], x, a, 3, []int32{1, 0})
	testkit.Close(t, "Axpy, AddRows", got, []float64{5, 25, 24, 43}, 0)
	kernel.Transpose(got, 2, a, 3, 2, 2)
	testkit.Close(t, "Transpose", got, []float64{1, 2, 0, 3}, 0)

	panels := make([]float64, 2*kernel.Lanes[float64]())
	kernel.PackColumns(panels, a, 3, 2, 2)
	kernel.MulPanels(got, 2, x, 2, panels, 1, 2, 2, 2, false)
	kernel.MulMatrix(got[2:], 2, y, 2, a, 3, 1, 2, 2, 1, false)
	testkit.Close(t, "MulPanels, MulMatrix", got, []float64{10, 12, 13, 15}, 0)
}

func TestLanes(t *testing.T) {
	lanes := kernel.Lanes[float64]()
	inLanes := func(values ...float64) []float64 {
		panel := make([]float64, len(values)*lanes)
		kernel.PackPanel(panel, values, 1, len(values), make([]float64, len(values)))
		return panel
	}
	got, index := inLanes(0, 0, 0, 0), make([]int32, lanes)
	kernel.SqDistPanel(got, []float64{1, 1}, inLanes(2, 3))
	kernel.MulPanel(got[lanes:], lanes, []float64{1, 10}, 2, inLanes(2, 3), 1, 2, nil)
	kernel.SmallestLanes(index, got[2*lanes:], inLanes(7, 4, 9), 1, 3)
	kernel.SqDistPicked(got[3*lanes:], []float64{1}, []float64{0, 4}, 1, index, 1)
	testkit.Close(t, "results", []float64{got[0], got[lanes], got[2*lanes], got[3*lanes]}, []float64{5, 32, 4, 9}, 0)

	a, b := inLanes(2, 0, 1, 2), inLanes(4, 5)
	if kernel.ShiftedCholeskyLanes(got, a, inLanes(1), 2)&1 == 0 || kernel.CholeskyLanes(got, a, 2) != 0 {
		t.Error("the wrong lanes failed")
	}
	kernel.SolveLanes(b, got, 2)
	testkit.Close(t, "solution", b, inLanes(1, 2), 1e-15)
}
