package main

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/llsvm"
)

type (
	matrix   = blas.Matrix[float32]
	examples = llsvm.Examples[float32]
)

// A file is where labelled rows are kept.
type file struct {
	path, labelFile, labelColumn string
}

func (f file) read(ctx context.Context) (rows matrix, labels []string, err error) {
	t, err := dataset.Read[float32](ctx, f.path, dataset.Options{LabelFile: f.labelFile, LabelColumn: f.labelColumn, NeedLabels: true})
	if err != nil {
		return matrix{}, nil, err
	}
	return t.Rows, t.Labels, nil
}

// classNames numbers the classes in the order in which it meets them.
type classNames map[string]int

func (names classNames) number(labels []string) []int {
	classes := make([]int, len(labels))
	for i, label := range labels {
		if _, ok := names[label]; !ok {
			names[label] = len(names)
		}
		classes[i] = names[label]
	}
	return classes
}

func countClasses(ex examples) int { return slices.Max(ex.Labels) + 1 }

// join returns the examples of a and then those of b.
func join(a, b examples) examples {
	rows := blas.NewMatrix[float32](a.Rows.Rows+b.Rows.Rows, a.Rows.Cols)
	copy(rows.Data, a.Rows.Data)
	copy(rows.Data[len(a.Rows.Data):], b.Rows.Data)
	return examples{Rows: rows, Labels: slices.Concat(a.Labels, b.Labels)}
}
