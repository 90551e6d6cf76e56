package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

const (
	anchors = 256
	nearest = 5     // anchors in a code
	samples = 20000 // patches in which k-means finds the anchors
	grid    = 2     // an image has grid × grid cells
)

// A pooler describes an image by the greatest weight that each anchor gets from the patches of each cell.
// That tells which strokes a cell holds, but not where, so a small shift changes little.
type pooler struct {
	side, size int     // of an image and of a patch
	cells      [][]int // for each cell, the first pixel of each of its patches
	coder      lpc.Coder[float32]
}

// newPooler finds anchors among the images' patches of size × size pixels.
func newPooler(ctx context.Context, images blas.Matrix[float32], size int) (*pooler, error) {
	side := int(math.Sqrt(float64(images.Cols)))
	places := side - size + 1 // of a patch, along a side
	switch {
	case images.Rows == 0:
		return nil, errors.New("too few images")
	case side*side != images.Cols:
		return nil, fmt.Errorf("%d pixels do not make a square", images.Cols)
	case size < 1 || places < grid:
		return nil, fmt.Errorf("a patch's side must be from 1 to %d, not %d", side-grid+1, size)
	}
	p := &pooler{side: side, size: size, cells: make([][]int, grid*grid)}
	for y := range places {
		for x := range places {
			cell := y*grid/places*grid + x*grid/places
			p.cells[cell] = append(p.cells[cell], y*side+x)
		}
	}

	rng := rand.New(rand.NewPCG(2, 2))
	patches := blas.NewMatrix[float32](samples, size*size)
	for i := range samples {
		p.cut(patches.Row(i), images.Row(rng.IntN(images.Rows)), rng.IntN(places)*side+rng.IntN(places))
	}
	centres, err := kmeans.Fit(ctx, patches, anchors, kmeans.Options{})
	if err != nil {
		return nil, err
	}
	p.coder, err = lpc.New(centres, lpc.WithNearest(nearest))
	return p, err
}

// cut sets dst to the patch that starts at an image's pixel.
func (p *pooler) cut(dst, image []float32, first int) {
	for y := range p.size {
		copy(dst[y*p.size:][:p.size], image[first+y*p.side:])
	}
}

// describe returns a row for each image: the pooled codes of its cells, side by side.
func (p *pooler) describe(images blas.Matrix[float32]) (blas.Matrix[float32], error) {
	pooled := blas.NewMatrix[float32](images.Rows, len(p.cells)*anchors)
	for c, cell := range p.cells {
		patches := blas.NewMatrix[float32](len(cell), p.size*p.size)
		codes := p.coder.NewCodes(len(cell))
		for i := range images.Rows {
			for j, first := range cell {
				p.cut(patches.Row(j), images.Row(i), first)
			}
			if err := p.coder.EncodeBatch(codes, patches); err != nil {
				return pooled, err
			}
			if err := scheme.MaxPool(pooled.Row(i)[c*anchors:][:anchors], codes, 0, len(cell)); err != nil {
				return pooled, err
			}
		}
	}
	return pooled, nil
}
