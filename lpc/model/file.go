package model

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

var errNeedsFloat64 = fmt.Errorf("the model's values are %w for float32; load it as float64", lpc.ErrRange)

// Save writes the model as a file with a version and checksums. If it is past
// [MaxSize], Save writes nothing and returns [ErrTooLarge].
func (m *Model[T]) Save(w io.Writer) error {
	var f fieldWriter[T]
	f.strings(m.columns)
	f.string(m.labelColumn)
	f.transform(&m.transform)
	f.coder(m.coder)
	f.classifier(m.labels, m.classifier)
	return seal(w, kernel.Bits[T](), f.body)
}

// Load reads r to its end and returns the model that it holds. T need not be
// the precision of the file, which [Precision] tells; values are rounded to it.
//
// A file that cannot be used gives [ErrNotModel], [ErrVersion], [ErrCorrupt]
// or [ErrTooLarge]. docs/limits.md says what a file can make Load spend.
func Load[T kernel.Float](r io.Reader) (*Model[T], error) {
	return LoadContext[T](context.Background(), r)
}

// LoadContext is [Load], but returns ctx's error if that ends between two reads
// or while the coder is being built. Full LPC on thousands of anchors can take a
// minute or more.
func LoadContext[T kernel.Float](ctx context.Context, r io.Reader) (*Model[T], error) {
	bits, body, err := unseal(contextReader{ctx, r})
	if err != nil {
		return nil, err
	}
	f := fieldReader[T]{body: body, bits: bits}
	m := &Model[T]{columns: f.strings(knn.MaxDim), labelColumn: f.string(), transform: f.transform()}
	anchors, newCoder := f.coder(m.transform.width())
	m.labels, m.classifier = f.classifier(anchors, m.transform.width())
	f.require(m.columns == nil || len(m.columns) == m.Dim(), "the names do not fit the columns")
	if f.require(len(f.body) == 0, "there are bytes after the last field"); f.err != nil {
		return nil, f.err
	}
	if m.coder, err = newCoder(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrCorrupt, err))
	}
	m.single.put(m.newSingle())
	return m, nil
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

func (w *fieldWriter[T]) transform(t *transform[T]) {
	w.int(t.dim)
	w.string(string(t.kind))
	if t.kind.fitsColumns() {
		w.matrix(blas.RowVector(t.shift))
		w.matrix(blas.RowVector(t.scale))
	}
	if w.bool(t.projection != nil); t.projection != nil {
		w.matrix(blas.RowVector(t.projection.mean))
		w.matrix(t.projection.basis)
	}
}

func (r *fieldReader[T]) transform() (t transform[T]) {
	const misfit = "the preprocessing does not fit the columns"
	dim, kind := r.count(r.bits/8), Preprocessing(r.string())
	r.require(dim <= knn.MaxDim, "the columns are past their limit")
	if !r.require(slices.Contains(preprocessings, kind), "the preprocessing is unknown") {
		return t
	}
	t.scaler = newScaler[T](kind, dim)
	if kind.fitsColumns() {
		t.shift, t.scale = r.matrix().Data, r.matrix().Data
		r.require(len(t.shift) == dim && len(t.scale) == dim, misfit)
	}
	if r.bool() {
		if mean, basis := r.matrix().Data, r.matrix(); r.require(len(mean) == dim && basis.Cols == dim, misfit) {
			t.projection = newProjection(mean, basis)
		}
	}
	return t
}

func (w *fieldWriter[T]) classifier(labels []string, c *llsvm.Classifier[T]) {
	if w.strings(labels); c != nil {
		w.matrix(c.Weights())
		w.float(c.Temperature())
	}
}

func (r *fieldReader[T]) classifier(anchors, dim int) ([]string, *llsvm.Classifier[T]) {
	labels := r.strings(llsvm.MaxClasses)
	if labels == nil {
		return nil, nil
	}
	weights, temperature := r.matrix(), r.float()
	c, err := llsvm.New(weights, anchors, len(labels))
	if err == nil {
		c, err = c.WithTemperature(temperature)
	}
	r.require(err == nil && weights.Cols == dim+1, "the classifier does not fit the coder")
	return labels, c
}

// The graph is stored, not rebuilt, because anchors may have moved since it was made.
func (w *fieldWriter[T]) coder(c *scheme.Coder[T]) {
	p := c.Params()
	w.string(string(c.Name()))
	w.matrix(c.Anchors())
	w.int(p.Nearest)
	w.bool(p.FullDegrees)
	for _, v := range []*float64{p.Sigma, p.Lambda, p.Beta} {
		if w.bool(v != nil); v != nil {
			w.float(*v)
		}
	}
	if w.bool(p.Graph != nil); p.Graph == nil {
		return
	}
	w.float(p.Graph.Bandwidth())
	edges := p.Graph.Edges()
	w.int(len(edges))
	for _, e := range edges {
		w.int(e.I)
		w.int(e.J)
		w.float(e.Weight)
	}
}

// coder returns the number of anchors and a function that builds the coder, so
// that the costly part can wait until the whole file has been read.
func (r *fieldReader[T]) coder(dim int) (int, func(context.Context) (*scheme.Coder[T], error)) {
	name, anchors := scheme.Name(r.string()), r.matrix()
	p := scheme.Params{Nearest: r.int(), FullDegrees: r.bool()}
	for _, v := range []**float64{&p.Sigma, &p.Lambda, &p.Beta} {
		if r.bool() {
			*v = new(r.float())
		}
	}
	if r.bool() {
		bandwidth, edges := r.float(), make([]lpc.Edge, r.count(16))
		for i := range edges {
			edges[i] = lpc.Edge{I: r.int(), J: r.int(), Weight: r.float()}
		}
		var err error
		p.Graph, err = lpc.NewGraph(anchors.Rows, edges, bandwidth)
		r.require(err == nil, "the graph does not fit the anchors")
	}
	r.require(anchors.Cols == dim && p.Nearest <= anchors.Rows, "the anchors do not fit the columns or the code")
	r.require(name.Uses(p.Nearest) == scheme.Uses{
		Nearest: name.Uses(0).Nearest, FullDegrees: name.Uses(0).FullDegrees,
		Sigma: p.Sigma != nil, Lambda: p.Lambda != nil, Beta: p.Beta != nil, Graph: p.Graph != nil,
	}, "the parameters do not fit the scheme")
	return anchors.Rows, func(ctx context.Context) (*scheme.Coder[T], error) {
		return scheme.NewContext(ctx, name, anchors, p, 1)
	}
}
