package model

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/datafile"
	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// The reader cannot import knn, whose tests use it.
func TestReaderAndCoderAgreeOnColumns(t *testing.T) {
	if datafile.MaxDim != knn.MaxDim {
		t.Errorf("a file may have %d columns, and a coder %d", datafile.MaxDim, knn.MaxDim)
	}
}

func TestLimitsAreCheckedInAdvance(t *testing.T) {
	for _, c := range []struct {
		rows, cols, classes int
		settings            Settings
		want                error
	}{
		{1000000, 128, 0, Settings{Anchors: 100000}, nil},
		{1000000, 64, 1000, Settings{Anchors: 1000}, nil},
		{100, 128, 10, Settings{Anchors: lpc.MaxAnchors}, nil}, // the rows cap them
		{1000000, 4096, 1000, Settings{Anchors: 1000, Components: new(64)}, nil},
		{1000000, 4096, 1000, Settings{Anchors: 1000}, ErrTooLarge},
		{4096, knn.MaxDim, 0, Settings{Anchors: 1, Preprocessing: Whiten}, ErrTooLarge},
		{1 << 30, knn.MaxDim, llsvm.MaxClasses, Settings{Anchors: lpc.MaxAnchors}, ErrTooLarge},
		{1000000, 128, 0, Settings{Anchors: 100000, Scheme: scheme.LPC}, lpc.ErrSetting},
	} {
		data := Data[float32]{Rows: blas.Matrix[float32]{Rows: c.rows, Cols: c.cols}}
		if err := data.checkLimits(c.settings.Or(Settings{Components: new(0)}), nil, c.classes); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

// forge returns a file that Save would not write: a coder of the scheme with
// λ = 0, on a number of anchors that are all 0.
func forge(t *testing.T, dim int, name scheme.Name, anchors, nearest, classes int) *bytes.Buffer {
	var w fieldWriter[float32]
	w.strings(nil)
	w.string("")
	w.transform(&transform[float32]{scaler[float32]{kind: None, dim: dim}, newProjection(make([]float32, dim), blas.NewMatrix[float32](1, dim))})
	w.string(string(name))
	w.matrix(blas.NewMatrix[float32](anchors, 1))
	w.int(nearest)
	for _, flag := range []bool{false, false, true} { // full degrees, σ and λ
		w.bool(flag)
	}
	w.float(0)
	w.bool(false)
	if w.bool(name != scheme.LLC); name != scheme.LLC {
		w.float(1)
		w.int(0)
	}
	if w.strings(slices.Repeat([]string{"x"}, classes)); classes > 0 {
		w.matrix(blas.NewMatrix[float32](anchors*classes, 2))
		w.float(1)
	}
	var file bytes.Buffer
	testkit.NoError(t, seal(&file, 32, w.body))
	return &file
}

func TestLoadKeepsToTheLimits(t *testing.T) {
	for want, file := range map[string]*bytes.Buffer{
		"the columns are past":  forge(t, knn.MaxDim+1, scheme.LPCS, 2, 2, 0),
		"labels is past":        forge(t, 1, scheme.LPCS, 1, 1, llsvm.MaxClasses+1),
		"at most 4096 for full": forge(t, 1, scheme.LPC, 100000, 0, 0),
		"from 1 to 4096":        forge(t, 1, scheme.LPCS, 100000, 100000, 0),
		"at most 4194304":       forge(t, 1, scheme.LLC, lpc.MaxAnchors+1, 2, 0),
	} {
		if _, err := Load[float32](file); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// Linking these anchors would take the loader quadratic time.
	m, err := Load[float32](forge(t, 1, scheme.LLC, 200000, 2, 2))
	testkit.NoError(t, err)
	if label, err := m.Predict([]float32{1}); label != "x" {
		t.Errorf("got %q and %v", label, err)
	}
}

func TestManyAnchorsAreLegal(t *testing.T) {
	const m, dim = 100000, 128
	anchors := testkit.Normal[float32](testkit.Rand(1), m, dim)
	graph := testkit.Must(lpc.NewGraph(m, nil, dim)) // linking them is slow, and not at issue
	built := &Model[float32]{coder: testkit.Must(scheme.New(scheme.LPCS, anchors, scheme.Params{Graph: graph}))}
	built.transform.scaler = newScaler[float32](None, dim)
	loaded := testkit.Must(Load[float32](bytes.NewReader(saved(built))))
	codes := loaded.NewCodes(1)
	if testkit.NoError(t, loaded.Encode(codes, anchors.Row(m-1))); codes.Index[0] != m-1 {
		t.Errorf("the last anchor is coded by %v", codes.Index)
	}
}
