package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// sweeps must equal special.Sweeps.
const sweeps = 6

// rotate keeps a window of rows in registers. A wave takes in the row below the window, and each
// rotation leaves its lower result in the place of its upper operand, so the window moves down by itself.
func rotate() {
	untypedFunction("rotate", "func(panel, waves *float64, lenWaves int)")
	p, panel, wave := double, arg("panel"), arg("waves")
	var window [sweeps]laneGroup
	for i := range window {
		window[i] = loadGroup(at(panel, i*group))
	}
	countDown(arg("lenWaves"), 1, func() {
		factor := func(i int) Mem { return at(wave, i*p.size) }
		y := loadGroup(at(panel, sweeps*group))
		for k := range sweeps {
			b := p.loadOne(factor(2*k + 1))
			for h, x := range window[sweeps-1-k] {
				upper := p.loadOne(factor(2 * k)) // anew for each vector, since AVX2 has no register to keep it in
				VFMADD213PD(x, y[h], upper)
				VFMADD213PD(y[h], b, x)
				y[h] = upper
			}
		}
		scale := p.loadOne(factor(2 * sweeps))
		y.combine(p.mul, laneGroup{scale, scale})
		y.store(at(panel, 0))
		advance(group, panel)
		advance((2*sweeps+1)*p.size, wave)
	})
	for i, row := range window {
		row.store(at(panel, i*group))
	}
	finish()
}
