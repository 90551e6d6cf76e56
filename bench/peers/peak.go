package main

// #cgo CFLAGS: -O2
// #include "peak.h"
import "C"

// peak returns the side that shows the core's limit. Its unit is one flop.
func peak(vectorBits, bits int) side {
	const steps = 1 << 16
	flops := steps * C.PEAK_CHAINS * 2 * vectorBits / bits
	return side{name: "FMA peak", units: flops, run: clock(cpuClock).repeat(func() error {
		C.peak_loop(C.int(vectorBits), C.int(bits), steps)
		return nil
	})}
}
