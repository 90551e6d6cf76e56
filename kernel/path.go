package kernel

// A Path is a set of kernel implementations.
type Path string

// The paths that [Active] can return.
const (
	Portable Path = "portable"
	AVX2     Path = "avx2"
)

// Active returns the path that this process runs. It is fixed at start-up.
func Active() Path {
	if useAVX2 {
		return AVX2
	}
	return Portable
}
