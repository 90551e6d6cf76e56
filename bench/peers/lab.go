package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/klauspost/cpuid/v2"
	"github.com/viterin/vek/vek32"

	"github.com/localcode/localcode/kernel"
)

// A lab holds what the rows of one level share.
type lab struct {
	level  level
	budget time.Duration // for the rounds of one row
	data   *library

	faiss   []*faiss
	noFaiss error // why there is none

	grid []cell // left by the automatic choice's row

	sweep  sweepOptions
	points []point // left by the sweep
}

func newLab(level level, budget time.Duration, folder string) *lab {
	l := &lab{level: level, budget: budget, data: newLibrary(folder)}
	l.faiss, l.noFaiss = findFaiss()
	return l
}

func (l *lab) close() {
	for _, f := range l.faiss {
		f.close()
	}
}

// describe prints what each side chose, which may be less than the level allows.
func (l *lab) describe(w io.Writer) {
	cpu := cpuid.CPU
	fmt.Fprintf(w, "## Level %s\n\n", l.level.name)
	fmt.Fprintf(w, "- Processor: %s (family %d, model %d), %d of its cores allowed\n", cpu.BrandName, cpu.Family, cpu.Model, runtime.NumCPU())
	fmt.Fprintf(w, "- Ours: %s kernels, %s\n", kernel.Active(), runtime.Version())
	fmt.Fprintf(w, "- %s\n", openBLASConfig())
	if blasfeo, err := openBLASFEO(); err != nil {
		fmt.Fprintf(w, "- %v\n", err)
	} else {
		fmt.Fprintf(w, "- %s\n", blasfeo)
	}
	for _, f := range l.faiss {
		fmt.Fprintf(w, "- Faiss %s: %s\n", f.version, f.build)
	}
	if l.noFaiss != nil {
		fmt.Fprintf(w, "- %v\n", l.noFaiss)
	}
	fmt.Fprintf(w, "- gonum %s; vek %s, accelerated: %t\n\n",
		moduleVersion("gonum.org/v1/gonum"), moduleVersion("github.com/viterin/vek"), vek32.Info().Acceleration)
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return "of unknown version"
}
