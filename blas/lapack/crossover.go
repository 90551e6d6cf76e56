package lapack

// This file says where our routines win, at measured crossovers. Below them gonum's
// loops start sooner, and they beat our portable kernels.

// gonumWins reports whether to leave a routine to gonum, given the least order at which ours is faster.
func gonumWins(n, least int) bool { return portable || n < min(least, leastOrder) }

// atLeast reports whether both sides of an m×n matrix have a length, which is positive, and it has so many elements.
func atLeast(m, n, side, elements int) bool {
	if leastOrder == 1 { // as the tests ask
		side, elements = 1, 1
	}
	return !portable && min(m, n) >= side && float64(m)*float64(n) >= float64(elements)
}

// A transposed panel pays only if its columns are long enough.
func suitsDgetrf(m, n int) bool {
	return !gonumWins(m, 26) && atLeast(m, n, 1, 200) || atLeast(m, n, 12, 1000)
}

func suitsDgeqrf(m, n int) bool { return m >= n && atLeast(m, n, 2, 256) || atLeast(m, n, 12, 2400) }
func suitsDgelqf(m, n int) bool { return m <= n && atLeast(m, n, 6, 500) || atLeast(m, n, 12, 2400) }
func suitsDorgqr(m, n int) bool { return atLeast(m, n, 8, 256) }
func suitsDorglq(m, n int) bool { return atLeast(m, n, 48, 0) }
func suitsDsyev(n int) bool     { return atLeast(n, n, 14, 0) }

// suitsProduct is for the product of k reflectors of order m with an m×n matrix.
func suitsProduct(m, n, k int) bool { return atLeast(m, k, 2, 800) && n > 0 }

func suitsDgesvd(m, n int, wantVectors bool) bool {
	return atLeast(m, n, 4, 576) || wantVectors && atLeast(m, n, 10, 0)
}
