// Package modelfile reads and writes the format of docs/model-file.md.
package modelfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// Parts are what a model consists of.
type Parts[T kernel.Float] struct {
	column.Schema
	Settings string // JSON
	// NeedsFloat64 says that rounding the rows to float32 would change the results.
	NeedsFloat64 bool
	Stages       []transform.Stage[T]
	Coder        *scheme.Coder[T]
	// CodesCoder, if not nil, gives the codes of a plainly linear model, whose Coder has one anchor.
	CodesCoder *scheme.Coder[T]
	Labels     []string
	Head       *llsvm.Classifier[T] // nil if the model only encodes

	// A head that regresses has one score and no labels.
	Regresses bool
	Units
}

// IsLinear reports whether the model is plainly linear: its one anchor always has the weight 1.
func (p *Parts[T]) IsLinear() bool {
	return p.Head != nil && p.Coder.Anchors().Rows == 1 && p.Coder.SumsToOne()
}

// Units turn the score of a regression into its value.
type Units struct {
	Offset, Scale float64
	Least, Most   float64 // which may be infinite
}

// Value returns Offset + Scale·score, held between Least and Most.
func (u *Units) Value(score float64) float64 {
	return min(max(u.Offset+u.Scale*score, u.Least), u.Most)
}

// The fewest bytes that an item of each list takes.
const edgeBytes, typeBytes, notationBytes = 16, 16, 24

// maxStages bounds the work that a file can ask for on each row.
const maxStages = 16

// Write writes a file of the current version. If it is past MaxSize, it writes nothing.
func Write[T kernel.Float](dst io.Writer, p Parts[T]) error {
	var w fieldWriter[T]
	least := w.schema(p.Schema)
	w.string(p.Settings)
	w.bool(p.NeedsFloat64)
	w.int(len(p.Stages))
	for _, stage := range p.Stages {
		kind, values := stage.Parameters()
		w.string(kind)
		w.matrix(values)
	}
	w.coder(p.Coder)
	w.head(p)
	w.bool(p.CodesCoder != nil)
	if p.CodesCoder != nil {
		w.coder(p.CodesCoder)
	}
	if short := least - len(w.body); short > 0 { // curves store nothing for a column that they ignore
		p.Settings += strings.Repeat(" ", short)
		return Write(dst, p)
	}
	return writeEnvelope(dst, kernel.Bits[T](), w.body)
}

// Read reads src to its end, and returns the parts, the file's version and the bits
// of its values. The budget is for checkBudget. Version 1 has no NeedsFloat64, and
// of the settings only the preprocessing.
func Read[T kernel.Float](ctx context.Context, src io.Reader, budget int64) (p Parts[T], version, bits int, err error) {
	h, body, err := readEnvelope(contextReader{ctx, src})
	if err != nil {
		return p, 0, 0, err
	}
	r := fieldReader[T]{body: body, bits: int(h.Bits)}
	p.Schema = r.schema(h.Version)
	width := p.Len()
	addStage := func(kind string, values blas.Matrix[T]) {
		stage, ok := transform.Restore(kind, values, width)
		if r.require(ok && len(p.Stages) < maxStages, "the preprocessing is unknown or does not fit the columns") {
			p.Stages, width = append(p.Stages, stage), stage.Width(width)
		}
	}
	if h.Version == 1 {
		p.Settings = r.stagesOfVersion1(addStage)
	} else {
		p.Settings, p.NeedsFloat64 = r.string(), r.bool()
		for n := r.int(); n > 0 && r.err == nil; n-- {
			addStage(r.string(), r.matrix())
		}
	}
	coders := []storedCoder[T]{r.coder(&p.Coder, width)}
	r.head(&p, h.Version, coders[0].anchors.Rows, width)
	if h.Version > 2 && r.bool() {
		coders = append(coders, r.coder(&p.CodesCoder, width))
	}
	if !r.require(len(r.body) == 0, "there are bytes after the last field") {
		return p, 0, 0, r.err
	}
	for _, c := range coders {
		if err := c.build(ctx, budget, len(body)); err != nil {
			return p, 0, 0, err
		}
	}
	return p, int(h.Version), r.bits, nil
}

// A storedCoder has only been read, so that the costly building can wait for the end of the file.
type storedCoder[T kernel.Float] struct {
	dst     **scheme.Coder[T]
	name    scheme.Name
	anchors blas.Matrix[T]
	params  scheme.Params
}

func (c storedCoder[T]) build(ctx context.Context, budget int64, size int) error {
	err := c.params.Check(c.name, c.anchors.Rows)
	if err == nil {
		if err := checkBudget(cmp.Or(c.params.Nearest, c.anchors.Rows), c.params, budget, size); err != nil {
			return err
		}
		*c.dst, err = scheme.NewContext(ctx, c.name, c.anchors, c.params, 1)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrCorrupt, err))
	}
	return nil
}

// checkBudget refuses a coder whose memory is out of proportion to its file. A scheme
// with a λ solves a system as large as a code is wide, and that may take three square
// matrices of float64. They may use 32 bytes for each of the file's, and the budget.
func checkBudget(width int, p scheme.Params, budget int64, size int) error {
	if excess := 3*8*int64(width)*int64(width) - 32*int64(size); p.Lambda != nil && excess > budget {
		return fmt.Errorf("%w: its system of order %d needs %d MiB, and the LoadBudget is %d MiB",
			ErrBudget, width, excess>>20+1, budget>>20)
	}
	return nil
}

// stagesOfVersion1 reads a scaling and perhaps a projection, and returns the one setting that they name.
func (r *fieldReader[T]) stagesOfVersion1(add func(kind string, values blas.Matrix[T])) (settings string) {
	name := r.string()
	kinds := map[string]string{"center": "scale", "standardize": "scale", "whiten": "scale", "robust": "asinh"}
	if kind := kinds[name]; kind != "" {
		shift, factor := r.matrix().Data, r.matrix().Data
		if r.require(len(shift) == len(factor), "the preprocessing does not fit the columns") {
			add(kind, blas.Matrix[T]{Rows: 2, Cols: len(shift), Stride: len(shift), Data: append(shift, factor...)})
		}
	} else if name != "none" && r.require(name == "center-l2", "the preprocessing is unknown") {
		add(name, blas.Matrix[T]{})
	}
	if r.bool() {
		add("shift", r.matrix())
		add("project", r.matrix())
	}
	return `{"Preprocessing":"` + name + `"}`
}

// The graph is stored, not rebuilt, because anchors may have moved since it was made.
func (w *fieldWriter[T]) coder(c *scheme.Coder[T]) {
	p := c.Params()
	w.string(string(c.Name()))
	w.matrix(c.Anchors())
	w.int(p.Nearest)
	w.bool(p.FullDegrees)
	for _, v := range []*float64{p.Sigma, p.Lambda, p.Beta} {
		w.bool(v != nil)
		if v != nil {
			w.float(*v)
		}
	}
	w.bool(p.Graph != nil)
	if p.Graph == nil {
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

func (r *fieldReader[T]) coder(dst **scheme.Coder[T], dim int) storedCoder[T] {
	name, anchors := scheme.Name(r.string()), r.matrix()
	p := scheme.Params{Nearest: r.int(), FullDegrees: r.bool()}
	for _, v := range []**float64{&p.Sigma, &p.Lambda, &p.Beta} {
		if r.bool() {
			*v = new(r.float())
		}
	}
	if r.bool() {
		bandwidth, edges := r.float(), make([]lpc.Edge, r.count(edgeBytes))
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
	return storedCoder[T]{dst, name, anchors, p}
}

func (w *fieldWriter[T]) head(p Parts[T]) {
	w.bool(p.Regresses)
	if p.Regresses {
		w.float(p.Offset)
		w.float(p.Scale)
		w.float(p.Least)
		w.float(p.Most)
	} else {
		w.strings(p.Labels)
	}
	if p.Head != nil {
		w.matrix(p.Head.Weights())
		w.float(p.Head.Temperature())
	}
}

func (r *fieldReader[T]) head(p *Parts[T], version uint32, anchors, dim int) {
	p.Regresses = version > 1 && r.bool()
	if p.Regresses {
		p.Units = Units{Offset: r.float(), Scale: r.float(), Least: math.Inf(-1), Most: math.Inf(1)}
		if version > 2 {
			p.Least, p.Most = r.float(), r.float()
		}
		const limit = check.MaxMagnitude
		r.require(p.Least <= p.Most && p.Least <= limit && p.Most >= -limit, "the values have no range")
		r.require(math.Abs(p.Offset) <= limit && math.Abs(p.Scale) <= 2*limit, "the targets are out of range")
	} else {
		p.Labels = r.strings(llsvm.MaxClasses)
	}
	if !p.Regresses && p.Labels == nil {
		return
	}
	weights, temperature := r.matrix(), r.float()
	head, err := llsvm.New(weights, anchors, max(len(p.Labels), 1))
	if err == nil {
		p.Head, err = head.WithTemperature(temperature)
	}
	r.require(err == nil && weights.Cols == dim+1, "the head does not fit the coder")
}
