package descent

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

const (
	wordStart = 0.2  // the deviation that the words first give each coordinate of z, together
	wordRate  = 0.04 // the learning rate of AdamW
	rareWord  = 20   // in rows: a word with that many starts at half the length
	manyWords = 48   // in a category, beyond which they can fit noise, as fine detail can
	wordRidge = 30   // in rows: a word with that many is shrunk as fast as chance moves it
)

// newCategory returns a curve with a knot at each value of a category. It has no
// linear part, since the order of the words means nothing.
func newCategory[T kernel.Float](rows blas.Matrix[T], column, size int) curve {
	c := curve{column: column, values: make([]float64, size), counts: make([]float64, size)}
	for k := range size {
		c.knots = append(c.knots, float64(k))
	}
	for i := range rows.Rows {
		c.counts[int(rows.Row(i)[column])]++
	}
	return c
}

// initWords gives each word a random vector, which is shorter for a rare one. From
// zeros, words that matter only together would get no gradient.
func (r *Run[T]) initWords() {
	for _, l := range r.inputs.levels {
		for k, count := range l.counts {
			size := wordStart / math.Sqrt(float64(len(r.inputs.curves))) * count / (count + rareWord)
			for i := range r.width {
				r.weights.curves.Row(l.first + k)[i] = T(size * r.rng.NormFloat64())
			}
		}
	}
}

// shrinkWords draws each word's vector towards 0, the more so the fewer rows bear on it.
func (r *Run[T]) shrinkWords(l level, step float64) {
	for k, count := range l.counts {
		vector := r.weights.curves.Row(l.first + k)
		kernel.Rescale(vector, vector, 0, T(1/(1+step*wordRidge/(count+1))))
	}
}

// wordLasso scales the penalty on a category as a whole.
func (l level) wordLasso() float64 {
	if l.points > manyWords {
		return 0.8
	}
	return 0.3
}

// fillUnseen gives each value that no row has, such as that for unseen words, the mean vector of the rows.
func (r *Run[T]) fillUnseen() {
	mean := make([]T, r.stride)
	for _, l := range r.inputs.levels {
		clear(mean)
		rows := fp.Sum(l.counts)
		for k, count := range l.counts {
			kernel.Axpy(mean, T(count/rows), r.weights.curves.Row(l.first+k))
		}
		for k, count := range l.counts {
			if count == 0 {
				copy(r.weights.curves.Row(l.first+k), mean)
			}
		}
	}
}
