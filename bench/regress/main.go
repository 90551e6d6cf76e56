// Regress compares the benchmarks of two git revisions.
//
//	go run ./bench/regress [flags] OLD [NEW]
//
// NEW defaults to the working tree. The exit status is 1 if a benchmark became
// slower, allocates more, or exists on one side only, and 2 if the comparison
// could not be made. The method is described in docs/testing.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type options struct {
	old, new       string // revisions; an empty one is the working tree
	pattern        string
	benchtime      time.Duration
	cpu            int
	rounds         int
	threshold      float64 // in percent
	allowUnmatched bool
	out            string
}

var errRegressed = errors.New("the comparison failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if err == nil {
		err = run(ctx, o, os.Stdout, os.Stderr)
	}
	stop()
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "regress:", err)
	if errors.Is(err, errRegressed) {
		os.Exit(1)
	}
	os.Exit(2)
}

func parseOptions(args []string, help io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("regress", flag.ContinueOnError)
	flags.SetOutput(help)
	flags.Usage = func() {
		fmt.Fprintln(help, "usage: go run ./bench/regress [flags] OLD [NEW]\n\nNEW defaults to the working tree.")
		flags.PrintDefaults()
	}
	flags.StringVar(&o.pattern, "bench", "^BenchmarkEncode$//float32|^BenchmarkSolve$", "the benchmarks to run, as a `pattern` of go test")
	flags.DurationVar(&o.benchtime, "benchtime", 50*time.Millisecond, "the length of one measurement")
	flags.IntVar(&o.cpu, "cpu", 1, "GOMAXPROCS of the benchmarks")
	flags.IntVar(&o.rounds, "rounds", 60, "the most rounds that an undecided benchmark gets")
	flags.Float64Var(&o.threshold, "threshold", 10, "the slowdown to tolerate, in `percent`")
	flags.BoolVar(&o.allowUnmatched, "allow-unmatched", false, "do not fail for a benchmark that one side lacks")
	flags.StringVar(&o.out, "o", "", "the `folder` for old.txt and new.txt (default: a new temporary one)")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.old, o.new = flags.Arg(0), flags.Arg(1)
	switch {
	case o.old == "" || flags.NArg() > 2:
		return o, errors.New("want OLD [NEW], after any flags; see -h")
	case o.benchtime <= 0 || o.cpu <= 0 || o.rounds <= 0:
		return o, errors.New("-benchtime, -cpu and -rounds must be positive")
	case !(o.threshold >= 0):
		return o, errors.New("-threshold must not be negative")
	}
	return o, nil
}

// run makes the comparison in the repository that holds the current directory.
func run(ctx context.Context, o options, stdout, progress io.Writer) error {
	scratch, err := os.MkdirTemp("", "regress-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	var sides [2]*binary
	var names [2][]string
	for side, revision := range [2]string{o.old, o.new} {
		if sides[side], err = build(ctx, scratch, revision, o); err != nil {
			return err
		}
		if names[side], err = sides[side].list(ctx); err != nil {
			return err
		}
		fmt.Fprintf(stdout, "%s: %s\n", sideNames[side], sides[side].label)
	}
	benchmarks, shared := match(names)
	if shared == 0 {
		return fmt.Errorf("no benchmark on both sides matches %q (old has %d, new has %d)", o.pattern, len(names[before]), len(names[after]))
	}
	r, err := newRule(o.threshold/100, shared, o.rounds)
	if err != nil {
		return err
	}
	if o.out, err = resultFolder(o.out); err != nil {
		return err
	}

	err = alternate(benchmarks, r, progress, func(side int, name string) (result, error) {
		return sides[side].measure(ctx, name)
	})
	// What was measured before an interruption is still worth keeping.
	if err := errors.Join(err, save(stdout, o.out, benchmarks)); err != nil {
		return err
	}
	if err := report(stdout, benchmarks, r); err != nil {
		return err
	}
	return conclude(stdout, benchmarks, o.allowUnmatched)
}
