package solve

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// A Lasso is the scratch space of one goroutine for minimising
//
//	½·xᵀGx − cᵀx + Σ penalty[i]·|x[i]|
//
// where G is symmetric positive semidefinite and stored in full, c is in the
// range of G, and no penalty is negative. To code a vector y on the rows of a
// dictionary V, take G = V·Vᵀ and c = V·y. An infinite penalty holds its
// variable at zero.
//
// A minimiser is an x whose correlations r = c − Gx satisfy
//
//	r[i] = penalty[i]·sign(x[i])  where x[i] ≠ 0
//	|r[i]| ≤ penalty[i]           where x[i] = 0
//
// [Lasso.LARS] and [Lasso.FeatureSign] report whether they met these
// conditions to within rounding error: a modest multiple of
//
//	roundoff · ν[i] · (max |c[j]|/ν[j] + Σ ν[j]·|x[j]|),  ν[i] = √G[i][i]
//
// Where there are several minimisers, the two may return different ones. They
// overwrite x with finite numbers even when they fail, and do not allocate.
type Lasso[T kernel.Float] struct {
	// The solvers work on y[i] = ν[i]·x[i]/scale. The matrix H of that problem
	// has a unit diagonal and the largest |c[i]| is 1, so that one tolerance
	// serves every variable and no product overflows.
	gram    blas.Matrix[T]
	scale   float64
	inverse []T // 1/ν, or 0 for a zero column
	c       []T
	penalty []T

	correlation []T // c − H·y
	sign        []T // ±1 for an active variable, otherwise 0
	rate, slope []T // how fast the bounds and the correlations fall, along the path of LARS

	// These follow the order of the active variables.
	active    []int32
	y         []T
	direction []T
	scratch   []T
	factor    updatableCholesky[T]
}

const badPenalty = "solve: negative penalty"

// NewLasso returns scratch space for problems of n variables. It holds about
// n²/2 numbers.
func NewLasso[T kernel.Float](n int) *Lasso[T] {
	if n < 0 {
		panic(badShape)
	}
	vector := func() []T { return make([]T, n) }
	return &Lasso[T]{
		inverse: vector(), c: vector(), penalty: vector(),
		correlation: vector(), sign: vector(), rate: vector(), slope: vector(),
		active: make([]int32, n), y: vector(), direction: vector(), scratch: vector(),
		factor: newUpdatableCholesky[T](n),
	}
}

// load checks and scales a problem, and starts from y = 0. It returns false
// if it can already tell that there is no minimiser.
func (s *Lasso[T]) load(x []T, gram blas.Matrix[T], c, penalty []T) (ok bool) {
	n := len(s.c)
	mustHaveShape(gram, n, n)
	if len(x) != n || len(c) != n || len(penalty) != n {
		panic(badShape)
	}
	s.gram, s.active, s.y, s.factor.order = gram, s.active[:0], s.y[:0], 0
	clear(s.sign)

	ok, s.scale = true, fp.Tiny[float64]()
	for i, p := range penalty {
		if p < 0 {
			panic(badPenalty)
		}
		diagonal := float64(gram.Data[i*gram.Stride+i])
		if diagonal == 0 {
			s.inverse[i], ok = 0, ok && abs(c[i]) <= p
			continue
		}
		s.inverse[i] = T(1 / math.Sqrt(diagonal))
		ok = ok && s.inverse[i] > 0 && p >= 0 // neither is NaN
		if size := math.Abs(float64(c[i])) * float64(s.inverse[i]); size > s.scale || math.IsNaN(size) {
			s.scale = size
		}
	}
	const prohibitive = 0x1p60 // no correlation reaches it, and sums of it stay finite
	for i, inverse := range s.inverse {
		s.c[i], s.penalty[i] = T(float64(c[i])*float64(inverse)/s.scale), prohibitive
		if p := float64(penalty[i]) * float64(inverse) / s.scale; p < prohibitive && inverse > 0 {
			s.penalty[i] = T(p)
		}
	}
	return ok && s.scale <= math.MaxFloat64
}

// store sets x from y. If an element is not finite, it sets x to zero and
// returns false.
func (s *Lasso[T]) store(x []T) (ok bool) {
	s.gram = blas.Matrix[T]{}
	clear(x)
	for k, i := range s.active {
		v := float64(s.y[k]) * s.scale * float64(s.inverse[i])
		if !(math.Abs(v) <= fp.Huge[T]()) {
			clear(x)
			return false
		}
		x[i] = T(v)
	}
	return true
}

// enter makes variable i the last active one, at zero.
func (s *Lasso[T]) enter(i int, sign T) {
	row, h := s.gram.Row(i), s.scratch[:len(s.active)]
	for k, j := range s.active {
		h[k] = row[j] * s.inverse[i] * s.inverse[j]
	}
	s.factor.extend(h)
	s.active, s.y, s.sign[i] = append(s.active, int32(i)), append(s.y, 0), sign
}

// leave fixes the kth active variable at zero.
func (s *Lasso[T]) leave(k int) {
	s.factor.remove(k)
	s.sign[s.active[k]] = 0
	s.active, s.y = slices.Delete(s.active, k, k+1), slices.Delete(s.y, k, k+1)
}

// multiply sets dst to the product of the active columns of H and v.
func (s *Lasso[T]) multiply(dst, v []T) {
	weights := s.scratch[:len(v)]
	for k, i := range s.active {
		weights[k] = v[k] * s.inverse[i]
	}
	clear(dst)
	kernel.AddRows(dst, weights, s.gram.Data, s.gram.Stride, s.active)
	for i, inverse := range s.inverse[:len(dst)] {
		dst[i] *= inverse
	}
}

// firstZero returns the active variable that first reaches zero as y moves
// along d, and the step to there. If none does before limit, it returns −1
// and limit.
func (s *Lasso[T]) firstZero(d []T, limit T) (first int, step T) {
	first, step = -1, limit
	for k, i := range s.active {
		if height, fall := s.sign[i]*s.y[k], -s.sign[i]*d[k]; height < step*fall && fall > 0 {
			first, step = k, max(height, 0)/fall
		}
	}
	return first, step
}

// roundingError estimates the rounding error of the correlations at a y of the given
// ℓ1 norm.
func (s *Lasso[T]) roundingError(norm T) T {
	return T(4*math.Sqrt(float64(len(s.active)+4))*fp.Roundoff[T]()) * (1 + norm)
}

// maxSteps is more steps than either solver takes unless it goes in circles.
func (s *Lasso[T]) maxSteps() int { return 8*len(s.c) + 32 }

func abs[T kernel.Float](v T) T { return T(math.Abs(float64(v))) }

func signOf[T kernel.Float](v T) T { return T(math.Copysign(1, float64(v))) }

func norm1[T kernel.Float](x []T) (sum T) {
	for _, v := range x {
		sum += abs(v)
	}
	return sum
}
