package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// A fuse is a context that ends once it has been asked a number of times, which
// cancels work at an exact point.
type fuse struct {
	context.Context
	after int64
	asked atomic.Int64
}

func (f *fuse) Err() error {
	if f.asked.Add(1) > f.after {
		return context.Canceled
	}
	return nil
}

// cancelEverywhere cancels a call at points all through its work. Each time it
// must report that, stop at once, and leave no goroutine at work. It returns the
// number of checks in a whole call.
func cancelEverywhere(t *testing.T, call func(context.Context) error) (checks int64) {
	t.Helper()
	const points, unwinding = 12, 12 // each worker and each caller may ask again
	goroutines, whole := runtime.NumGoroutine(), &fuse{Context: t.Context(), after: 1 << 62}
	testkit.NoError(t, call(whole))
	checks = whole.asked.Load()
	for i := range int64(points) {
		// The points crowd towards the start, where the stages are short.
		f := &fuse{Context: t.Context(), after: checks * i * i / (points * points)}
		if err := call(f); !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at check %d of %d: got %v", f.after, checks, err)
		}
		asked := f.asked.Load()
		for runtime.NumGoroutine() > goroutines { // a finished worker takes a moment to go
			runtime.Gosched()
		}
		if late := f.asked.Load() - asked; late > 0 || asked > f.after+unwinding {
			t.Fatalf("cancelled at check %d of %d: %d more before it returned, and %d after", f.after, checks, asked-f.after, late)
		}
	}
	return checks
}

func labelled(rows int) Data[float32] {
	d := Data[float32]{Rows: testkit.Normal[float32](testkit.Rand(1), rows, 12)}
	for i := range rows {
		d.Labels = append(d.Labels, fmt.Sprint(d.Rows.Row(i)[0] > 0))
	}
	return d
}

func TestCancelFitting(t *testing.T) {
	d := labelled(120)
	for _, name := range scheme.Names() {
		t.Run(string(name), func(t *testing.T) {
			opt := Options{Workers: 2, Settings: Settings{Scheme: name, Anchors: 10, Preprocessing: Whiten}}
			cancelEverywhere(t, func(ctx context.Context) error { _, err := Fit(ctx, d, opt); return err })
		})
	}
	t.Run("training", func(t *testing.T) {
		cancelEverywhere(t, func(ctx context.Context) error {
			_, _, err := Train(ctx, labelled(40), Options{Workers: 2})
			return err
		})
	})
}

// Each of the O(M) steps of a singular system's decomposition checks the context.
func TestCancelSingularSystem(t *testing.T) {
	anchors := labelled(80).Rows
	checks := cancelEverywhere(t, func(ctx context.Context) error {
		_, err := lpc.NewContext(ctx, anchors, 2, lpc.WithAllAnchors(), lpc.WithLambda(0))
		return err
	})
	if checks < 3*int64(anchors.Rows) {
		t.Errorf("only %d checks", checks)
	}

	var file bytes.Buffer
	m := testkit.Must(Fit(t.Context(), Data[float32]{Rows: anchors, Anchors: anchors}, Options{Settings: Settings{Scheme: scheme.LPC, Lambda: new(0.0)}}))
	testkit.NoError(t, m.Save(&file))
	cancelEverywhere(t, func(ctx context.Context) error {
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
	testkit.NoError(t, testkit.Must(Fit(t.Context(), labelled(60), Options{Settings: Settings{Anchors: 6}})).Save(&file))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := LoadContext[float32](ctx, cancellingReader{&file, cancel}); !errors.Is(err, context.Canceled) || file.Len() == 0 {
		t.Errorf("error %v, with %d bytes unread", err, file.Len())
	}
}

func TestCancelWithinATile(t *testing.T) {
	d := labelled(20 * simd.MaxLanes)
	labels, tiles := make([]string, d.Rows.Rows), int64(d.Rows.Rows/kernel.Lanes[float32]())
	for _, name := range scheme.Names() {
		t.Run(string(name), func(t *testing.T) {
			m, _, err := Train(t.Context(), labelled(60), Options{Settings: Settings{Scheme: name, Anchors: 6, Cost: 1}.OrPaper()})
			testkit.NoError(t, err)
			for _, call := range []func(context.Context) error{
				func(ctx context.Context) error { return lpc.EncodeAll(ctx, m, m.NewCodes(d.Rows.Rows), d.Rows, 2) },
				func(ctx context.Context) error { return m.PredictAll(ctx, labels, blas.Matrix[float32]{}, d.Rows, 2) },
			} {
				if checks := cancelEverywhere(t, call); checks < tiles {
					t.Errorf("%d checks in %d tiles", checks, tiles)
				}
			}
			// The scratch space of a cancelled call serves the next.
			testkit.NoError(t, m.PredictBatch(labels, blas.Matrix[float32]{}, d.Rows))
		})
	}
}
