// Package asm holds the generators of the assembly in package kernel. It is a
// module of its own, so that their dependencies reach no user of the library.
//
// After changing a generator, run
//
//	go generate -C asm
//
// from the root of the repository and commit the result.
package asm

//go:generate go run ./avx2 -out ../kernel/avx2_amd64.s -stubs ../kernel/avx2_amd64.go -pkg kernel
