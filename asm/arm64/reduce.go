package main

// A reduction is a sum over the elements of two vectors.
type reduction struct {
	name string
	step func(p precision, sum, x, y vector)
}

var (
	dot    = reduction{"dot", precision.addProduct}
	sqDist = reduction{"sqDist", func(p precision, sum, x, y vector) {
		scope(func() {
			d := newVector()
			p.sub(d, x, y)
			p.addProduct(sum, d, d)
		})
	}}
)

// Each sum is kept in parts, which span so many bytes. SqDistError in package
// kernel counts on at least four parts.
const (
	partsAlone  = 4 * vectorBytes
	partsInRows = 2 * vectorBytes
)

// reduce returns r of each of xs with each of ys over n elements, in element 0 of
// sums[i*len(ys)+j]. It consumes the pointers and n.
func (p precision) reduce(r reduction, xs, ys []register, n register, partBytes int) (sums []vector) {
	parts := several(len(xs)*len(ys), func() []vector { return zeros(partBytes) })
	p.eachSpan(n, partBytes, func(bytes int) {
		var left [][]vector
		for _, x := range xs {
			left = append(left, load(x, 0, bytes))
		}
		for j, y := range ys {
			scope(func() {
				right := load(y, 0, bytes)
				for i := range xs {
					for v := range right {
						r.step(p, parts[i*len(ys)+j][v], left[i][v], right[v])
					}
				}
			})
		}
		advance(bytes, xs...)
		advance(bytes, ys...)
	})
	for _, part := range parts {
		sum := p.fold(part)
		for range log2(p.width()) {
			p.addPairs(sum, sum, sum)
		}
		sums = append(sums, sum)
	}
	return sums
}

// fold adds vectors by halves, into the first.
func (p precision) fold(parts []vector) vector {
	for half := len(parts) / 2; half > 0; half /= 2 {
		each(p.add, parts[:half], parts, parts[half:])
	}
	return parts[0]
}

// storeSums writes each sum to dst, and moves dst on by a step after each.
func (p precision) storeSums(dst register, step int, sums []vector) {
	for i, sum := range sums {
		store(dst, i*step, p.size, sum)
	}
	advance(len(sums)*step, dst)
}

func (p precision) pair(r reduction) {
	p.function(r.name, "(x, y *T, lenX int) T", "", func() { p.returnSum(r, arg("x"), arg("y")) })
}

func (p precision) sqNorm() {
	p.function("sqNorm", "(x *T, lenX int) T", "", func() { p.returnSum(dot, arg("x"), arg("x")) })
}

func (p precision) returnSum(r reduction, x, y register) {
	sums := p.reduce(r, []register{x}, []register{y}, arg("lenX"), partsAlone)
	emit("%s F%d, %s", moves[p.size], sums[0], frame["ret"])
}

func (p precision) rows(r reduction) {
	p.function(r.name+"Rows", "(dst, x, a *T, lenDst, lenX, stride int)", "", func() {
		dst, a, stride := arg("dst"), arg("a"), p.strideArg("stride")
		eachHeight(arg("lenDst"), func(height int) {
			sums := p.reduce(r, []register{arg("x")}, takeRows(a, stride, height), arg("lenX"), partsInRows)
			p.storeSums(dst, p.size, sums)
		})
	})
}

func (p precision) dotRowsTwice() {
	p.function("dotRowsTwice", "(dst0, dst1, x0, x1, a *T, lenDst0, lenX0, stride int)", "", func() {
		dst0, dst1, a, stride := arg("dst0"), arg("dst1"), arg("a"), p.strideArg("stride")
		eachHeight(arg("lenDst0"), func(height int) {
			xs := []register{arg("x0"), arg("x1")}
			sums := p.reduce(dot, xs, takeRows(a, stride, height), arg("lenX0"), partsInRows)
			p.storeSums(dst0, p.size, sums[:height])
			p.storeSums(dst1, p.size, sums[height:])
		})
	})
}

func (p precision) sqDistPicked() {
	p.function("sqDistPicked", "(dst, x, a *T, index *int32, k, lenX, stride int)", "", func() {
		dst, a, index, stride := arg("dst"), arg("a"), arg("index"), p.strideArg("stride")
		eachHeight(arg("k"), func(height int) {
			rows := several(height, func() register {
				row := pickRow(a, stride, index)
				advance(4*group/p.size, index)
				return row
			})
			p.storeSums(dst, group, p.reduce(sqDist, []register{arg("x")}, rows, arg("lenX"), partsInRows))
		})
	})
}

func (p precision) sqDistPanel() {
	p.function("sqDistPanel", "(dst, x, panel *T, lenX int)", "", func() {
		x, panel, depth := arg("x"), arg("panel"), arg("lenX")
		parts := several(4, func() []vector { return zeros(group) })
		for _, steps := range []int{len(parts), 1} {
			countDown(depth, steps, func() {
				for k, part := range parts[:steps] {
					scope(func() {
						d := load(panel, k*group, group)
						eachWith(p.sub, d, d, p.nextSplat(x))
						each(p.addProduct, part, d, d)
					})
				}
				advance(steps*group, panel)
			})
		}
		each(p.add, parts[0], parts[0], parts[2])
		each(p.add, parts[1], parts[1], parts[3])
		each(p.add, parts[0], parts[0], parts[1])
		store(arg("dst"), 0, group, parts[0]...)
	})
}
