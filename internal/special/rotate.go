package special

import "github.com/localcode/localcode/internal/simd"

// Sweeps is the number of rotations in a [Wave]. So many rows fit in the registers of every path.
const Sweeps = 6

// A Wave holds a fast Givens rotation from each of some consecutive sweeps down a matrix. Each sweep
// is one row behind the one before it. With the factors a and b, the rows x and y become x + a·y and y + b·x.
type Wave struct {
	Factors [Sweeps][2]float64
	Scale   float64 // of the row that the last sweep leaves behind
}

// Rotate applies waves to a panel of len(waves)+Sweeps rows, each of them a group. Rotation k of wave t
// takes the rows t+Sweeps−1−k and t+Sweeps−k. Then row t is scaled.
func Rotate(panel []float64, waves []Wave) {
	simd.CheckLanes(panel, len(waves)+Sweeps, 1)
	for t := 0; t < len(waves); t += simd.ChunkGroups {
		rotate(panel[t*simd.Lanes[float64]():], waves[t:min(t+simd.ChunkGroups, len(waves))])
	}
}

func rotateGo(panel []float64, waves []Wave) {
	lanes := simd.Lanes[float64]()
	for t := range waves {
		wave := &waves[t]
		for l := 0; l < lanes; l += 4 {
			row := func(i int) *[4]float64 { return (*[4]float64)(panel[(t+i)*lanes+l:]) }
			y := row(Sweeps)
			y0, y1, y2, y3 := y[0], y[1], y[2], y[3]
			for k := range Sweeps {
				x, a, b := row(Sweeps-1-k), wave.Factors[k][0], wave.Factors[k][1]
				y[0], y0 = y0+b*x[0], x[0]+a*y0
				y[1], y1 = y1+b*x[1], x[1]+a*y1
				y[2], y2 = y2+b*x[2], x[2]+a*y2
				y[3], y3 = y3+b*x[3], x[3]+a*y3
				y = x
			}
			y[0], y[1], y[2], y[3] = wave.Scale*y0, wave.Scale*y1, wave.Scale*y2, wave.Scale*y3
		}
	}
}
