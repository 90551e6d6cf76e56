// Package simd holds what all the kernels share: the choice of an instruction set, the
// layout of lanes, the checks of arguments and the error bounds.
//
// Package kernel explains lanes. A group is one element from each lane, which lie side by side.
package simd

// A Level is an instruction set. On one architecture, each can run the kernels of those before it.
type Level uint8

// The levels.
const (
	Portable Level = iota
	NEON
	AVX2
	AVX512
	VNNI // AVX-512 with faster products of 16-bit integers
)
