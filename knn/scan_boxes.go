package knn

import (
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

const (
	maxBoxDims = 16
	groupSize  = special.BoxGroup // boxes

	// openEnd stands for infinity in a box, where 0·∞ would give a NaN. It lies far beyond [maxFramed].
	openEnd = 0x1p60
)

// A corner is a short vector as long as a box, and then zeros.
type corner = [maxBoxDims]float32

// A hull is the least box around some short vectors.
type hull struct{ lower, upper corner }

func emptyHull() (h hull) {
	for j := range h.lower {
		h.lower[j], h.upper[j] = openEnd, -openEnd
	}
	return h
}

var noBounds = emptyHull()

// include widens the hull to hold a box.
func (h *hull) include(lower, upper *corner) {
	special.Clamp(h.lower[:], lower[:], noBounds.upper[:], h.lower[:])
	special.Clamp(h.upper[:], upper[:], h.upper[:], noBounds.lower[:])
}

// widen moves every side outwards.
func (h *hull) widen(margin float32) {
	for j := range h.lower {
		h.lower[j], h.upper[j] = max(h.lower[j]-margin, -openEnd), min(h.upper[j]+margin, openEnd)
	}
}

// boxes lie in groups, as [special.SqDistBoxes] takes them.
type boxes struct {
	count, dims int
	ends        []float32
}

func newBoxes(count, dims int) boxes {
	return boxes{count, dims, make([]float32, 2*dims*padded(count))}
}

// from returns the ends of box i, lower and upper in turn and a group apart, and those after it.
func (b *boxes) from(i int) []float32 { return b.ends[i/groupSize*groupSize*2*b.dims+i%groupSize:] }

func (b *boxes) set(i int, h *hull) {
	for j, ends := 0, b.from(i); j < b.dims; j++ {
		ends[2*j*groupSize], ends[(2*j+1)*groupSize] = h.lower[j], h.upper[j]
	}
}

// addTo widens a hull to hold box i.
func (b *boxes) addTo(h *hull, i int) {
	var box hull
	for j, ends := 0, b.from(i); j < b.dims; j++ {
		box.lower[j], box.upper[j] = ends[2*j*groupSize], ends[(2*j+1)*groupSize]
	}
	h.include(&box.lower, &box.upper)
}

// groups returns a box around each group.
func (b *boxes) groups() boxes {
	groups := newBoxes(padded(b.count)/groupSize, b.dims)
	for group := range groups.count {
		h := emptyHull()
		for i := group * groupSize; i < min((group+1)*groupSize, b.count); i++ {
			b.addTo(&h, i)
		}
		groups.set(group, &h)
	}
	return groups
}

// bound sets dst to a lower bound for each of some whole groups of boxes, and to +Inf beyond the last box.
// No short vector in a box is nearer to a than the box is. Nor has any a greater
// product with a than the corner that lies farthest along it.
func (b *boxes) bound(dst []float32, first int, a []float32, m metric) {
	if m == innerProduct {
		var weights [2 * maxBoxDims]float32
		for j, v := range a {
			weights[2*j], weights[2*j+1] = -min(v, 0), -max(v, 0)
		}
		for i := 0; i < len(dst); i += groupSize {
			kernel.MulRow(dst[i:][:groupSize], weights[:2*len(a)], b.from(first+i), groupSize)
		}
	} else {
		special.SqDistBoxes(dst, a, b.from(first))
	}
	pad(dst, b.count-first)
}
