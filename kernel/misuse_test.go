package kernel

import (
	"math"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
)

func TestMisusePanics(t *testing.T) {
	v := func(n int) []float32 { return make([]float32, n) }
	g, ints := Lanes[float32](), func(n int) []int32 { return make([]int32, n) }
	last := func(i int32) []int32 { return append(ints(g-1), i) }
	kerneltest.CheckMisuse(t, map[string]func(){
		"Dot":                       func() { Dot(v(3), v(4)) },
		"SqDist":                    func() { SqDist(v(4), v(3)) },
		"SqDist64":                  func() { SqDist64(v(3), v(4)) },
		"Axpy":                      func() { Axpy(v(3), 1, v(4)) },
		"Rescale":                   func() { Rescale(v(3), v(4), 0, 1) },
		"AddRows, index":            func() { AddRows(v(2), v(g), v(4), 2, last(-1)) },
		"AddRows, a":                func() { AddRows(v(2), v(1), v(3), 2, []int32{1}) },
		"DotRows":                   func() { DotRows(v(2), v(4), v(7), 4) },
		"SqDistRows, stride":        func() { SqDistRows(v(2), v(4), v(8), 3) },
		"SqDistRows, overflow":      func() { SqDistRows(v(5), v(4), v(8), math.MaxInt/2+1) },
		"PackPanel, rows":           func() { PackPanel(v(g), v(g+1), g+1, 1, v(1)) },
		"PackPanel, no rows":        func() { PackPanel(v(g), v(g), 0, 1, v(1)) },
		"PackPanel, panel":          func() { PackPanel(v(2*g-1), v(2*g), g, 2, v(2)) },
		"Transpose, dst":            func() { Transpose(v(5), 2, v(6), 3, 2, 3) },
		"Transpose, a":              func() { Transpose(v(6), 2, v(5), 3, 2, 3) },
		"SqDistPanel":               func() { SqDistPanel(v(g-1), v(1), v(g)) },
		"MulPanel, c":               func() { MulPanel(v(2*g-1), g, v(2), 1, v(g), 2, 1, nil) },
		"MulPanel, a":               func() { MulPanel(v(2*g), g, v(1), 1, v(g), 2, 1, nil) },
		"MulPanel, panel":           func() { MulPanel(v(2*g), g, v(2), 1, v(g-1), 2, 1, nil) },
		"PackColumns, panels":       func() { PackColumns(v(2*g-1), v(g+1), g+1, 1, g+1) },
		"PackColumns, b":            func() { PackColumns(v(2*g), v(3), 2, 2, 2) },
		"MulPanels, c":              func() { MulPanels(v(3), 2, v(2), 1, v(g), 2, 2, 1, 1, false) },
		"MulPanels, a":              func() { MulPanels(v(4), 2, v(1), 1, v(g), 2, 2, 1, 1, false) },
		"MulPanels, panels":         func() { MulPanels(v(g+1), g+1, v(1), 1, v(2*g-1), 1, g+1, 1, 1, false) },
		"MulMatrix":                 func() { MulMatrix(v(2), 2, v(2), 2, v(3), 2, 1, 2, 2, 1, false) },
		"SmallestLanes, k":          func() { SmallestLanes(ints(2*g), v(2*g), v(g), 2, 1) },
		"SmallestLanes, n":          func() { SmallestLanes(ints(g), v(g), v(g*1025), 1, 1025) },
		"SmallestLanes, index":      func() { SmallestLanes(ints(g-1), v(g), v(g), 1, 1) },
		"SqDistPickedLanes, beyond": func() { SqDistPickedLanes(v(g), v(1), 1, 1, v(2), 1, 1, 1, append(ints(g-1), 1), 1) },
		"SqDistPickedLanes, below":  func() { SqDistPickedLanes(v(g), v(1), 1, 1, v(2), 1, 1, 1, append(ints(g-1), -1), 1) },
		"MulAndSelect":              func() { MulAndSelect(ints(g), v(g), v(8*g), v(15), 2, v(2*g), 1, 8, 2, nil) },
		"Smallest":                  func() { Smallest(ints(1), v(1), v(33), 1) },
		"Smallest, room":            func() { Smallest(ints(1), v(1), v(32), 2) },
		"MulRow":                    func() { MulRow(v(32), v(2), v(63), 32) },
		"CholeskyLanes":             func() { CholeskyLanes(v(4*g-1), v(4*g), 2) },
		"CholeskyLanes, order":      func() { CholeskyLanes(v(g*129*129), v(g*129*129), 129) },
		"SolveLanes":                func() { SolveLanes(v(2*g-1), v(4*g), 2) },
		"SolveManyLanes":            func() { SolveManyLanes(v(6*g-1), v(4*g), 2, 3) },
		"SolveManyLanes, count":     func() { SolveManyLanes(v(2*g), v(4*g), 2, -1) },
		"SqDistPicked, negative":    func() { SqDistPicked(v(1), v(2), v(4), 2, []int32{-1}, 1) },
		"SqDistPicked, a":           func() { SqDistPicked(v(1), v(2), v(3), 2, []int32{1}, 1) },
		"SqDistPicked, dst":         func() { SqDistPicked(v(g), v(2), v(4), 2, ints(2*g), 2) },
		"SpreadRows":                func() { SpreadRows(v(3), 2, []int32{1}, v(1), v(2)) },
		"DotPicked":                 func() { DotPicked(v(2), v(2), v(4), 2, ints(1)) },
	})
}
