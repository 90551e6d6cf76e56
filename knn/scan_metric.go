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

// A scaledNorm is the norm of a vector times a scale, a power of two that keeps its squares from underflowing.
type scaledNorm struct{ scaled, scale float64 }

func (n scaledNorm) value() float64 { return n.scaled / n.scale }

func normOf[T kernel.Float](x []T) scaledNorm {
	for scale := 1.0; ; scale = 0x1p600 {
		var sum float64
		for _, v := range x {
			v := float64(v) * scale
			sum += float64(v * v) // the conversion forbids a fused multiply-add
		}
		if sum >= 0x1p-600 || scale > 1 {
			return scaledNorm{math.Sqrt(sum), scale}
		}
	}
}

// setExact gives the candidates their exact distances from a query, which it copies to query64.
// Four sums run side by side, since each waits on its own additions.
func (sc *scan[T]) setExact(candidates []neighbor, query []T, queryNorm scaledNorm, query64 []float64) {
	if sc.metric != cosine {
		queryNorm.scale = 1
	}
	query64 = query64[:len(query)]
	for j, v := range query {
		query64[j] = float64(v) * queryNorm.scale
	}
	for ; len(candidates) > 0; candidates = candidates[min(4, len(candidates)):] {
		var rows [4][]T
		scales := [4]float64{1, 1, 1, 1}
		for i := range rows {
			point := int(candidates[min(i, len(candidates)-1)].index)
			if rows[i] = sc.points.Row(point); sc.metric == cosine {
				scales[i] = sc.norms[point].scale
			}
			if i+4 < len(candidates) {
				special.Prefetch(sc.points.Row(int(candidates[i+4].index)))
			}
		}
		var sums [4]float64
		switch {
		case sc.metric == euclidean:
			sums = fourSqDists(query64, &rows)
		case scales == [4]float64{1, 1, 1, 1}:
			sums = fourDots(query64, &rows)
		default:
			for i, row := range rows {
				for j, v := range row {
					sums[i] += float64(float64(v) * scales[i] * query64[j])
				}
			}
		}
		for i, sum := range sums[:min(4, len(candidates))] {
			switch sc.metric {
			case cosine:
				sum = cosineDistance(sum, queryNorm.scaled*sc.norms[candidates[i].index].scaled)
			case innerProduct:
				sum = 0 - sum // which is never −0
			}
			candidates[i].distance = sum
		}
	}
}

func cosineDistance(dot, norms float64) float64 {
	if norms == 0 {
		return 1
	}
	return min(max(1-dot/norms, 0), 2)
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

func fourDots[T kernel.Float](x []float64, rows *[4][]T) [4]float64 {
	a, b, c, d := rows[0][:len(x)], rows[1][:len(x)], rows[2][:len(x)], rows[3][:len(x)]
	var sa, sb, sc, sd float64
	for j, v := range x {
		sa, sb = sa+float64(float64(a[j])*v), sb+float64(float64(b[j])*v)
		sc, sd = sc+float64(float64(c[j])*v), sd+float64(float64(d[j])*v)
	}
	return [4]float64{sa, sb, sc, sd}
}
