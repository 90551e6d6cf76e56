package llsvm

import (
	"context"
	"sync"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// A featureMap takes rows to where eq. 1 is linear. There a row is
//
//	φ = (γ, ρ) ⊗ (x/radius, bias),
//
// and one class's weights are a matrix with a row for each anchor, and a last
// one for the shared term.
type featureMap[T kernel.Float] struct {
	Options
	coder  lpc.Coder[T]
	radius float64 // 0 until the first rows are seen
}

// encode checks examples, and returns their codes.
func (s *featureMap[T]) encode(ctx context.Context, ex Examples[T]) (*lpc.Codes[T], error) {
	if err := ex.check(s.coder.Dim(), s.Classes); err != nil {
		return nil, err
	}
	if s.radius == 0 {
		s.radius = radius(ex.Rows)
	}
	codes := s.coder.NewCodes(ex.Rows.Rows)
	return codes, lpc.EncodeAll(ctx, s.coder, codes, ex.Rows, s.Workers)
}

// newWeights returns zero weights for each class.
func (s *featureMap[T]) newWeights() []blas.Matrix[T] {
	weights := make([]blas.Matrix[T], s.Classes)
	for class := range weights {
		weights[class] = aligned[T](s.coder.Anchors().Rows+1, s.coder.Dim()+1)
	}
	return weights
}

// eachClass shares the classes among the workers.
func (s *featureMap[T]) eachClass(
	ctx context.Context, rows blas.Matrix[T], codes *lpc.Codes[T], do func(class int, f *features[T]) error,
) error {
	var mu sync.Mutex
	done := 0
	s.report(0, s.Classes)
	return parallel.EachBlock(ctx, s.Classes, 1, s.Workers, func() func(int, int) error {
		f := s.newFeatures(rows, codes)
		return func(class, _ int) error {
			err := do(class, f)
			mu.Lock()
			defer mu.Unlock()
			done++
			s.report(done, s.Classes)
			return err
		}
	})
}

// classifier returns the classifier of the original rows, given a function that
// adds a multiple of one of a class's rows of weights to dst.
func (s *featureMap[T]) classifier(add func(dst []T, factor float64, class, row int)) (*Classifier[T], error) {
	anchors, dim := s.coder.Anchors().Rows, s.coder.Dim()
	// Where Σγ = 1, adding w₀ to every anchor's weights is the same as adding it once.
	apart := s.Shared > 0 && !s.coder.SumsToOne()
	blocks := anchors
	if apart {
		blocks++
	}
	weights := blas.NewMatrix[T](blocks*s.Classes, dim+1)
	for i := range weights.Rows {
		w, anchor, class := weights.Row(i), i/s.Classes, i%s.Classes
		if anchor < anchors {
			add(w, 1, class, anchor)
		}
		if anchor == anchors || !apart {
			add(w, s.Shared, class, anchors)
		}
		kernel.Rescale(w[:dim], w[:dim], 0, T(1/s.radius))
		w[dim] *= T(s.bias())
	}
	return New(weights, anchors, s.Classes)
}

// features is φ for one example at a time.
type features[T kernel.Float] struct {
	rows  blas.Matrix[T]
	codes *lpc.Codes[T]
	scale T

	index    []int32
	code     []T // (γ, ρ)
	x, mixed []T
}

func (s *featureMap[T]) newFeatures(rows blas.Matrix[T], codes *lpc.Codes[T]) *features[T] {
	f := &features[T]{rows: rows, codes: codes, scale: T(1 / s.radius)}
	f.index, f.code = sample.All[int32](codes.Width), make([]T, codes.Width)
	if s.Shared > 0 {
		f.index, f.code = append(f.index, int32(s.coder.Anchors().Rows)), append(f.code, T(s.Shared))
	}
	// The padding is zero in x and in the weights, and saves the kernels their tails.
	f.x, f.mixed = aligned[T](1, rows.Cols+1).Data, aligned[T](1, rows.Cols+1).Data
	f.x[rows.Cols] = T(s.bias())
	return f
}

// load makes example order[n] the current one, and prefetches a later one.
func (f *features[T]) load(order []int32, n int) (example int) {
	if n+2 < len(order) {
		index, code := f.codes.Row(int(order[n+2]))
		special.Prefetch(index)
		special.Prefetch(code)
		special.Prefetch(f.rows.Row(int(order[n+2])))
	}
	i := int(order[n])
	index, code := f.codes.Row(i)
	copy(f.index, index)
	copy(f.code, code)
	kernel.Rescale(f.x[:f.rows.Cols], f.rows.Row(i), 0, f.scale)
	return i
}

// sqNorm returns φ·φ.
func (f *features[T]) sqNorm() float64 {
	return float64(kernel.Dot(f.code, f.code)) * float64(kernel.Dot(f.x, f.x))
}

// dot returns w·φ.
func (f *features[T]) dot(w blas.Matrix[T]) float64 {
	clear(f.mixed)
	kernel.AddRows(f.mixed, f.code, w.Data, w.Stride, f.index)
	return float64(kernel.Dot(f.mixed, f.x))
}

// addTo adds alpha·φ to w.
func (f *features[T]) addTo(w blas.Matrix[T], alpha float64) {
	for j, row := range f.index {
		kernel.Axpy(w.Data[int(row)*w.Stride:][:w.Stride], T(alpha)*f.code[j], f.x)
	}
}

// sign returns 1 if an example's label is the class, and otherwise −1.
func sign(label, class int) float64 {
	if label == class {
		return 1
	}
	return -1
}

// checkEvery is the number of examples between looks at a context.
const checkEvery = 256
