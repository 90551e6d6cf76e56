package codefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/localcode/localcode/kernel"
)

const bufferSize = 64 << 10

// entry is a weight that is not zero, and its anchor.
type entry[T kernel.Float] struct {
	anchor int32
	weight T
}

// encoder writes one format.
type encoder[T kernel.Float] interface {
	// write adds a row, whose entries are in ascending order of anchor.
	write(row []entry[T], label string) error
	finish(rows int64) error
}

// Writer writes codes row by row. After an error, its methods keep returning it.
type Writer[T kernel.Float] struct {
	path    string
	anchors int
	enc     encoder[T]
	row     []entry[T]
	rows    int64
	err     error
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Check returns an error if the extension of path names no format.
func Check(path string) error {
	switch extension(path) {
	case ".npy", ".npz", ".svm":
		return nil
	}
	return fmt.Errorf("%s: the name must end in .npy (dense), .npz (SciPy sparse) or .svm (LIBSVM)", path)
}

// NewWriter returns a writer of codes over the given number of anchors to dst,
// which must be empty. The path that dst will have gives the format, the name
// in errors, and the directory for the scratch files of an npz.
func NewWriter[T kernel.Float](dst io.WriteSeeker, path string, anchors int) (*Writer[T], error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	w := &Writer[T]{path: path, anchors: anchors}
	var err error
	switch extension(path) {
	case ".npy":
		w.enc = newDense[T](dst, anchors)
	case ".npz":
		w.enc, err = newCSR[T](dst, filepath.Dir(path), anchors)
	default:
		w.enc = newLIBSVM[T](dst)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// KeepsLabels reports whether the format has a place for labels.
func (w *Writer[T]) KeepsLabels() bool {
	_, ok := w.enc.(*libsvm[T])
	return ok
}

// Regress makes any further labels targets, which must be numbers and are written as they are.
func (w *Writer[T]) Regress() {
	if s, ok := w.enc.(*libsvm[T]); ok {
		s.regress = true
	}
}

// Write adds a row that gives weight[i] to the anchor index[i]. The indices may
// be in any order, or nil if there is a weight for every anchor. A zero weight
// is left out, whatever its index. Only LIBSVM keeps the label, which is "" for
// a row without one.
func (w *Writer[T]) Write(index []int32, weight []T, label string) error {
	if w.err != nil {
		return w.err
	}
	err := w.gather(index, weight)
	if err == nil {
		err = w.enc.write(w.row, label)
	}
	if err != nil {
		w.err = fmt.Errorf("%s: row %d: %w", w.path, w.rows, err)
		return w.err
	}
	w.rows++
	return nil
}

// gather checks a row and leaves it, sorted, in w.row.
func (w *Writer[T]) gather(index []int32, weight []T) error {
	want := len(index)
	if index == nil {
		want = w.anchors
	}
	if len(weight) != want {
		return fmt.Errorf("%d weights for %d anchors", len(weight), want)
	}
	w.row = w.row[:0]
	for i, v := range weight {
		anchor := int32(i)
		if index != nil {
			anchor = index[i]
		}
		switch {
		case v == 0:
			continue
		case anchor < 0 || int(anchor) >= w.anchors:
			return fmt.Errorf("anchor %d is not among the %d", anchor, w.anchors)
		case math.IsNaN(float64(v)) || math.IsInf(float64(v), 0):
			return fmt.Errorf("anchor %d has the weight %v", anchor, v)
		}
		w.row = append(w.row, entry[T]{anchor, v})
	}
	slices.SortFunc(w.row, func(a, b entry[T]) int { return cmp.Compare(a.anchor, b.anchor) })
	for i := 1; i < len(w.row); i++ {
		if w.row[i].anchor == w.row[i-1].anchor {
			return fmt.Errorf("anchor %d has two weights", w.row[i].anchor)
		}
	}
	return nil
}

// Finish completes the file. It does not close the destination.
func (w *Writer[T]) Finish() error {
	if w.err != nil {
		return w.err
	}
	if err := w.enc.finish(w.rows); err != nil {
		w.err = fmt.Errorf("%s: %w", w.path, err)
		return w.err
	}
	w.err = errors.New(w.path + ": the file is already finished")
	return nil
}

// Close releases the scratch files. It may be called with or without Finish,
// and more than once.
func (w *Writer[T]) Close() error {
	enc := w.enc
	w.enc, w.err = nil, fmt.Errorf("%s: %w", w.path, os.ErrClosed)
	if c, ok := enc.(io.Closer); ok {
		return c.Close()
	}
	return nil
}
