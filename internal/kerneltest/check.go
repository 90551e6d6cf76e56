// Package kerneltest holds what the tests of packages kernel and special share: buffers between
// guard pages ([Arena]), random operands and claims about results ([Trial]), and runs on the
// processor's other paths ([RunLesserPaths]).
package kerneltest

import (
	"math"
	"strings"
	"testing"

	"github.com/localcode/localcode/internal/fp"
)

// Both runs a test in each precision.
func Both(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

// Trimmed reports whether to leave out a slow case. That happens under -short,
// which is for emulators.
func Trimmed(slow bool) bool { return slow && testing.Short() }

// CheckClose fails unless every got[i] is within tol of want[i].
func CheckClose[T, U fp.Float](t *testing.T, what string, got []T, want []U, tol float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i])-float64(w)) <= tol) {
			t.Fatalf("%s: element %d of %d is %v, want %v ± %.2g", what, i, len(want), got[i], w, tol)
		}
	}
}

// ExactDot returns Σ x·y and Σ |x·y| in float64.
func ExactDot[T fp.Float](x, y []T) (sum, magnitude float64) {
	for j := range x {
		p := float64(x[j]) * float64(y[j])
		sum, magnitude = sum+p, magnitude+math.Abs(p)
	}
	return sum, magnitude
}

// CheckMisuse fails unless each call panics in a kernel's check of its arguments.
func CheckMisuse(t *testing.T, calls map[string]func()) {
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "kernel: ") {
					t.Error("no panic from the argument check")
				}
			}()
			call()
		})
	}
}
