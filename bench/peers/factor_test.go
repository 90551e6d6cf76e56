package main

import "testing"

// The order is large enough for our own factorisations, and for their recursion.
func TestFactorizations(t *testing.T) {
	for _, f := range factorizations {
		t.Run(f.name, func(t *testing.T) { agree(t, f.contest(150, 150), 1e-9) })
	}
}
