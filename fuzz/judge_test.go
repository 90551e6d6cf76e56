package fuzz

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

var judgeGuards = map[string]float64{
	"coder built": 0.9, "row coded": 0.9, "lcc row coded": 0.8, "grsc row coded": 0.75,
	"κ ≤ 1e5": 0.6, "the rank is clear": 0.8, "float64 resolves the code": 0.8,
}

// A judge holds codes to the equations of their scheme, in float64.
type judge[T kernel.Float] struct {
	*property.Case
	coder   *scheme.Coder[T]
	params  scheme.Params
	anchors *mat.Dense
	graph   *mat.Dense // W, for the schemes that have one
}

func newJudge[T kernel.Float](c *property.Case, coder *scheme.Coder[T]) judge[T] {
	j, m := judge[T]{Case: c, coder: coder, params: coder.Params(), anchors: testkit.Dense(coder.Anchors())}, coder.Anchors().Rows
	if j.params.Graph != nil || coder.Name() == scheme.LLC && *j.params.Lambda == 0 {
		j.graph = mat.NewDense(m, m, nil)
	}
	if j.params.Graph != nil {
		for _, e := range j.params.Graph.Edges() {
			j.graph.Set(e.I, e.J, e.Weight)
			j.graph.Set(e.J, e.I, e.Weight)
		}
	}
	return j
}

// check checks codes that all claim to be that of x.
func (j judge[T]) check(x []float64, codes ...code) {
	near := oracle.Rank(j.anchors, x)[:j.coder.Width()]
	if j.params.Nearest == 0 {
		slices.Sort(near)
	}
	var checkWeights func([]float64)
	mayRefuse, guard := true, "row coded"
	switch name := j.coder.Name(); {
	case name == scheme.LPCS, name == scheme.LPC, name == scheme.LLC && *j.params.Lambda == 0:
		checkWeights, mayRefuse = j.laplacian(x, near)
	case name == scheme.LLC:
		checkWeights, mayRefuse = j.llc(x, near), false
	case name == scheme.LCC, name == scheme.GRSC:
		checkWeights, guard = j.lasso(x), string(name)+" row coded"
	case name == scheme.GOCC, name == scheme.COCC:
		checkWeights, mayRefuse = j.orthogonal(x), false
	default:
		checkWeights, mayRefuse = j.decay(x, near), false
	}

	for _, code := range codes {
		if !j.Guard(guard, code.weight != nil) {
			if !mayRefuse {
				j.Fatalf("%s refused the row %v", j.coder.Name(), x)
			}
			continue
		}
		if j.params.Nearest > 0 && !slices.EqualFunc(code.index, near, func(a int32, b int) bool { return int(a) == b }) {
			j.Fatalf("wrong neighbours %v, want %v", code.index, near)
		}
		if sum := floats.Sum(code.weight); !finite(code.weight) || j.coder.SumsToOne() && !(math.Abs(sum-1) <= testkit.Allowed[T](code.weight)) {
			j.Fatalf("%s: wrong weights %v, whose sum is %v", j.coder.Name(), code.weight, sum)
		}
		checkWeights(code.weight)
	}
}

// roundings bounds the relative error of sums in float64 over a row and then over a
// code, once in the coder and once here.
func (j judge[T]) roundings() float64 {
	return 2 * float64(j.coder.Dim()+j.coder.Width()+4) * fp.Roundoff[float64]()
}

// near returns a check that weights are within the tolerance of want. The
// reference is a float64 computation too, and doubt bounds what that leaves open.
func (j judge[T]) near(want []float64, doubt float64) func([]float64) {
	j.Guard("float64 resolves the code", doubt <= testkit.Allowed[T](want))
	return func(got []float64) {
		if miss, limit := floats.Distance(got, want, math.Inf(1)), max(testkit.Allowed[T](want), doubt); !(miss <= limit) || !finite(want) {
			j.Fatalf("%s: wrong weights %v, want %v ± %.2g; they miss by %.2g", j.coder.Name(), got, want, limit, miss)
		}
	}
}

func (j judge[T]) sqDists(x []float64, index []int) (d []float64) {
	for _, anchor := range index {
		d = append(d, oracle.SqDist(x, j.anchors.RawRowView(anchor)))
	}
	return d
}

// maxBackward is the promised backward error of LPC. An eigenvalue of 1e-10 counts
// as zero, and dropping it can leave its square root in the residual.
const maxBackward = 1e-5

// laplacian judges eq. 10. Only a code that may overflow can be refused.
func (j judge[T]) laplacian(x []float64, index []int) (check func([]float64), mayRefuse bool) {
	if len(index) == 1 {
		return j.near([]float64{1}, 0), false
	}
	problem := oracle.LPC{Anchors: j.anchors, W: j.graph, Lambda: *j.params.Lambda, FullDegrees: j.params.FullDegrees}.Problem(x, index)
	want, condition := problem.Minimizer()
	sensitivity := problem.Sensitivity(want)
	mayRefuse = !(1e5*sensitivity < fp.Huge[T]())
	forward := func([]float64) {}
	if j.Guard("the rank is clear", !math.IsInf(condition, 1)) {
		forward = j.near(want, j.roundings()*sensitivity)
	}
	if j.Guard("κ ≤ 1e5", condition <= 1e5) {
		return forward, mayRefuse
	}
	return func(got []float64) {
		forward(got)
		if e := problem.BackwardError(got); !(e <= maxBackward) {
			j.Fatalf("%s: wrong weights %v, with a backward error of %g", j.coder.Name(), got, e)
		}
	}, mayRefuse
}

// decay judges LGC, LSC and inverse distances. Each term is relative to the nearest's.
func (j judge[T]) decay(x []float64, index []int) func([]float64) {
	d, name, sqSigma := j.sqDists(x, index), j.coder.Name(), 0.0
	if j.params.Sigma != nil {
		sqSigma = *j.params.Sigma * *j.params.Sigma
	}
	least, nearest, want, doubt := slices.Min(d), floats.MinIdx(d), make([]float64, len(d)), 0.0
	term := func(d float64) float64 {
		switch {
		case d <= least:
			return 1
		case name == scheme.LGC:
			return math.Exp((least - d) / sqSigma)
		case name == scheme.LSC:
			return (sqSigma + least) / (sqSigma + d)
		}
		return math.Sqrt(least / d)
	}
	for i, di := range d {
		// How much of the term hangs on the rounding of two distances.
		slack := 2*j.roundings()*di + 4*fp.Tiny[float64]()
		if want[i] = term(di); i != nearest {
			doubt += 2 * (term(di-slack) - term(di+slack))
		}
	}
	floats.Scale(1/floats.Sum(want), want)
	return j.near(want, doubt)
}

// orthogonal judges eq. 17.
func (j judge[T]) orthogonal(x []float64) func([]float64) {
	unit := func(v []float64) (direction []float64, length float64) {
		direction = slices.Clone(v)
		if length = floats.Norm(v, 2); length > 0 {
			for i := range direction {
				direction[i] /= length
			}
		}
		return direction, length
	}
	x, _ = unit(x)
	want, shortest, size := make([]float64, j.coder.Width()), math.Inf(1), 0.0
	for i := range want {
		if _, length := unit(j.anchors.RawRowView(i)); length > 0 {
			shortest = min(shortest, length)
		}
	}
	for i := range want {
		if v, length := unit(j.anchors.RawRowView(i)); length > 0 {
			want[i], size = floats.Dot(x, v)*(shortest/length), size+shortest/length
		}
	}
	sum := floats.Norm(want, 1)
	if sum == 0 {
		return j.near(want, 1-1/(1+floats.Norm(x, 1))) // only a zero row is sure to have no projection
	}
	for i := range want {
		want[i] /= sum
	}
	checkWeights := j.near(want, 2*j.roundings()*size/sum)
	return func(got []float64) {
		if norm := floats.Norm(got, 1); norm != 0 && math.Abs(norm-1) > testkit.Allowed[T](nil) {
			j.Fatalf("%s: wrong weights %v, whose ℓ1 norm is %v", j.coder.Name(), got, norm)
		}
		checkWeights(got)
	}
}

// llc judges eq. 15, which is at its minimum if all elements of (Ψ + P)γ are equal,
// where P is the diagonal of penalties. Each element gets the interval that
// rounding allows it, and the intervals must meet.
func (j judge[T]) llc(x []float64, index []int) func([]float64) {
	n, d := len(index), j.sqDists(x, index)
	scale := max(floats.Max(d), fp.Tiny[float64]())
	logs, unsure := make([]float64, n), make([]float64, n) // of P/scale, and its relative error
	for i, di := range d {
		if j.params.Nearest > 0 {
			logs[i] = math.Log(max(*j.params.Lambda, 1e-12*float64(n))) + math.Log(floats.Sum(d)/scale)
		} else {
			exponent := 2 * di / *j.params.Sigma / *j.params.Sigma
			logs[i] = max(math.Log(*j.params.Lambda)-math.Log(scale)+min(exponent, 1e300), math.Log(1e-12*float64(n)*(di/scale)))
			unsure[i] = math.Expm1(min(j.roundings()*(exponent+1500), 100)) // a logarithm is under 750
		}
	}
	// The system is scaled for its least penalty to be at most 1. One of e¹⁵⁰ means no weight.
	shift := max(slices.Min(logs), 0)
	offsets, psi := mat.NewDense(n, len(x), nil), new(mat.Dense)
	offsets.Apply(func(i, k int, _ float64) float64 {
		return (j.anchors.At(index[i], k) - x[k]) / math.Sqrt(scale) * math.Exp(-shift/2)
	}, offsets)
	psi.Mul(offsets, offsets.T())
	penalty := func(i int) float64 { return math.Exp(min(logs[i]-shift, 150)) }
	relative := 8*j.roundings() + fp.Roundoff[T]()

	j.Guard("float64 resolves the code", slices.Max(unsure) <= testkit.Allowed[T](nil))
	return func(got []float64) {
		lo, hi := math.Inf(-1), math.Inf(1)
		for i, own := range got {
			gradient := penalty(i)*own + floats.Dot(psi.RawRowView(i), got)
			slack := penalty(i)*(unsure[i]*math.Abs(own)+max(fp.Tiny[T](), 1e-60)) + 1e-280
			if unsure[i] > 1 {
				continue
			}
			for k, w := range got {
				root := math.Sqrt((psi.At(i, i) + penalty(i)) * (psi.At(k, k) + penalty(k)))
				slack += relative * (psi.At(i, i) + psi.At(k, k) + root) * math.Abs(w)
			}
			lo, hi = max(lo, gradient-slack), min(hi, gradient+slack)
		}
		if !(lo <= hi) {
			j.Fatalf("llc: wrong weights %v, whose gradient runs from %g to %g at least", got, hi, lo)
		}
	}
}

// lasso judges eq. 16 and 18, halved.
func (j judge[T]) lasso(x []float64) func([]float64) {
	m := j.coder.Width()
	gram, correlation, penalty := blas.NewMatrix[float64](m, m), make([]float64, m), make([]float64, m)
	g := mat.NewDense(m, m, gram.Data)
	g.Mul(j.anchors, j.anchors.T())
	for i := range m {
		v := j.anchors.RawRowView(i)
		correlation[i], penalty[i] = floats.Dot(v, x), *j.params.Lambda*oracle.SqDist(x, v)/2
		if j.graph != nil {
			floats.AddScaled(gram.Row(i), -*j.params.Lambda, j.graph.RawRowView(i))
			gram.Row(i)[i] += *j.params.Lambda * floats.Sum(j.graph.RawRowView(i))
			penalty[i] = *j.params.Beta / 2
		}
	}
	return func(got []float64) {
		// A correlation is rounded in proportion to ‖v‖‖x‖, however much of it cancels.
		checkLasso[T](j.Case, gram, correlation, penalty, got, lassoError[float64](m)+j.roundings()+fp.Roundoff[T](), j.roundings()*floats.Norm(x, 2))
	}
}
