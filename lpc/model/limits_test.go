package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// forge returns a file that Save would not write: a coder of the scheme with
// λ = 0, on a number of anchors that are all 0.
func forge(dim int, name scheme.Name, anchors, nearest, classes int) *bytes.Buffer {
	var body []byte
	ints := func(values ...int) {
		for _, v := range values {
			body = binary.LittleEndian.AppendUint32(body, uint32(v))
		}
	}
	text := func(s string) { ints(len(s)); body = append(body, s...) }
	float := func(v float64) { body = binary.LittleEndian.AppendUint64(body, math.Float64bits(v)) }
	zeros := func(rows, cols int) { ints(rows, cols); body = append(body, make([]byte, 4*rows*cols)...) }
	ints(0, 0, dim, 0, 0, 0, 0, 0, 0) // no names, types, densities or notations
	text("{}")
	ints(0, 1) // one stage
	text("project")
	zeros(1, dim)
	text(string(name))
	zeros(anchors, 1)
	ints(nearest, 0, 0, 1) // of full degrees, σ and λ, only the last
	float(0)
	if name == scheme.LLC {
		ints(0, 0) // no β, and no graph
	} else {
		ints(0, 1)
		float(1)
		ints(0)
	}
	ints(0, classes)
	for range classes {
		text("x")
	}
	if classes > 0 {
		zeros(anchors*classes, 2)
		float(1)
	}
	ints(0) // no second coder
	float(1)
	ints(0) // no more members
	return bytes.NewBuffer(testkit.SealModel(modelfile.Version, 32, body))
}

func TestLoadKeepsToTheLimits(t *testing.T) {
	for want, file := range map[string]*bytes.Buffer{
		"the columns are past":  forge(knn.MaxDim+1, scheme.LPCS, 2, 2, 0),
		"labels is past":        forge(1, scheme.LPCS, 1, 1, llsvm.MaxClasses+1),
		"at most 4096 for full": forge(1, scheme.LPC, 100000, 0, 0),
		"from 1 to 4096":        forge(1, scheme.LPCS, 100000, 100000, 0),
		"at most 4194304":       forge(1, scheme.LLC, lpc.MaxAnchors+1, 2, 0),
	} {
		if _, err := Load[float32](file); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// Linking these anchors would take the loader quadratic time.
	m, err := Load[float32](forge(1, scheme.LLC, 200000, 2, 2))
	testkit.NoError(t, err)
	if label, err := m.Predict([]float32{1}); label != "x" {
		t.Errorf("got %q and %v", label, err)
	}
}

func TestLoadBudget(t *testing.T) {
	for name, nearest := range map[scheme.Name]int{scheme.LPC: 0, scheme.LPCS: 4096, scheme.LLC: 4096} {
		if _, err := load(t, forge(1, name, 4096, nearest, 0).Bytes()); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "needs 384 MiB") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	file := forge(1, scheme.LPCS, 1300, 1300, 0).Bytes()
	if _, err := Load[float32](bytes.NewReader(file)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("by default: got %v", err)
	}
	testkit.Must(Load[float32](bytes.NewReader(file), 40<<20))
	// A larger file has earned more.
	testkit.Must(Load[float32](forge(100000, scheme.LPCS, 1300, 1300, 0)))
}

func TestMembersShareTheLoadBudget(t *testing.T) {
	one := testkit.Must(Load[float32](forge(1, scheme.LLC, 900, 900, 2)))
	file := modeltest.Saved(joined(blas.Matrix[float32]{}, []float64{0.5, 0.5}, one, one))
	if _, err := load(t, file); !errors.Is(err, ErrBudget) {
		t.Errorf("got %v", err)
	}
	testkit.Must(Load[float32](bytes.NewReader(file), 40<<20))
}

func TestManyAnchorsAreLegal(t *testing.T) {
	modeltest.Long(t)
	const m, dim = 100000, 128
	anchors := testkit.Normal[float32](testkit.Rand(1), m, dim)
	graph := testkit.Must(lpc.NewGraph(m, nil, dim)) // linking them is slow, and not at issue
	built := &Model[float32]{parts: modelfile.Parts[float32]{Schema: column.Schema{Dim: dim}, Members: []modelfile.Member[float32]{
		{Settings: "{}", Weight: 1, Coder: testkit.Must(scheme.New(scheme.LPCS, anchors, scheme.Params{Graph: graph}))},
	}}}
	loaded := testkit.Must(Load[float32](bytes.NewReader(modeltest.Saved(built))))
	codes := loaded.NewCodes(1)
	if testkit.NoError(t, loaded.Encode(codes, anchors.Row(m-1))); codes.Index[0] != m-1 {
		t.Errorf("the last anchor is coded by %v", codes.Index)
	}
}
