// Run fuzzes every native target in the module for a given time each.
//
//	go run ./fuzz/run -time 3m
//	go run ./fuzz/run -time 30s -targets 'Codes|Solve' -kernel avx2
//
// It goes on after a finding. At the end it lists the failing inputs, and exits
// with status 1 if there are any. Keep them: go test replays them.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

// A campaign is the settings of one run.
type campaign struct {
	root    string // of the module
	pattern string
	each    time.Duration
	workers int
	kernel  string
	list    bool
}

func main() {
	var c campaign
	flag.DurationVar(&c.each, "time", 10*time.Second, "how long to fuzz each target")
	flag.StringVar(&c.pattern, "targets", "", "fuzz only the targets that match this `regexp`")
	flag.IntVar(&c.workers, "workers", runtime.GOMAXPROCS(0), "fuzzing processes")
	flag.StringVar(&c.kernel, "kernel", os.Getenv("LOCALCODE_KERNEL"), "the fastest kernel `path` to allow: avx2 or portable")
	flag.BoolVar(&c.list, "list", false, "only list the targets")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := c.run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (c campaign) run(ctx context.Context, out io.Writer) error {
	switch {
	case c.each <= 0 || c.workers < 1:
		return errors.New("-time and -workers must be positive")
	case c.kernel != "" && c.kernel != "avx2" && c.kernel != "portable":
		return fmt.Errorf("-kernel is %q, but must be avx2 or portable", c.kernel)
	}
	targets, err := c.discover(ctx)
	if err != nil {
		return err
	}
	var findings []error
	for _, t := range targets {
		if fmt.Fprintf(out, "== %s in %s\n", t.name, t.dir); !c.list {
			findings = append(findings, c.fuzz(ctx, t, out))
		}
		if ctx.Err() != nil {
			return errors.Join(append(findings, errors.New("interrupted"))...)
		}
	}
	return errors.Join(findings...)
}

// failingInput matches how go test names a new input that fails, and a kept one.
var failingInput = regexp.MustCompile(`(?:Failing input written to testdata.fuzz.|seed corpus entry: )\w+[/\\](\S+)`)

// timeUp matches a failure whose only message is the end of -fuzztime. Go reports
// that when it sees the deadline just before its workers' context does.
var timeUp = regexp.MustCompile(`(?m)^--- FAIL: \w+ \(\S+\)\n +context deadline exceeded\nFAIL$`)

// fuzz runs one target. Its error gives the failing input's path, if there is one.
func (c campaign) fuzz(ctx context.Context, t target, out io.Writer) error {
	var log bytes.Buffer
	cmd := c.goTool(ctx, "test", "-run=^$", "-fuzz=^"+t.name+"$", "-fuzztime="+c.each.String(),
		"-fuzzminimizetime=0s", // or shrinking each new input takes most of the time
		"-parallel="+strconv.Itoa(c.workers), t.dir)
	cmd.Stdout = io.MultiWriter(out, &log)
	cmd.Stderr = cmd.Stdout
	err := cmd.Run()
	if err == nil || ctx.Err() != nil || timeUp.Match(log.Bytes()) {
		return nil
	}
	if match := failingInput.FindSubmatch(log.Bytes()); match != nil {
		return fmt.Errorf("%s fails on %s", t.name, filepath.Join(t.dir, "testdata", "fuzz", t.name, string(match[1])))
	}
	return fmt.Errorf("%s fails: %w", t.name, err)
}

func (c campaign) goTool(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = c.root, append(os.Environ(), "LOCALCODE_KERNEL="+c.kernel)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it stops its workers
	return cmd
}
