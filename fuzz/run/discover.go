package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A target is a native fuzz target, and the folder of its package.
type target struct{ name, dir string }

// discover returns the module's targets that match the pattern.
func (c campaign) discover(ctx context.Context) ([]target, error) {
	pattern, err := regexp.Compile(c.pattern)
	if err != nil {
		return nil, fmt.Errorf("-targets: %w", err)
	}
	module, err := c.lines(ctx, "list", "-m")
	if err != nil {
		return nil, err
	}
	dirs, err := c.lines(ctx, "list", "-f={{.Dir}}", module[0]+"/...")
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, dir := range dirs {
		if !mentionsTarget(dir) {
			continue
		}
		names, err := c.lines(ctx, "test", "-list=^Fuzz", dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasPrefix(name, "Fuzz") && pattern.MatchString(name) {
				targets = append(targets, target{name, dir})
			}
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("no fuzz target matches %q", c.pattern)
	}
	return targets, nil
}

// mentionsTarget saves linking the tests of a package that has no target.
func mentionsTarget(dir string) bool {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), "_test.go") {
			if source, err := os.ReadFile(filepath.Join(dir, file.Name())); err != nil || bytes.Contains(source, []byte("func Fuzz")) {
				return true
			}
		}
	}
	return false
}

// lines returns what the go command prints.
func (c campaign) lines(ctx context.Context, args ...string) ([]string, error) {
	var stderr bytes.Buffer
	cmd := c.goTool(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n"), nil
}
