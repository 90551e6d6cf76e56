// Package fuzz holds the fuzz targets and properties of localcode. It has only
// tests, and nothing imports it.
//
// A plain go test runs each property on a fixed series of random cases, and each
// target on the inputs under testdata, which once showed a fault. To search for
// more, run every target in the repository for a while:
//
//	go run ./fuzz/run -time 3m
//
// See docs/testing.md for what the numerical properties promise.
package fuzz
