package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"
)

// resultFolder makes the named folder, or a temporary one if the name is empty.
func resultFolder(name string) (string, error) {
	if name == "" {
		return os.MkdirTemp("", "regress-")
	}
	return name, os.MkdirAll(name, 0o777)
}

// save writes the results of each side for benchstat.
func save(w io.Writer, folder string, benchmarks []*benchmark) error {
	var paths [2]string
	for side, name := range sideNames {
		var text bytes.Buffer
		writer := benchfmt.NewWriter(&text)
		for _, b := range benchmarks {
			for _, r := range b.results[side] {
				if err := writer.Write(r); err != nil {
					return err
				}
			}
		}
		paths[side] = filepath.Join(folder, name+".txt")
		if err := os.WriteFile(paths[side], text.Bytes(), 0o666); err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "saved for: benchstat %s %s\n", paths[before], paths[after])
	return nil
}

// report prints a line for each benchmark. The p-value is benchstat's, which
// ignores the pairing.
func report(w io.Writer, benchmarks []*benchmark, r rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nbenchmark\told\tnew\tpaired change [%.0f%%]\tunpaired\tallocs/op\tverdict\n", 100*passConfidence)
	for _, b := range benchmarks {
		if len(b.results[before]) == 0 {
			fmt.Fprintf(table, "%s\t\t\t\t\t\t%s\n", b.name, b.verdict)
			continue
		}
		unit := b.timeUnit()
		times, allocs := b.series(unit), b.series(allocations)
		center := func(values []float64) float64 { return median(sample(values), passConfidence).Center }
		time := func(side int) string {
			return benchunit.Scale(center(times[side]), benchunit.Decimal) + strings.Replace(unit, "sec", "s", 1)
		}
		change := median(times.paired(ratio), passConfidence)
		fmt.Fprintf(table, "%s\t%s\t%s\t%+.1f%% [%+.1f, %+.1f]\t%v\t%g → %g\t%s\n", b.name, time(before), time(after),
			100*(change.Center-1), 100*(change.Lo-1), 100*(change.Hi-1),
			benchmath.AssumeNothing.Compare(sample(times[before]), sample(times[after])),
			center(allocs[before]), center(allocs[after]), b.verdict)
	}
	fmt.Fprintf(table, "\nThe threshold is %.3g%%.\n", 100*r.threshold)
	return table.Flush()
}

// conclude returns an error that wraps errRegressed unless the run passes.
func conclude(w io.Writer, benchmarks []*benchmark, allowUnmatched bool) error {
	count := map[verdict]int{}
	for _, b := range benchmarks {
		count[b.verdict]++
	}
	if n := count[undecided]; n > 0 {
		fmt.Fprintf(w, "%d undecided: too noisy or too near the threshold. Raise -rounds or -benchtime.\n", n)
	}
	var faults []string
	if n := count[slower]; n > 0 {
		faults = append(faults, fmt.Sprintf("%d slower", n))
	}
	if n := count[allocates]; n > 0 {
		faults = append(faults, fmt.Sprintf("%d with more allocations", n))
	}
	if n := count[onlyOld] + count[onlyNew]; n > 0 && !allowUnmatched {
		faults = append(faults, fmt.Sprintf("%d on one side only (see -allow-unmatched)", n))
	}
	if len(faults) > 0 {
		return fmt.Errorf("%w: %s", errRegressed, strings.Join(faults, ", "))
	}
	fmt.Fprintln(w, "No regression found.")
	return nil
}
