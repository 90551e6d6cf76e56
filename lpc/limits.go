package lpc

// Limits on a coder. docs/limits.md has them all, with what they cost.
const (
	// MaxAnchors is the greatest number of anchors.
	MaxAnchors = 1 << 22
	// MaxWidth is the greatest number of weights in a code: s for LPC-S, and the
	// number of anchors for full LPC. Their systems take cubic time to solve.
	MaxWidth = 4096
	// MaxLinks bounds the anchors times the neighbours that each chooses for the graph.
	MaxLinks = 1 << 25
)
