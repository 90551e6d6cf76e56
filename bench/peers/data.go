package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/testkit"
)

const (
	batchRows = 7200 // all four data sets have as many
	allRows   = -1
)

// A corpus is one of testkit's, with its name in the tables.
type corpus struct {
	name string
	testkit.Dataset
}

var (
	usps   = corpus{"USPS", testkit.USPS}
	mnist  = corpus{"MNIST", testkit.MNIST}
	sift   = corpus{"SIFT", testkit.SIFT}
	letter = corpus{"Letter", testkit.Letter}
)

// A library remembers the rows and anchors that several measurements use.
type library struct {
	folder  string
	rows    map[excerpt]blas.Matrix[float32]
	anchors map[shape]blas.Matrix[float32]
	splits  map[string]split // by the name of their source
}

type excerpt struct {
	set   corpus
	limit int
}

func newLibrary(folder string) *library {
	return &library{folder, map[excerpt]blas.Matrix[float32]{}, map[shape]blas.Matrix[float32]{}, map[string]split{}}
}

// read returns up to limit rows of a data set.
func (lib *library) read(set corpus, limit int) (rows blas.Matrix[float32], err error) {
	if rows, ok := lib.rows[excerpt{set, limit}]; ok {
		return rows, nil
	}
	if rows, err = lib.readFile(set.File, set.LabelColumn); err != nil {
		return rows, err
	}
	if rows.Cols != set.Dim {
		return rows, fmt.Errorf("%s has %d columns, want %d", set.File, rows.Cols, set.Dim)
	}
	if 0 <= limit && limit < rows.Rows {
		rows = rows.Slice(0, limit).Clone()
	}
	lib.rows[excerpt{set, limit}] = rows
	return rows, nil
}

// readFile returns the rows of a file in the library's folder.
func (lib *library) readFile(name, labelColumn string) (rows blas.Matrix[float32], err error) {
	if lib.folder == "" {
		return rows, errors.New("LPC_DATA does not name the folder of data sets")
	}
	return readRows(filepath.Join(lib.folder, name), labelColumn)
}

func readRows(path, labelColumn string) (rows blas.Matrix[float32], err error) {
	t, err := dataset.Read[float32](context.Background(), path, dataset.Options{LabelColumn: labelColumn})
	if err != nil {
		return rows, err
	}
	return t.Rows, nil
}

// batch returns real rows of a shape, and their k-means centres.
func (lib *library) batch(s shape) (rows, anchors blas.Matrix[float32], err error) {
	if rows, err = lib.read(s.set, batchRows); err != nil {
		return rows, anchors, err
	}
	// The middle columns, because an image's first ones are blank.
	rows.Data, rows.Cols = rows.Data[(rows.Cols-s.dim)/2:], s.dim
	rows = rows.Clone()

	key := shape{set: s.set, dim: s.dim, anchors: s.anchors}
	anchors, ok := lib.anchors[key]
	if !ok {
		if anchors, err = kmeans.Fit(context.Background(), rows, s.anchors, kmeans.Options{}); err != nil {
			return rows, anchors, err
		}
		lib.anchors[key] = anchors
	}
	return rows, anchors, nil
}
