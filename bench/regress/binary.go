package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A result is one line of benchmark output.
type result = *benchfmt.Result

// A binary is the compiled ./bench of one revision.
type binary struct {
	label     string
	path, dir string
	options   options
}

// build compiles a revision, or the working tree if that is empty. It writes
// only below scratch.
func build(ctx context.Context, scratch, revision string, o options) (*binary, error) {
	top, err := output(ctx, ".", "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	label, source := "the working tree", strings.TrimSpace(string(top))
	if revision != "" {
		repository := source
		source = filepath.Join(home, "source")
		commit, err := export(ctx, source, repository, revision)
		if err != nil {
			return nil, fmt.Errorf("revision %s: %w", revision, err)
		}
		label = fmt.Sprintf("%s (%.12s)", revision, commit)
	}
	// Windows needs the extension.
	b := &binary{label: label, path: filepath.Join(home, "bench.exe"), dir: filepath.Join(source, "bench"), options: o}
	if _, err := output(ctx, source, "go", "test", "-c", "-vet=off", "-o", b.path, "./bench"); err != nil {
		return nil, fmt.Errorf("building %s: %w", label, err)
	}
	return b, nil
}

// export copies the files of a revision to dst. Unlike a worktree, the copy
// leaves no record in the repository.
func export(ctx context.Context, dst, repository, revision string) (commit string, err error) {
	hash, err := output(ctx, repository, "git", "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", err
	}
	commit = strings.TrimSpace(string(hash))
	archive, err := output(ctx, repository, "git", "archive", "--format=zip", "-0", commit)
	if err != nil {
		return "", err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return "", err
	}
	return commit, os.CopyFS(dst, files)
}

// list returns the names of the benchmarks that match the pattern. Only
// running them reveals the sub-benchmarks.
func (b *binary) list(ctx context.Context) ([]string, error) {
	results, err := b.run(ctx, b.options.pattern, "1x")
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = r.Name.String()
		if b.options.cpu > 1 {
			names[i] = strings.TrimSuffix(names[i], "-"+strconv.Itoa(b.options.cpu))
		}
	}
	return names, err
}

// measure runs one benchmark in a new process.
func (b *binary) measure(ctx context.Context, name string) (result, error) {
	pattern := "^Benchmark" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	results, err := b.run(ctx, pattern, b.options.benchtime.String())
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, fmt.Errorf("%s: %d results for %s, want 1", b.label, len(results), name)
	}
	for _, unit := range []string{timePerOp, allocations} {
		if _, ok := results[0].Value(unit); !ok {
			return nil, fmt.Errorf("%s: %s does not report %s", b.label, name, unit)
		}
	}
	return results[0], nil
}

func (b *binary) run(ctx context.Context, pattern, benchtime string) ([]result, error) {
	text, err := output(ctx, b.dir, b.path, "-test.run=^$", "-test.benchmem",
		"-test.bench="+pattern, "-test.benchtime="+benchtime, "-test.cpu="+strconv.Itoa(b.options.cpu))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.label, err)
	}
	var results []result
	reader := benchfmt.NewReader(bytes.NewReader(text), b.label)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			results = append(results, record.Clone())
		case *benchfmt.SyntaxError:
			return nil, record
		}
	}
	return results, reader.Err()
}

// output runs a program in dir. If it fails, the error holds all that it printed.
func output(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err == nil {
		return stdout, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, bytes.TrimSpace(append(stdout, stderr.Bytes()...)))
}
