package kernel

import "math"

// Padding is the multiple of elements that [SpreadRows] and [Adam] work in: a whole
// number of vectors on every path.
const Padding = 16

// SpreadRows adds alpha[i]·x to a[index[i]*stride:][:len(x)] for each i in order,
// which is the transpose of [AddRows]. The length of x is a multiple of [Padding].
func SpreadRows[T Float](a []T, stride int, index []int32, alpha, x []T) {
	checkPicked(len(a), len(x), stride, index, len(alpha))
	if len(x)%Padding != 0 {
		panic(badLength)
	}
	if int64(len(index))*int64(len(x)) <= chunk {
		spreadRows(a, stride, index, alpha, x)
		return
	}
	for i, row := range index {
		Axpy(a[int(row)*stride:][:len(x)], alpha[i], x)
	}
}

// DotPicked sets dst[i] to the dot product of x and a[index[i]*stride:][:len(x)].
func DotPicked[T Float](dst, x, a []T, stride int, index []int32) {
	checkPicked(len(a), len(x), stride, index, len(dst))
	if int64(len(index))*int64(len(x)) <= chunk {
		dotPicked(dst, x, a, stride, index)
		return
	}
	for i, row := range index {
		dst[i] = Dot(x, a[int(row)*stride:][:len(x)])
	}
}

// Place packs a position among the rows of a table, below 2¹⁶, for [AddBetween]. It
// keeps 16 binary places.
func Place(position float64) uint32 { return uint32(position*(1<<16) + 0.5) }

// AddBetween interpolates linearly in the table a, whose rows are as long as x. For each
// [Place] k + f, it adds (1 − f)·a[k] + f·a[k+1] to x. A k with no row after it counts as
// the last that has one. The length of x is a positive multiple of [Padding].
func AddBetween[T Float](x, a []T, places []uint32) {
	if len(places) > 0 {
		addBetween(x, a, places, len(x), lastBefore(len(a), len(x), len(places)))
	}
}

// SpreadBetween is the transpose of [AddBetween]: it adds (1 − f)·x to a[k] and f·x to a[k+1].
func SpreadBetween[T Float](a, x []T, places []uint32) {
	if len(places) > 0 {
		spreadBetween(a, x, places, len(x), lastBefore(len(a), len(x), len(places)))
	}
}

// lastBefore checks a table, and returns its last row but one.
func lastBefore(length, cols, places int) int {
	if cols == 0 || cols%Padding != 0 || length/2 < cols || int64(cols)*int64(places) > 8*chunk {
		panic(badLength)
	}
	return length/cols - 2
}

// QuickSoftmax is [Softmax] in place at temperature 1, with the exponential of [DecayLanes].
func QuickSoftmax[T Float](x []T) {
	if len(x) < 4 {
		Softmax(x, x, 1)
		return
	}
	top := x[0]
	for _, v := range x {
		top = max(top, v)
	}
	var part, zeros, ones [MaxLanes]T
	rescale(ones[:], zeros[:], -1, 1)
	for rest := x; len(rest) > 0; {
		n := min(len(rest), Lanes[T]())
		rescale(part[:n], rest[:n], top, 1)
		decayLanes(part[:], zeros[:], ones[:], 1)
		rest = rest[copy(rest, part[:n]):]
	}
	Rescale(x, x, 0, 1/Sum(x))
}

// Adam takes a step of AdamW (Loshchilov and Hutter, 2019) down the gradient g, and
// clears g. The four lengths are one multiple of [Padding]. With f = 1e-12,
//
//	mean   += fast·(g + f − mean)
//	square += slow·((g + f)² − square)
//	w       = keep·w − rate·mean/√(square + f).
//
// Adding f to g keeps the averages from decaying into denormals, which are slow.
func Adam[T Float](w, g, mean, square []T, rate, keep, fast, slow T) {
	if len(g) != len(w) || len(mean) != len(w) || len(square) != len(w) || len(w)%Padding != 0 {
		panic(badLength)
	}
	for i := 0; i < len(w); i += chunk {
		adam(w[i:min(i+chunk, len(w))], g[i:], mean[i:], square[i:], rate, keep, fast, slow, 1e-12)
	}
}

func spreadRowsGo[T Float](a []T, stride int, index []int32, alpha, x []T) {
	for i := 0; i < len(index) && len(x) > 0; i++ {
		axpy(a[int(index[i])*stride:][:len(x)], alpha[i], x)
	}
}

func dotPickedGo[T Float](dst, x, a []T, stride int, index []int32) {
	clear(dst)
	for i := 0; i < len(index) && len(x) > 0; i++ {
		dst[i] = dot(x, a[int(index[i])*stride:][:len(x)])
	}
}

func addBetweenGo[T Float](x, a []T, places []uint32, stride, last int) {
	for _, place := range places {
		rows, beyond := a[min(int(place>>16), last)*stride:], T(place&0xffff)/(1<<16)
		axpy(x, 1-beyond, rows[:stride])
		axpy(x, beyond, rows[stride:][:stride])
	}
}

func spreadBetweenGo[T Float](a, x []T, places []uint32, stride, last int) {
	for _, place := range places {
		rows, beyond := a[min(int(place>>16), last)*stride:], T(place&0xffff)/(1<<16)
		axpy(rows[:stride], 1-beyond, x)
		axpy(rows[stride:][:stride], beyond, x)
	}
}

func adamGo[T Float](w, grad, mean, square []T, rate, keep, fast, slow, floor T) {
	for j := range w {
		gradient := grad[j] + floor
		grad[j] = 0
		mean[j] += fast * (gradient - mean[j])
		square[j] += slow * (gradient*gradient - square[j])
		w[j] = keep*w[j] - rate*mean[j]/T(math.Sqrt(float64(square[j]+floor)))
	}
}
