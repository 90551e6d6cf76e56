package main

// #cgo CFLAGS: -O2
// #include "peak.h"
import "C"

const peakSteps = 1 << 16

// peak returns the side that shows the core's limit. Its unit is one flop.
func peak(vectorBits, bits int) side {
	flops := peakSteps * C.PEAK_CHAINS * 2 * vectorBits / bits
	return side{name: "FMA peak", units: flops, run: clock(cpuClock).repeat(func() error {
		peakLoop(vectorBits, bits, peakSteps)
		return nil
	})}
}

func peakLoop(vectorBits, bits, steps int) { C.peak_loop(C.int(vectorBits), C.int(bits), C.int(steps)) }
