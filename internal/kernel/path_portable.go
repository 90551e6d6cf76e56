//go:build !(amd64 || arm64) || purego

package kernel

const active = levelPortable
