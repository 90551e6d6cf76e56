package kernel

import "github.com/localcode/localcode/internal/simd"

// A Path names the instruction set that the kernels run on.
type Path string

// The paths that [Active] can return.
const (
	Portable Path = "portable" // plain Go, on any processor
	NEON     Path = "neon"     // arm64
	AVX2     Path = "avx2"     // amd64 with AVX2 and FMA
	AVX512   Path = "avx512"   // amd64 with AVX-512 F, DQ, BW and VL
)

var paths = [...]Path{simd.Portable: Portable, simd.NEON: NEON, simd.AVX2: AVX2, simd.AVX512: AVX512, simd.VNNI: AVX512}

// Active returns the path that this process runs. It is fixed at start-up.
func Active() Path { return paths[simd.Active] }

// Lanes returns the number of problems that the lane kernels work on at once.
// It depends on the [Active] path, and is 8, 16 or 32.
func Lanes[T Float]() int { return simd.Lanes[T]() }
