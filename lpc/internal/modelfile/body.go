// Package modelfile reads and writes the format of docs/model-file.md.
package modelfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// The fewest bytes that an item of each list takes.
const edgeBytes, typeBytes, notationBytes = 16, 16, 24

// These bound the work that a file can ask for on each row.
const maxMembers, maxStages = 16, 16

// Write writes a file of the current version. If it is past MaxSize, it writes nothing.
func Write[T kernel.Float](dst io.Writer, p Parts[T]) error {
	var w fieldWriter[T]
	least := w.schema(p.Schema)
	first := &p.Members[0]
	w.string(first.Settings)
	w.bool(p.NeedsFloat64)
	w.stages(first.Stages)
	w.coder(first.Coder)
	w.outputs(p)
	w.head(first.Head)
	w.bool(p.CodesCoder != nil)
	if p.CodesCoder != nil {
		w.coder(p.CodesCoder)
	}
	w.float(first.Weight)
	w.int(len(p.Members) - 1)
	for _, m := range p.Members[1:] {
		w.float(m.Weight)
		w.string(m.Settings)
		w.stages(m.Stages)
		w.coder(m.Coder)
		w.head(m.Head)
	}
	if short := least - len(w.body); short > 0 { // curves store nothing for a column that they ignore
		p.Members = slices.Clone(p.Members)
		p.Members[0].Settings += strings.Repeat(" ", short)
		return Write(dst, p)
	}
	return writeEnvelope(dst, kernel.Bits[T](), w.body)
}

// Read reads src to its end, and returns the parts, the file's version and the bits
// of its values. The budget is for build. Version 1 has no NeedsFloat64, and
// of the settings only the preprocessing.
func Read[T kernel.Float](ctx context.Context, src io.Reader, budget int64) (p Parts[T], version, bits int, err error) {
	h, body, err := readEnvelope(contextReader{ctx, src})
	if err != nil {
		return p, 0, 0, err
	}
	r := fieldReader[T]{body: body, bits: int(h.Bits)}
	p.Schema = r.schema(h.Version)
	p.Members = append(make([]Member[T], 0, maxMembers), Member[T]{Weight: 1}) // so that none moves
	first, width := &p.Members[0], p.Len()
	if h.Version == 1 {
		width = r.stagesOfVersion1(first, width)
	} else {
		first.Settings, p.NeedsFloat64 = r.string(), r.bool()
		width = r.stages(first, width)
	}
	anchors := r.coder(&first.Coder, width)
	if outputs := r.outputs(&p, h.Version); outputs > 0 {
		first.Head = r.head(anchors, outputs, width)
	}
	if h.Version > 2 {
		if r.bool() {
			r.coder(&p.CodesCoder, width)
		}
		r.otherMembers(&p)
	}
	if !r.require(len(r.body) == 0, "there are bytes after the last field") {
		return p, 0, 0, r.err
	}
	return p, int(h.Version), r.bits, build(ctx, r.coders, budget, len(body))
}

// otherMembers reads the first member's weight, and the members after it.
func (r *fieldReader[T]) otherMembers(p *Parts[T]) {
	first := &p.Members[0]
	first.Weight = r.float()
	total, least, n := first.Weight, first.Weight, r.int()
	r.require(n == 0 || n < maxMembers && first.Head != nil, "there are too many members")
	for ; n > 0 && r.err == nil; n-- {
		p.Members = append(p.Members, Member[T]{Weight: r.float(), Settings: r.string()})
		m := &p.Members[len(p.Members)-1]
		width := r.stages(m, p.Len())
		m.Head = r.head(r.coder(&m.Coder, width), first.Head.Classes(), width)
		total, least = total+m.Weight, min(least, m.Weight)
	}
	r.require(least >= 0 && math.Abs(total-1) <= 1e-9, "the members' weights are not shares of 1")
}

// A storedCoder has only been read, so that the costly building can wait for the end of the file.
type storedCoder[T kernel.Float] struct {
	dst     **scheme.Coder[T]
	name    scheme.Name
	anchors blas.Matrix[T]
	params  scheme.Params
}

// build makes the coders, unless their memory is out of proportion to the size of their file. A scheme
// with a λ solves a system as large as a code is wide, and that may take three square matrices of
// float64. Together they may use 32 bytes for each of the file's, and the budget.
func build[T kernel.Float](ctx context.Context, coders []storedCoder[T], budget int64, size int) (err error) {
	excess, widest := -32*int64(size), int64(0)
	for _, c := range coders {
		if err := c.params.Check(c.name, c.anchors.Rows); err != nil {
			return fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		if width := int64(cmp.Or(c.params.Nearest, c.anchors.Rows)); c.params.Lambda != nil {
			excess, widest = excess+3*8*width*width, max(widest, width)
		}
	}
	if widest > 0 && excess > budget {
		return fmt.Errorf("%w: with a system of order %d it needs %d MiB, and the LoadBudget is %d MiB",
			ErrBudget, widest, excess>>20+1, budget>>20)
	}
	for _, c := range coders {
		if *c.dst, err = scheme.NewContext(ctx, c.name, c.anchors, c.params, 1); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrCorrupt, err))
		}
	}
	return nil
}

func (w *fieldWriter[T]) stages(stages []transform.Stage[T]) {
	w.int(len(stages))
	for _, stage := range stages {
		kind, values := stage.Parameters()
		w.string(kind)
		w.matrix(values)
	}
}

// stages reads those of a member, and returns the width to which they take a row.
func (r *fieldReader[T]) stages(m *Member[T], width int) int {
	for n := r.int(); n > 0 && r.err == nil; n-- {
		width = r.addStage(m, width, r.string(), r.matrix())
	}
	return width
}

func (r *fieldReader[T]) addStage(m *Member[T], width int, kind string, values blas.Matrix[T]) int {
	stage, ok := transform.Restore(kind, values, width)
	if !r.require(ok && len(m.Stages) < maxStages, "the preprocessing is unknown or does not fit the columns") {
		return width
	}
	m.Stages = append(m.Stages, stage)
	return stage.Width(width)
}

// stagesOfVersion1 reads a scaling and perhaps a projection, and the one setting that they name.
func (r *fieldReader[T]) stagesOfVersion1(m *Member[T], width int) int {
	name := r.string()
	m.Settings = `{"Preprocessing":"` + name + `"}`
	kinds := map[string]string{"center": "scale", "standardize": "scale", "whiten": "scale", "robust": "asinh"}
	if kind := kinds[name]; kind != "" {
		shift, factor := r.matrix().Data, r.matrix().Data
		if n := len(shift); r.require(n == len(factor), "the preprocessing does not fit the columns") {
			r.addStage(m, width, kind, blas.Matrix[T]{Rows: 2, Cols: n, Stride: n, Data: append(shift, factor...)})
		}
	} else if name != "none" && r.require(name == "center-l2", "the preprocessing is unknown") {
		r.addStage(m, width, name, blas.Matrix[T]{})
	}
	if r.bool() {
		r.addStage(m, width, "shift", r.matrix())
		return r.addStage(m, width, "project", r.matrix())
	}
	return width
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

// coder reads one that is to be built at dst, and returns its number of anchors.
func (r *fieldReader[T]) coder(dst **scheme.Coder[T], dim int) int {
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
	r.coders = append(r.coders, storedCoder[T]{dst, name, anchors, p})
	return anchors.Rows
}

func (w *fieldWriter[T]) outputs(p Parts[T]) {
	w.bool(p.Regresses)
	if p.Regresses {
		w.float(p.Offset)
		w.float(p.Scale)
		w.float(p.Least)
		w.float(p.Most)
	} else {
		w.strings(p.Labels)
	}
}

// outputs reads the labels or the units, and returns the number of scores.
func (r *fieldReader[T]) outputs(p *Parts[T], version uint32) int {
	if p.Regresses = version > 1 && r.bool(); !p.Regresses {
		p.Labels = r.strings(llsvm.MaxClasses)
		return len(p.Labels)
	}
	p.Units = Units{Offset: r.float(), Scale: r.float(), Least: math.Inf(-1), Most: math.Inf(1)}
	if version > 2 {
		p.Least, p.Most = r.float(), r.float()
	}
	const limit = check.MaxMagnitude
	r.require(p.Least <= p.Most && p.Least <= limit && p.Most >= -limit, "the values have no range")
	r.require(math.Abs(p.Offset) <= limit && math.Abs(p.Scale) <= 2*limit, "the targets are out of range")
	return 1
}

func (w *fieldWriter[T]) head(head *llsvm.Classifier[T]) {
	if head != nil {
		w.matrix(head.Weights())
		w.float(head.Temperature())
	}
}

func (r *fieldReader[T]) head(anchors, outputs, dim int) *llsvm.Classifier[T] {
	weights, temperature := r.matrix(), r.float()
	head, err := llsvm.New(weights, anchors, outputs)
	if err == nil {
		head, err = head.WithTemperature(temperature)
	}
	r.require(err == nil && weights.Cols == dim+1, "the head does not fit the coder")
	return head
}
