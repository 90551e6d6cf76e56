package main

// sweeps must equal special.Sweeps.
const sweeps = 6

// rotate keeps a window of rows in registers. A wave takes in the row below the window, and each
// rotation leaves its lower result in the place of its upper operand, so the window moves down by itself.
func rotate() {
	p := double
	p.functionNamed("rotateNEON", "rotate", "(panel, waves *T, lenWaves int)", "", func() {
		panel, wave := arg("panel"), arg("waves")
		var window [sweeps][]vector
		for i := range window {
			window[i] = load(panel, i*group, group)
		}
		countDown(arg("lenWaves"), 1, func() {
			y := load(panel, sweeps*group, group)
			for k := range sweeps {
				scope(func() {
					factors, lower := loadVector(wave, k*vectorBytes), newVector()
					for h, x := range window[sweeps-1-k] {
						move(lower, y[h])
						p.addMultiple(lower, x, factors, 1)
						p.addMultiple(x, y[h], factors, 0)
						move(y[h], x)
						move(x, lower)
					}
				})
			}
			advance(sweeps*vectorBytes, wave)
			eachWith(p.mul, y, y, p.nextSplat(wave))
			store(panel, 0, group, y...)
			advance(group, panel)
		})
		for i, row := range window {
			store(panel, i*group, group, row...)
		}
	})
}
