package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
	"github.com/localcode/localcode/testkit/modeltest"
)

// Each of the O(M) steps of a singular system's decomposition checks the context.
func TestCancelSingularSystem(t *testing.T) {
	anchors := modeltest.HalfSpaces(80).Rows
	checks := modeltest.CancelEverywhere(t, func(ctx context.Context) error {
		_, err := lpc.NewContext(ctx, anchors, 2, lpc.WithAllAnchors(), lpc.WithLambda(0))
		return err
	})
	if checks < 3*int64(anchors.Rows) {
		t.Errorf("only %d checks", checks)
	}

	var file bytes.Buffer
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: anchors, Anchors: anchors}, Options{Settings: Settings{Scheme: scheme.LPC, Lambda: new(0.0)}}))
	testkit.NoError(t, m.Save(&file))
	modeltest.CancelEverywhere(t, func(ctx context.Context) error {
		_, err := LoadContext[float32](ctx, bytes.NewReader(file.Bytes()))
		return err
	})
}

type cancellingReader struct {
	io.Reader
	cancel func()
}

func (r cancellingReader) Read(p []byte) (int, error) {
	r.cancel()
	return r.Reader.Read(p)
}

func TestCancelStopsReading(t *testing.T) {
	var file bytes.Buffer
	testkit.NoError(t, testkit.Must(Fit(t.Context(), modeltest.HalfSpaces(60), Options{Settings: Settings{Anchors: 6}})).Save(&file))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := LoadContext[float32](ctx, cancellingReader{&file, cancel}); !errors.Is(err, context.Canceled) || file.Len() == 0 {
		t.Errorf("error %v, with %d bytes unread", err, file.Len())
	}
}

func TestCancelWithinATile(t *testing.T) {
	d := modeltest.HalfSpaces(20 * simd.MaxLanes)
	labels, tiles := make([]string, d.Rows.Rows), int64(d.Rows.Rows/kernel.Lanes[float32]())
	for _, name := range scheme.Names() {
		t.Run(string(name), func(t *testing.T) {
			m, _, err := Train(t.Context(), modeltest.HalfSpaces(60), Options{Settings: Settings{Scheme: name, Anchors: 6, Cost: 1}.OrPaper()})
			testkit.NoError(t, err)
			for _, call := range []func(context.Context) error{
				func(ctx context.Context) error { return lpc.EncodeAll(ctx, m, m.NewCodes(d.Rows.Rows), d.Rows, 2) },
				func(ctx context.Context) error { return m.PredictAll(ctx, labels, blas.Matrix[float32]{}, d.Rows, 2) },
			} {
				if checks := modeltest.CancelEverywhere(t, call); checks < tiles {
					t.Errorf("%d checks in %d tiles", checks, tiles)
				}
			}
			// The scratch space of a cancelled call serves the next.
			testkit.NoError(t, m.PredictBatch(labels, blas.Matrix[float32]{}, d.Rows))
		})
	}
}
