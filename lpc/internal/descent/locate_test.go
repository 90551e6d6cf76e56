package descent

import (
	"math"
	"testing"
)

func TestLocate(t *testing.T) {
	knots := []float64{-1, 0, 2, 6, 7}
	for _, c := range [][3]float64{{-9, 0, 0}, {-0.5, 0, 0.5}, {math.Copysign(0, -1), 1, 0}, {3, 2, 0.25}, {6, 3, 0}, {7, 4, 0}, {1e300, 4, 0}} {
		if k, beyond := locate(knots, c[0]); float64(k) != c[1] || beyond != c[2] {
			t.Errorf("locate(%v) = %d, %v, want %v", c[0], k, beyond, c[1:])
		}
	}
}
