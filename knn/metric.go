package knn

import (
	"math"

	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A metric is a rule for the distance from a query to a point. Each is a sum in float64, in column order.
type metric int

const (
	euclidean    metric = iota // Σ(x − v)²
	cosine                     // 1 − Σxv/(‖x‖·‖v‖), within [0, 2]
	innerProduct               // −Σxv
)

// A length is that of a vector times boost, a power of two that keeps its squares from underflowing.
type length struct{ boosted, boost float64 }

func lengthOf[T kernel.Float](x []T) length {
	for boost := 1.0; ; boost = 0x1p600 {
		var sum float64
		for _, v := range x {
			v := float64(v) * boost
			sum += float64(v * v) // the conversion forbids a fused multiply-add
		}
		if sum >= 0x1p-600 || boost > 1 {
			return length{math.Sqrt(sum), boost}
		}
	}
}

// measure gives the members their exact distances from a query, which it copies to the wide slice.
// Four sums run side by side, since each waits on its own additions.
func (s *scan[T]) measure(members []member, query []T, wide []float64) {
	own := length{boost: 1}
	if s.metric == cosine {
		own = lengthOf(query)
	}
	for j, v := range query {
		wide[j] = float64(v) * own.boost
	}
	for ; len(members) > 0; members = members[min(4, len(members)):] {
		var rows [4][]T
		boosts := [4]float64{1, 1, 1, 1}
		for i := range rows {
			point := int(members[min(i, len(members)-1)].index)
			if rows[i] = s.points.Row(point); s.metric == cosine {
				boosts[i] = s.lengths[point].boost
			}
			if i+4 < len(members) {
				special.Prefetch(s.points.Row(int(members[i+4].index)))
			}
		}
		var sums [4]float64
		if s.metric == euclidean {
			sums = fourSqDists(wide, &rows)
		} else {
			sums = fourDots(wide, &rows, &boosts)
		}
		for i, sum := range sums[:min(4, len(members))] {
			switch s.metric {
			case cosine:
				sum = cosineDistance(sum, own.boosted*s.lengths[members[i].index].boosted)
			case innerProduct:
				sum = 0 - sum // which is never −0
			}
			members[i].distance = sum
		}
	}
}

func cosineDistance(dot, lengths float64) float64 {
	if lengths == 0 {
		return 1
	}
	return min(max(1-dot/lengths, 0), 2)
}

// fourSqDists has the bits of [kernel.SqDist64].
func fourSqDists[T kernel.Float](x []float64, rows *[4][]T) [4]float64 {
	a, b, c, d := rows[0][:len(x)], rows[1][:len(x)], rows[2][:len(x)], rows[3][:len(x)]
	var sa, sb, sc, sd float64
	for j, v := range x {
		da, db, dc, dd := float64(a[j])-v, float64(b[j])-v, float64(c[j])-v, float64(d[j])-v
		sa, sb, sc, sd = sa+float64(da*da), sb+float64(db*db), sc+float64(dc*dc), sd+float64(dd*dd)
	}
	return [4]float64{sa, sb, sc, sd}
}

func fourDots[T kernel.Float](x []float64, rows *[4][]T, boosts *[4]float64) [4]float64 {
	a, b, c, d := rows[0][:len(x)], rows[1][:len(x)], rows[2][:len(x)], rows[3][:len(x)]
	var sa, sb, sc, sd float64
	for j, v := range x {
		sa, sb = sa+float64(float64(a[j])*boosts[0]*v), sb+float64(float64(b[j])*boosts[1]*v)
		sc, sd = sc+float64(float64(c[j])*boosts[2]*v), sd+float64(float64(d[j])*boosts[3]*v)
	}
	return [4]float64{sa, sb, sc, sd}
}
