package special

import (
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestMisusePanics(t *testing.T) {
	v := func(n int) []float32 { return make([]float32, n) }
	g, ints := simd.Lanes[float32](), func(n int) []int32 { return make([]int32, n) }
	last := func(i int32) []int32 { return append(ints(g-1), i) }
	withCurves := func(n, element int) (k Knots[float32]) {
		for range n {
			k.Add(element, v(1), 0)
		}
		return k
	}
	score := func(blocks, queries, whichBlocks, whichQueries []int32) {
		BlockFormat{Words: 1}.Score(make([]uint64, 4), v(4*BlockSize), blocks, queries, whichBlocks, whichQueries)
	}
	kerneltest.CheckMisuse(t, map[string]func(){
		"Score, query":          func() { score(ints(192), ints(7), ints(1), []int32{1}) },
		"Score, block":          func() { score(ints(191), ints(4), ints(1), ints(1)) },
		"Score, both":           func() { score(ints(192), ints(4), ints(2), ints(2)) },
		"Score, masks":          func() { score(ints(192), ints(4), ints(5), ints(1)) },
		"SqDistBoxes, group":    func() { SqDistBoxes(v(31), v(1), v(64)) },
		"SqDistBoxes, boxes":    func() { SqDistBoxes(v(32), v(1), v(63)) },
		"MaskAtMost":            func() { MaskAtMost(v(80), 0) },
		"Clamp":                 func() { Clamp(v(4), v(4), v(4), v(3)) },
		"MulInt8Rows, block":    func() { MulInt8Rows(v(15), ints(16), ints(2), v(15), 0, 1) },
		"MulInt8Rows, points":   func() { MulInt8Rows(v(16), ints(31), ints(4), v(16), 0, 1) },
		"QuantizePanel, rows":   func() { QuantizePanel(ints(16*g), v(63), 2, 32, v(32), v(g)) },
		"QuantizePanel, panel":  func() { QuantizePanel(ints(16*g), v(33), 1, 33, v(33), v(g)) },
		"MulInt16Rows":          func() { MulInt16Rows(v(2), ints(3), ints(2), v(2), 0, 1) },
		"ExtendRow":             func() { ExtendRow(v(3), v(2), v(2)) },
		"SolveRow, order":       func() { SolveRow(v(17), v(RowWork), v(2), 1, ints(17*g), v(17*g), true, 0, 0, 1) },
		"NearTieLanes":          func() { NearTieLanes(v(2*g-1), v(g), 2) },
		"NearestLanes, index":   func() { NearestLanes(ints(g+1), v(2*g), v(1), 1, 1, 1) },
		"NearestLanes, panels":  func() { NearestLanes(ints(2*g), v(4*g-1), v(2), 2, 1, 2) },
		"NearestLanes, matrix":  func() { NearestLanes(ints(g), v(2*g), v(4), 3, 2, 2) },
		"NearestLanes, no rows": func() { NearestLanes(ints(g), v(g), v(1), 1, 0, 1) },
		"AddAbs":                func() { AddAbs(v(3), v(4)) },
		"Cholesky, padding":     func() { Cholesky(v(255), 16, v(16), 3, 3) },
		"Cholesky, trapezoid":   func() { Cholesky(v(256), 16, v(16), 3, 4) },
		"Cholesky, reciprocal":  func() { Cholesky(v(256), 16, v(15), 3, 3) },
		"PackLower":             func() { PackLower(v(256), 16, v(8), 3, 3, 3) },
		"UnpackLower":           func() { UnpackLower(v(256), 16, v(8), 3, 3, 3) },
		"Eliminate, pivot":      func() { Eliminate(make([]float64, 8), 8, 1, 8, 0, 8, 1) },
		"Eliminate, length":     func() { Eliminate(make([]float64, 8), 8, 1, 7, 0, 0, 1) },
		"Substitute, x":         func() { (&Triangle[float32]{v(4), 2, false, false, v(2)}).Substitute(v(5), 3, 0, 3) },
		"Substitute, a":         func() { (&Triangle[float32]{v(3), 2, false, false, v(2)}).Substitute(v(6), 3, 0, 3) },
		"AddOffsets":            func() { AddOffsets(make([]float64, 8), v(8), make([]float64, 7), 1) },
		"GatherLanes, negative": func() { GatherLanes(v(g), v(g), v(2), 1, last(-1), 1, true) },
		"GatherLanes, index":    func() { GatherLanes(v(g), v(g), v(2), 1, last(1), 1, true) },
		"GatherFirstLane":       func() { GatherFirstLane(v(g), v(g), v(2), 1, append([]int32{1}, ints(g)...), 1, true) },
		"GatherLanes, table":    func() { GatherLanes(v(g), v(g), v(5), 2, ints(g), 1, true) },
		"EliminateLanes, order": func() { EliminateLanes(v(g), v(g), v(g), v(g), 0) },
		"RestoreLanes":          func() { RestoreLanes(v(g), v(g), v(g), v(g), 1, 1, 0) },
		"LeastLanes":            func() { LeastLanes(v(g), v(2*g-1), 2) },
		"NormalizeLanes":        func() { NormalizeLanes(v(g), v(g-1), 1) },
		"ReciprocalLanes":       func() { ReciprocalLanes(v(g), v(g-1), v(g), 1) },
		"DecayLanes":            func() { DecayLanes(v(g), v(g), v(g-1), 1) },
		"Quantize":              func() { Quantize(ints(7), v(1), v(1), 1) },
		"MulInt16Panel, a":      func() { MulInt16Panel(v(2*g), ints(1), ints(g), 1, v(2), v(g), v(g), nil) },
		"MulInt16Panel, q":      func() { MulInt16Panel(v(g), ints(1), ints(g-1), 1, v(1), v(g), v(g), nil) },
		"Knots, element":        func() { withCurves(1, -1) },
		"Knots, too many":       func() { withCurves(MaxCurves+1, 0) },
		"Knots, no knots":       func() { new(Knots[float32]).Add(0, nil, 0) },
		"Knots, element beyond the row": func() {
			k := withCurves(1, 1)
			k.Locate(new([2 * MaxCurves]int32), new([2 * MaxCurves]float32), v(1))
		},
		"AddBetween":    func() { AddBetween(v(16), v(31), []uint32{0}) },
		"SpreadBetween": func() { SpreadBetween(v(30), v(15), []uint32{0}) },
		"Adam":          func() { Adam(v(16), v(16), v(16), v(15), 1, 1, 1, 1) },
	})
}

func TestMisuseInFloat64Panics(t *testing.T) {
	v := func(n int) []float64 { return make([]float64, n) }
	kerneltest.CheckMisuse(t, map[string]func(){
		"Rotate":             func() { Rotate(v((Sweeps+2)*simd.Lanes[float64]()-1), make([]Wave, 2)) },
		"Reflect, matrix":    func() { Reflect(v(15), 8, 2, 1, v(8)) },
		"Reflect, block":     func() { Reflect(v(16), 8, 2, 1, v(7)) },
		"UpdateGemv, matrix": func() { UpdateGemv(v(8), v(127), 16, v(8), v(16), v(8), v(16), v(16)) },
		"UpdateGemv, vector": func() { UpdateGemv(v(8), v(128), 16, v(8), v(16), v(8), v(8), v(16)) },
		"UpdateSymv, block":  func() { UpdateSymv(v(7), v(49), 7, v(7), v(7), v(7)) },
		"UpdateSymv, square": func() { UpdateSymv(v(8), v(128), 16, v(16), v(16), v(16)) },
	})
}
