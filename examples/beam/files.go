package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/localcode/localcode/lpc/dataset"
)

func init() {
	register.DoFn3x1[context.Context, fileio.FileMetadata, func(string, []float), error](&readFn{})
	register.Emitter2[string, []float]()
	register.DoFn3x1[context.Context, []byte, func(*string) bool, error](&writeFn{})
	register.Iter1[string]()
}

// A readFn reads a file as lpc does, and emits each row with its ID.
type readFn struct {
	ModelPath, IDColumn string
}

// ProcessElement reads one file. Its header and its quotes keep it from being split among workers.
func (fn *readFn) ProcessElement(ctx context.Context, file fileio.FileMetadata, emit func(string, []float)) error {
	m, err := sharedModel(ctx, fn.ModelPath)
	if err != nil {
		return fmt.Errorf("model %s: %w", fn.ModelPath, err)
	}
	fs, err := filesystem.New(ctx, file.Path)
	if err != nil {
		return err
	}
	defer fs.Close()
	content, err := fs.OpenRead(ctx, file.Path)
	if err != nil {
		return err
	}
	defer content.Close()

	r, err := dataset.Open(ctx, file.Path, dataset.Options{Content: content, Schema: m.Schema(), LabelColumn: fn.IDColumn, LiteralLabels: true})
	if err == nil {
		defer r.Close()
		err = emitRows(r, emit)
	}
	if errors.Is(err, dataset.ErrNoRows) {
		return nil
	}
	return err
}

// emitRows gives a row that has no ID its number in the file.
func emitRows(r *dataset.Reader, emit func(string, []float)) error {
	count := 0
	return dataset.Stream(r, batchRows, func(t *dataset.Table[float]) error {
		for i := range t.Rows.Rows {
			count++
			id := strconv.Itoa(count)
			if t.Labels != nil && t.Labels[i] != "" {
				id = strings.Join(strings.Fields(t.Labels[i]), "_") // a blank would end it
			}
			emit(id, slices.Clone(t.Rows.Row(i)))
		}
		return nil
	})
}

// A writeFn writes lines to one file. Unlike textio.Write, it makes the file even if there are none.
type writeFn struct {
	Path string
}

// ProcessElement runs once, with all the lines as a side input.
func (fn *writeFn) ProcessElement(ctx context.Context, _ []byte, next func(*string) bool) error {
	fs, err := filesystem.New(ctx, fn.Path)
	if err != nil {
		return err
	}
	defer fs.Close()
	file, err := fs.OpenWrite(ctx, fn.Path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // which keeps its first error for Flush
	for line := ""; next(&line); {
		fmt.Fprintln(out, line)
	}
	return errors.Join(out.Flush(), file.Close())
}
