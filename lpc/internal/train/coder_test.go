package train

import (
	"errors"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

func TestLimitsAreCheckedInAdvance(t *testing.T) {
	for _, c := range []struct {
		rows, cols, classes int
		settings            spec.Settings
		want                error
	}{
		{1000000, 128, 0, spec.Settings{Anchors: 100000}, nil},
		{1000000, 64, 1000, spec.Settings{Anchors: 1000}, nil},
		{100, 128, 10, spec.Settings{Anchors: lpc.MaxAnchors}, nil}, // the rows cap them
		{1000000, 4096, 1000, spec.Settings{Anchors: 1000, Components: new(64)}, nil},
		{1000000, 4096, 1000, spec.Settings{Anchors: 1000}, modelfile.ErrTooLarge},
		{4096, knn.MaxDim, 0, spec.Settings{Anchors: 1, Preprocessing: spec.Whiten}, modelfile.ErrTooLarge},
		{1 << 30, knn.MaxDim, llsvm.MaxClasses, spec.Settings{Anchors: lpc.MaxAnchors}, modelfile.ErrTooLarge},
		{1000000, 128, 0, spec.Settings{Anchors: 100000, Scheme: scheme.LPC}, lpc.ErrSetting},
	} {
		data := spec.Data[float32]{Rows: blas.Matrix[float32]{Rows: c.rows, Cols: c.cols}}
		if err := checkLimits(data, c.settings.Or(spec.Settings{Components: new(0)}), nil, c.classes); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
