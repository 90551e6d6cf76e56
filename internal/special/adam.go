package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// adamEpsilon is Adam's ε. Adding it to the gradient too keeps the moments from decaying into
// denormals, which are slow.
const adamEpsilon = 1e-12

// Adam takes a step of AdamW (Loshchilov and Hutter, 2019) down the gradient g, and clears g:
//
//	mean   += (1 − β₁)·(g + ε − mean)
//	square += (1 − β₂)·((g + ε)² − square)
//	w       = decayFactor·w − rate·mean/√(square + ε).
//
// The mean and the square are the first and second moments, and it corrects neither for its bias.
// For a weight decay λ, decayFactor is 1 − rate·λ. The four lengths are one multiple of [simd.Padding].
func Adam[T fp.Float](w, g, mean, square []T, rate, decayFactor, oneMinusBeta1, oneMinusBeta2 T) {
	if len(g) != len(w) || len(mean) != len(w) || len(square) != len(w) || len(w)%simd.Padding != 0 {
		panic(simd.BadLength)
	}
	for i := 0; i < len(w); i += simd.Chunk {
		part := w[i:min(i+simd.Chunk, len(w))]
		adam(part, g[i:], mean[i:], square[i:], rate, decayFactor, oneMinusBeta1, oneMinusBeta2, adamEpsilon)
	}
}

func adamGo[T fp.Float](w, grad, mean, square []T, rate, decayFactor, oneMinusBeta1, oneMinusBeta2, epsilon T) {
	for j := range w {
		gradient := grad[j] + epsilon
		grad[j] = 0
		mean[j] += oneMinusBeta1 * (gradient - mean[j])
		square[j] += oneMinusBeta2 * (gradient*gradient - square[j])
		w[j] = decayFactor*w[j] - rate*mean[j]/T(math.Sqrt(float64(square[j]+epsilon)))
	}
}
