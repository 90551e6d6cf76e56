package blas

import "github.com/localcode/localcode/kernel"

// solveVector sets v = A⁻¹·v. Unless the increment is 1, v must fit the workspace.
func (t *triangular[T]) solveVector(v *vector[T]) {
	if v.inc == 1 {
		t.solveSlice(v.data[:v.n])
		return
	}
	w, all := getWorkspace[T](), span{0, v.n}
	x := v.gather(all, w.x[:])
	t.solveSlice(x)
	v.scatter(all, x)
	w.release()
}

// solveSlice sets x = A⁻¹·x. It reads A by bands of its stored rows, each once. A kernel takes all of
// a band but its triangle on the diagonal.
func (t *triangular[T]) solveSlice(x []T) {
	const height = 8
	var few [height]T
	a, stride, n := t.a.stored.Data, t.a.stored.Stride, len(x)
	// The short band is the first, which leaves whole vectors of unknowns.
	for done, rows := 0, (n-1)%height+1; done < n; done, rows = done+rows, height {
		lo, known, unknown := done, span{0, done}, span{done + rows, n}
		if t.upper {
			lo = n - done - rows
			known, unknown = span{n - done, n}, span{0, lo}
		}
		band, part, terms := a[lo*stride:], x[lo:lo+rows], few[:rows]
		if !t.a.transposed && done > 0 {
			kernel.DotRows(terms, x[known.lo:known.hi], band[known.lo:], stride)
			for i, dot := range terms {
				part[i] -= dot
			}
		}
		t.substitute(part, band[lo:])
		if t.a.transposed && unknown.len() > 0 {
			for i, v := range part {
				terms[i] = -v
			}
			kernel.AddRows(x[unknown.lo:unknown.hi], terms, band[unknown.lo:], stride, consecutive[:rows])
		}
	}
}

// substitute solves with the triangle that begins at a[0]. Each element waits for the one before, so that
// one stays in a register and enters last, and the division is done ahead.
func (t *triangular[T]) substitute(x, a []T) {
	down, across, first, step := t.a.stored.Stride, 1, 0, 1
	if t.a.transposed {
		down, across = across, down
	}
	row := 0
	if t.upper {
		row, down, across, first, step = (len(x)-1)*(down+across), -down, -across, len(x)-1, -1
	}
	var latest T
	for i := first; uint(i) < uint(len(x)); i, row = i+step, row+down {
		sum, at := x[i], row
		if i != first {
			for k := first; k != i-step; k, at = k+step, at+across {
				sum -= a[at] * x[k]
			}
			sum -= a[at] * latest
			at += across
		}
		switch {
		case t.unit:
		case hasReciprocal(a[at]):
			sum *= 1 / a[at]
		default:
			sum /= a[at]
		}
		x[i], latest = sum, sum
	}
}
