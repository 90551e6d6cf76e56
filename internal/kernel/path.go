package kernel

// A Path is a set of kernel implementations.
type Path string

// The paths that [Active] can return.
const (
	Portable Path = "portable"
	NEON     Path = "neon"
	AVX2     Path = "avx2"
	AVX512   Path = "avx512"
)

// A level is a Path that is quick to compare. On one architecture, each can run the kernels of those before it.
type level uint8

const (
	levelPortable level = iota
	levelNEON
	levelAVX2
	levelAVX512
	levelVNNI // AVX-512 with faster products of 16-bit integers
)

var paths = [...]Path{levelPortable: Portable, levelNEON: NEON, levelAVX2: AVX2, levelAVX512: AVX512, levelVNNI: AVX512}

// Active returns the path that this process runs. It is fixed at start-up.
func Active() Path { return paths[active] }

// groupBytes returns the size of one element from each lane: two vectors,
// or four of NEON's.
func groupBytes() uintptr {
	if active >= levelAVX512 {
		return 128
	}
	return 64
}
