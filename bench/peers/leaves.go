package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dmitryikh/leaves"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

//go:embed boost.py
var boostScript string

// timedRows are held out from training, and predicted in turn.
const timedRows = 500

// predictRow sets Predict against leaves, a row at a time. Both sides train with their defaults.
func predictRow(name, file, labelColumn string) row {
	return contestRow("`Predict` of one row, "+name, asSpeed, func(l *lab) (contest, error) {
		t, err := dataset.Read[float32](context.Background(), filepath.Join(l.data.folder, file), dataset.Options{LabelColumn: labelColumn})
		if err != nil {
			return contest{}, err
		}
		// A stride takes in every class, even if the file is sorted by them.
		data := model.Data[float32]{Rows: blas.NewMatrix[float32](0, t.Rows.Cols)}
		test := data.Rows
		for i, label := range t.Labels {
			part := &test
			if i%(t.Rows.Rows/timedRows) != 0 {
				part, data.Labels = &data.Rows, append(data.Labels, label)
			}
			part.Data, part.Rows = append(part.Data, t.Rows.Row(i)...), part.Rows+1
		}
		peer, err := boost(data, test)
		if err != nil {
			return contest{}, err
		}
		m, _, err := model.Train(context.Background(), data, model.Options{})
		ours := fallible[float32]("`Predict`", test.Rows, nil, func() error {
			for i := range test.Rows {
				if _, err := m.Predict(test.Row(i)); err != nil {
					return err
				}
			}
			return nil
		})
		return contest{ours: ours, peers: []side{peer}}, err
	})
}

// boost has LightGBM train on the data, and returns leaves running its trees.
func boost(data model.Data[float32], test blas.Matrix[float32]) (side, error) {
	labels, classes := slices.Compact(slices.Sorted(slices.Values(data.Labels))), make([]int, len(data.Labels))
	for i, label := range data.Labels {
		classes[i] = slices.Index(labels, label)
	}
	request, err := json.Marshal(struct {
		Train, Test []float64
		Classes     []int
		Cols        int
	}{widen(data.Rows.Data), widen(test.Data), classes, test.Cols})
	if err != nil {
		return side{}, err
	}
	python := exec.Command(cmp.Or(os.Getenv("LPC_LIGHTGBM"), "python3"), "-c", boostScript)
	python.Stdin, python.Stderr = bytes.NewReader(request), os.Stderr
	out, err := python.Output()
	if err != nil {
		return side{}, fmt.Errorf("set LPC_LIGHTGBM to a Python that has LightGBM: %w", err)
	}
	var trained forest
	if err := json.Unmarshal(out, &trained); err != nil {
		return side{}, err
	}
	return trained.side(blas.Convert[float64](test))
}

// A forest is LightGBM's text model, and the classes that LightGBM gives some rows.
type forest struct {
	Model   string
	Classes []float64
}

var errLeavesDiffers = errors.New("leaves and LightGBM predict different classes")

// side returns leaves on those rows. It takes raw scores, which is its quickest way to a class.
func (f forest) side(rows blas.Matrix[float64]) (side, error) {
	// It refuses version 4 by name, though it can read the trees.
	text := strings.Replace(f.Model, "version=v4", "version=v3", 1)
	trees, err := leaves.LGEnsembleFromReader(bufio.NewReader(strings.NewReader(text)), false)
	if err != nil {
		return side{}, err
	}
	// With two classes there is one score, for the second against 0.
	scores, classes := make([]float64, max(2, trees.NOutputGroups())), make([]float64, rows.Rows)
	work := func() error {
		for i := range classes {
			if err := trees.Predict(rows.Row(i), 0, scores[len(scores)-trees.NOutputGroups():]); err != nil {
				return err
			}
			classes[i] = float64(fp.ArgMax(scores))
		}
		return nil
	}
	if err = work(); err == nil && !slices.Equal(classes, f.Classes) {
		err = errLeavesDiffers
	}
	return fallible(fmt.Sprintf("leaves, %d rounds", trees.NEstimators()), rows.Rows, classes, work), err
}
