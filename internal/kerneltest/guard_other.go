//go:build !linux && !darwin

package kerneltest

import (
	"testing"

	"github.com/localcode/localcode/internal/fp"
)

// guarded returns ordinary memory, so only the arena's NaNs guard it.
func guarded[T fp.Float](_ *testing.T, n int) []T { return make([]T, n) }
