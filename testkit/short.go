package testkit

import (
	"slices"
	"testing"
)

// This file trims tests under -short, which is for emulators: they are tens of
// times slower than the processor.

// Size returns full, or short under -short.
func Size[V any](full, short V) V {
	if testing.Short() {
		return short
	}
	return full
}

// Thin returns the cases, or every step-th of them under -short.
func Thin[E any](step int, cases []E) (kept []E) {
	for run := range slices.Chunk(cases, Size(1, step)) {
		kept = append(kept, run[0])
	}
	return kept
}

// SlowShapes returns the [Shapes] for a slow test: all, or under -short one for
// each kind of trouble.
func SlowShapes() []Shape {
	return slices.DeleteFunc(slices.Clone(Shapes), func(s Shape) bool {
		return testing.Short() && !slices.Contains([]string{"normal", "tenths", "far clusters", "huge", "tiny"}, s.Name)
	})
}
