package main

import "github.com/localcode/localcode/kernel"

// A fault is a change to one file, and the test that must notice it.
type fault struct {
	name       string
	file       string
	find, with string      // a regular expression that matches once, and its replacement
	path       kernel.Path // that runs the changed code
	pkg, test  string
	symptom    string // a regular expression for the failure
}

var faults = []fault{
	{
		name: "the AVX2 distance drops the last element of its tail",
		file: "kernel/avx2_amd64.s", path: kernel.AVX2,
		find: `(?s)(TEXT ·sqDistF32AVX2\(.*?TESTQ.*?)TESTQ +(\w+), \w+\s+JZ `, with: "${1}DECQ $2\n\tJLE ",
		pkg: "./kernel", test: "TestKernels", symptom: `SqDist on the active path: element 0 is`,
	},
	{
		name: "the portable distance drops the first element of its tail",
		file: "kernel/vector.go", path: kernel.Portable,
		find: `for j, v := range x \{\s+d := v - y\[j\]`, with: "for j := 1; j < len(x); j++ { d := x[j] - y[j]",
		pkg: "./fuzz", test: "TestNeighbors", symptom: `wrong (neighbours|distances)`,
	},
	{
		// The error bound notices, and searches take the slow path. So the
		// neighbours stay right, and only their slack gives this away.
		name: "the product of distances is not centred",
		file: "internal/dense/expand.go", path: kernel.Portable,
		find: `TrimmedMean\(points\)`, with: "make([]T, points.Cols)",
		pkg: "./fuzz", test: "TestNeighbors", symptom: `a slack of \S+, where centring gives at most`,
	},
	{
		name: "full LPC is not centred",
		file: "lpc/internal/engine/full.go", path: kernel.Portable,
		find: `dense\.TrimmedMean\(o\.Anchors\)`, with: "make([]T, len(dense.TrimmedMean(o.Anchors)))",
		pkg: "./fuzz", test: "TestCodes", symptom: `(lpc|llc): wrong weights`,
	},
}
