package knn

import (
	"math"
	"math/bits"

	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

const (
	sieveSize = 256 // points that a sieve holds; a power of two
	maxSieveK = 32  // beyond this, a ranking's insertions cost less
)

// A sieve stands before a ranking. Most points that enter a ranking are pushed
// out again, and each costs a mispredicted branch. A sieve holds them back, and
// lowers the ranking's limit by sorting their estimates without branches.
type sieve[T kernel.Float] struct {
	ranking *ranking[T]
	order   []int32 // the point at each position
	open    bool    // whether points go straight to the ranking

	count     int // of the points held
	positions [sieveSize]int32
	estimates [sieveSize]T
	// The k least estimates, ascending. A key is the bits of a float64, the
	// lowest of them replaced by the point's place in the two arrays.
	keys [maxSieveK]uint64
}

func (s *sieve[T]) reset(query []T, b bound) {
	s.ranking.reset(query, b)
	k := cap(s.ranking.best)
	s.count, s.open = 0, k > maxSieveK
	for j := range min(k, maxSieveK) {
		s.keys[j] = math.MaxUint64
	}
}

// pour considers up to 64 points, from the given position on. No estimate may
// be negative, or its bits would sort out of order.
func (s *sieve[T]) pour(first int, estimates []T) {
	r := s.ranking
	// Rounding the limit to T keeps it at or above every estimate that it admits.
	near := atMost(estimates, T(r.limit))
	if near == 0 {
		return
	}
	if s.count+len(estimates) > sieveSize {
		s.drain()
	}
	if s.open {
		for ; near != 0; near &= near - 1 {
			i := bits.TrailingZeros64(near)
			s.offer(int32(first+i), estimates[i])
		}
		return
	}

	special.Prefetch(s.order[first:][:len(estimates)])
	keys, count := s.keys[:cap(r.best)], s.count
	for ; near != 0; near, count = near&(near-1), count+1 {
		i := bits.TrailingZeros64(near)
		s.positions[count], s.estimates[count] = int32(first+i), estimates[i]
		insert(keys, math.Float64bits(float64(estimates[i]))&^(sieveSize-1)|uint64(count))
	}
	if s.count = count; count >= len(keys) {
		// Ones in the place round the estimate up, and turn +Inf into a NaN, which
		// also leaves the limit infinite.
		r.limit = r.above(math.Float64frombits(keys[len(keys)-1] | (sieveSize - 1)))
	}
}

// drain offers the points held, the nearest first, and leaves the sieve open.
func (s *sieve[T]) drain() {
	for _, key := range s.keys[:min(cap(s.ranking.best), s.count)] {
		i := key % sieveSize
		s.offer(s.positions[i], s.estimates[i])
		s.estimates[i] = T(math.NaN()) // within no limit
	}
	for i, estimate := range s.estimates[:s.count] {
		s.offer(s.positions[i], estimate)
	}
	s.count, s.open = 0, true
}

func (s *sieve[T]) offer(position int32, estimate T) {
	if float64(estimate) <= s.ranking.limit {
		s.ranking.offer(s.order[position], float64(estimate))
	}
}

// atMost returns the set of the values that do not exceed the limit.
func atMost[T kernel.Float](values []T, limit T) (set uint64) {
	bit := func(v T) uint64 {
		if v <= limit {
			return 1
		}
		return 0
	}
	i := len(values)
	for ; i >= 4; i -= 4 {
		v := (*[4]T)(values[i-4 : i])
		set = set<<4 | (bit(v[0]) + 2*bit(v[1]) + 4*(bit(v[2])+2*bit(v[3])))
	}
	for ; i > 0; i-- {
		set = set<<1 | bit(values[i-1])
	}
	return set
}

// insert adds a key to the ascending keys, and drops the greatest.
func insert(keys []uint64, key uint64) {
	for j, other := range keys {
		keys[j], key = min(key, other), max(key, other)
	}
}
