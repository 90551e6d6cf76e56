// Package asm holds the generators of the assembly in kernel and internal/special, and of
// the Go that dispatches to it. It is a module of its own, so that their
// dependencies reach no user of the library.
//
// The generators share a few words. A twin is the portable Go function fooGo that the kernel foo
// equals. A vector is a SIMD register. A group is one element from each lane: two vectors on amd64,
// and four on arm64. To splat is to copy one value to every element of a vector.
//
// After changing a generator or the signature of a portable twin, run
//
//	go generate -C asm
//
// from the root of the repository and commit the result.
package asm

//go:generate go run ./amd64 -isa AVX2 -out ../kernel/avx2_amd64.s -stubs ../kernel/avx2_amd64.go -pkg kernel
//go:generate go run ./amd64 -isa AVX512 -out ../kernel/avx512_amd64.s -stubs ../kernel/avx512_amd64.go -pkg kernel
//go:generate go run ./arm64 ../kernel
//go:generate go run ./dispatch ../kernel

//go:generate go run ./amd64 -isa AVX2 -out ../internal/special/avx2_amd64.s -stubs ../internal/special/avx2_amd64.go -pkg special
//go:generate go run ./amd64 -isa AVX512 -out ../internal/special/avx512_amd64.s -stubs ../internal/special/avx512_amd64.go -pkg special
//go:generate go run ./amd64 -isa VNNI -out ../internal/special/vnni_amd64.s -stubs ../internal/special/vnni_amd64.go -pkg special
//go:generate go run ./arm64 ../internal/special
//go:generate go run ./dispatch ../internal/special
