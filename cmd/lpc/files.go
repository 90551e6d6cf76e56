package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/localcode/localcode/internal/atomicfile"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/model"
)

// withModel loads a model in the precision of its file, and passes it to the
// function for that precision.
func withModel(ctx context.Context, c *console, path string, single modelFunc[float32], double modelFunc[float64]) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	start, err := r.Peek(model.HeaderSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// Load reports a bad header.
	if bits, _ := model.Precision(start); bits == 64 {
		return double.load(ctx, c, path, r)
	}
	return single.load(ctx, c, path, r)
}

type modelFunc[T kernel.Float] func(context.Context, *console, *model.Model[T]) error

func (use modelFunc[T]) load(ctx context.Context, c *console, path string, r io.Reader) error {
	m, err := model.LoadContext[T](ctx, r)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return use(ctx, c, m)
}

func saveModel[T kernel.Float](ctx context.Context, path string, m *model.Model[T]) error {
	return atomicfile.Write(ctx, path, func(f *os.File) error { return m.Save(f) })
}

// checkOutput refuses an output that cannot be written or is one of the inputs.
func checkOutput(path string, inputs ...string) error {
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
