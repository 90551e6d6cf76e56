package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// levelVariable tells a child process which level its environment is set to.
const levelVariable = "LPC_PEERS_LEVEL"

// A level is an instruction set that all sides are held to.
type level struct {
	name       string
	vectorBits int    // 0 if there is no loop to measure the peak
	coreType   string // OpenBLAS's fastest at this level
	faiss      string // caps Faiss and any MKL under it; empty lets them choose
}

// supportedLevels returns the processor's levels, widest first.
func supportedLevels() []level {
	var levels []level
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.AVX512VNNI) {
		levels = append(levels, level{name: "avx512", vectorBits: 512, coreType: "SkylakeX"})
	}
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
		return append(levels, level{name: "avx2", vectorBits: 256, coreType: "Haswell", faiss: "AVX2"})
	}
	return []level{{name: "native"}}
}

// findLevels returns the level of that name, or all of them for no name.
func findLevels(name string) ([]level, error) {
	levels := supportedLevels()
	if name == "" {
		return levels, nil
	}
	var names []string
	for _, l := range levels {
		if l.name == name {
			return []level{l}, nil
		}
		names = append(names, l.name)
	}
	return nil, fmt.Errorf("no level %q on this processor, which has %s", name, strings.Join(names, " and "))
}

// environment returns base without any setting that could handicap one side,
// and with those of the level.
func (l level) environment(base []string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(setting string) bool {
		return slices.ContainsFunc([]string{"OPENBLAS_", "MKL_", "FAISS_", "LOCALCODE_KERNEL="}, func(prefix string) bool {
			return strings.HasPrefix(setting, prefix)
		})
	})
	env = append(env, levelVariable+"="+l.name, "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OMP_NUM_THREADS=1")
	if l.vectorBits > 0 {
		env = append(env, "LOCALCODE_KERNEL="+l.name)
	}
	if l.coreType != "" {
		env = append(env, "OPENBLAS_CORETYPE="+l.coreType)
	}
	if l.faiss != "" {
		env = append(env, "FAISS_OPT_LEVEL="+l.faiss, "MKL_ENABLE_INSTRUCTIONS="+l.faiss)
	}
	return env
}

// runLevels runs this program again for each level, because the libraries
// choose their kernels as they load.
func runLevels(w io.Writer, opt options) error {
	levels, err := findLevels(opt.level)
	if err != nil {
		return err
	}
	if opt.coreType != "" && len(levels) > 1 {
		return errors.New("-coretype needs -level")
	}
	if opt.plot != "" && len(levels) > 1 {
		return errors.New("-plot needs -level")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var failures []error
	for _, l := range levels {
		if opt.coreType != "" {
			l.coreType = opt.coreType
		}
		child := exec.Command(self, os.Args[1:]...)
		child.Env, child.Stdout, child.Stderr = l.environment(os.Environ()), w, os.Stderr
		if err := child.Run(); err != nil {
			failures = append(failures, fmt.Errorf("level %s: %w", l.name, err))
		}
	}
	return errors.Join(failures...)
}
