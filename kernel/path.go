package kernel

import "github.com/localcode/localcode/internal/simd"

// A Path names a set of kernel implementations.
type Path string

// The paths that [Active] can return.
const (
	Portable Path = "portable"
	NEON     Path = "neon"
	AVX2     Path = "avx2"
	AVX512   Path = "avx512"
)

var paths = [...]Path{simd.Portable: Portable, simd.NEON: NEON, simd.AVX2: AVX2, simd.AVX512: AVX512, simd.VNNI: AVX512}

// Active returns the path that this process runs. It is fixed at start-up.
func Active() Path { return paths[simd.Active] }

// Lanes returns the number of problems that the lane kernels work on at once.
// It depends on the [Active] path, and is a power of two, at least 8.
func Lanes[T Float]() int { return simd.Lanes[T]() }
