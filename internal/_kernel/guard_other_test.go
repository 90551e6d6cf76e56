//go:build !linux && !darwin

package kernel

import "testing"

// guarded returns ordinary memory, so only the arena's NaNs guard it.
func guarded[T Float](_ *testing.T, n int) []T { return make([]T, n) }
