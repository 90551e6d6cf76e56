package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

// FuzzModelFile loads a body under correct checksums, so that only the checks
// on its fields stand in the way, and the same bytes as a whole file.
func FuzzModelFile(f *testing.F) {
	paths := testkit.Must(filepath.Glob("../lpc/model/testdata/*.lpc"))
	if len(paths) == 0 {
		f.Fatal("no model files to start from")
	}
	paths = append(paths, "testdata/members.lpc") // from the recipe v3-members in lpc/model
	newest := 0                                   // format version
	for _, path := range paths {
		file := testkit.Must(os.ReadFile(path))
		var current bytes.Buffer
		testkit.NoError(f, testkit.Must(model.Load[float64](bytes.NewReader(file))).Save(&current))
		newest = int(binary.LittleEndian.Uint32(current.Bytes()[8:]))
		for _, file := range [][]byte{file, current.Bytes()} {
			body, wide := file[model.HeaderSize:len(file)-4], testkit.Must(model.Precision(file)) == 64
			f.Add(body, wide, wide)
			f.Add(body, wide, !wide)
		}
	}
	f.Add(testkit.Must(os.ReadFile(paths[0])), false, false)
	f.Fuzz(func(t *testing.T, body []byte, storedWide, loadedWide bool) {
		check := checkModelFile[float32]
		if loadedWide {
			check = checkModelFile[float64]
		}
		check(t, body)
		bits := 32
		if storedWide {
			bits = 64
		}
		for version := 1; version <= newest; version++ {
			check(t, testkit.SealModel(version, bits, body))
		}
	})
}

// loadBudget bounds what Load allocates, as docs/limits.md explains.
func loadBudget(size, anchors int) int {
	const (
		scratch = 1 << 20
		// A stored value of 4 bytes can fill a lane of 8 in a few tiles.
		perByte = 4 * simd.MaxLanes * 8 / 4
		// A system, its factor, and its eigenvectors if it is singular.
		perPair = 3 * 8
	)
	order := min(anchors, lpc.MaxWidth)
	return scratch + perByte*size + perPair*order*order
}

func checkModelFile[T kernel.Float](t *testing.T, file []byte) {
	var m *model.Model[T]
	var err error
	used := bytesAllocated(func() { m, err = model.Load[T](bytes.NewReader(file)) })
	anchors := 0
	if err == nil && len(m.Members()) == 1 {
		anchors = m.Anchors().Rows
	} else if err == nil || errors.Is(err, lpc.ErrRange) {
		anchors = len(file) / 4 // it has those of other members, or may have failed in the factorisation
	}
	if limit := loadBudget(len(file), anchors); used > limit {
		t.Fatalf("%d bytes allocated for a file of %d, want at most %d (error: %v)", used, len(file), limit, err)
	}
	if err != nil {
		known := []error{model.ErrNotModel, model.ErrVersion, model.ErrCorrupt, lpc.ErrRange}
		if !slices.ContainsFunc(known, func(kind error) bool { return errors.Is(err, kind) }) {
			t.Fatalf("an error of no known kind: %v", err)
		}
		return
	}

	var saved, resaved bytes.Buffer
	testkit.NoError(t, m.Save(&saved))
	again, err := model.Load[T](bytes.NewReader(saved.Bytes()))
	testkit.NoError(t, err)
	testkit.NoError(t, again.Save(&resaved))
	if !bytes.Equal(saved.Bytes(), resaved.Bytes()) || !slices.Equal(modelResults(t, m), modelResults(t, again)) {
		t.Fatal("saving and loading changed the model")
	}
}

// modelResults returns the codes, probabilities and values of a few rows, singly and
// as a batch. A row may be refused as out of range, but what it gets is finite.
func modelResults[T kernel.Float](t *testing.T, m *model.Model[T]) (results []T) {
	keep := func(values []T, err error) {
		if errors.Is(err, lpc.ErrRange) || errors.Is(err, model.ErrNoClassifier) || errors.Is(err, lpc.ErrSetting) && m.Anchors().Rows == 1 {
			return
		}
		testkit.NoError(t, err)
		if slices.ContainsFunc(values, func(v T) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }) {
			t.Fatalf("a result is not finite: %v", values)
		}
		results = append(results, values...)
	}
	rows := testkit.Generate[T](3, m.Dim(), func(i, j int) float64 { return float64(i * (j%5 - 1)) })
	cells, gaps := make([]string, m.Schema().Dim), make([]T, m.Dim())
	for j, kind := range m.Schema().Types {
		if kind.Words != nil {
			cells[j] = kind.Words[len(kind.Words)-1]
		}
	}
	if m.Parse(gaps, cells) == nil {
		// A forged stage may refuse what the schema allows.
		if z := make([]T, m.Anchors().Cols); m.Transform(z, gaps) == nil {
			keep(z, nil)
		}
	}
	batch, single, probabilities := m.NewCodes(rows.Rows), m.NewCodes(1), blas.NewMatrix[T](rows.Rows, len(m.Labels()))
	keep(batch.Weight, m.EncodeBatch(batch, rows))
	keep(probabilities.Data, m.PredictBatch(make([]string, rows.Rows), probabilities, rows))
	for i := range rows.Rows {
		keep(single.Weight, m.Encode(single, rows.Row(i)))
		_, err := m.Probabilities(probabilities.Row(0), rows.Row(i))
		keep(probabilities.Row(0), err)
		if value, err := m.Value(rows.Row(i)); m.Regresses() {
			keep([]T{T(math.Asinh(value))}, err) // which fits a float32 if it is finite
		}
	}
	return results
}
