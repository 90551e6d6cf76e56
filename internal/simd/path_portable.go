//go:build !(amd64 || arm64) || purego

package simd

// Active is the level that this process runs.
const Active = Portable
