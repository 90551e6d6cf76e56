// Package asm holds the generators of the assembly in internal/kernel, and of
// the Go that dispatches to it. It is a module of its own, so that their
// dependencies reach no user of the library.
//
// After changing a generator or the signature of a portable twin, run
//
//	go generate -C asm
//
// from the root of the repository and commit the result.
package asm

//go:generate go run ./amd64 -isa AVX2 -out ../internal/kernel/avx2_amd64.s -stubs ../internal/kernel/avx2_amd64.go -pkg kernel
//go:generate go run ./amd64 -isa AVX512 -out ../internal/kernel/avx512_amd64.s -stubs ../internal/kernel/avx512_amd64.go -pkg kernel
//go:generate go run ./amd64 -isa VNNI -out ../internal/kernel/vnni_amd64.s -stubs ../internal/kernel/vnni_amd64.go -pkg kernel
//go:generate go run ./arm64 ../internal/kernel
//go:generate go run ./dispatch ../internal/kernel
