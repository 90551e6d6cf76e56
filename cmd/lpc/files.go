package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/localcode/localcode/cmd/lpc/internal/atomicfile"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model"
)

// modelFile is the argument and flag of every command that loads a model.
type modelFile struct {
	Model      string `arg:"" help:"Model file."`
	LoadBudget *int   `placeholder:"MiB" help:"Memory that the model's coder may take beyond its share by the size of the file (default: 32)."`
}

// load loads the model in the precision of its file, and passes it to the
// function for that precision.
func (file modelFile) load(ctx context.Context, c *console, use32 modelFunc[float32], use64 modelFunc[float64]) error {
	f, err := os.Open(file.Model)
	if err != nil {
		return err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	start, _ := r.Peek(model.HeaderSize) // Load meets any fault in the header again, and reports it
	if bits, _ := model.Precision(start); bits == 64 {
		return use64.load(ctx, c, file, r)
	}
	return use32.load(ctx, c, file, r)
}

// A modelFunc does a command's work with a model.
type modelFunc[T kernel.Float] func(context.Context, *console, *model.Model[T]) error

func (use modelFunc[T]) load(ctx context.Context, c *console, file modelFile, r io.Reader) error {
	var budget []model.LoadBudget
	if file.LoadBudget != nil {
		budget = append(budget, model.LoadBudget(min(*file.LoadBudget, 1<<30))<<20)
	}
	m, err := model.LoadContext[T](ctx, r, budget...)
	if errors.Is(err, model.ErrBudget) {
		err = fmt.Errorf("%w; if you trust the file, give --load-budget", err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Model, err)
	}
	return use(ctx, c, m)
}

func saveModel[T kernel.Float](ctx context.Context, path string, m *model.Model[T]) error {
	return atomicfile.Write(ctx, path, func(f *os.File) error { return m.Save(f) })
}

// checkStdin refuses to read two files from standard input.
func checkStdin(inputs []string) error {
	if i := slices.Index(inputs, "-"); i >= 0 && slices.Contains(inputs[i+1:], "-") {
		return errors.New("two files cannot both come from standard input")
	}
	return nil
}

// checkOutput refuses an output that cannot be written or is one of the inputs.
func checkOutput(path string, inputs []string) error {
	if path == "-" {
		return errors.New("-o must name a file, not standard output")
	}
	if output, err := os.Stat(path); err == nil {
		for _, name := range inputs {
			input, err := os.Stat(name)
			if name == "-" {
				input, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(input, output) {
				return fmt.Errorf("-o %s would overwrite an input", path)
			}
		}
	}
	return atomicfile.Check(path)
}

// checkReplaceable refuses to put a model in the place of a file of another kind,
// such as the test data.
func checkReplaceable(path string) error {
	target, _ := filepath.EvalSymlinks(path) // it fails only if Stat does
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || strings.EqualFold(filepath.Ext(target), ".lpc") {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, _ := bufio.NewReader(f).Peek(model.HeaderSize)
	if _, err := model.Precision(start); errors.Is(err, model.ErrNotModel) {
		return fmt.Errorf("-o %s would overwrite a file that is not a model; remove it, or choose another name", path)
	}
	return nil
}
