package main

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// reconstructions draws the roll, and then Vγ for each scheme.
func (r roll) reconstructions(ctx context.Context) (figure, error) {
	f := figure{width: 2.3 * vg.Inch, height: 2.75 * vg.Inch}
	title := fmt.Sprintf("Swiss roll\n%d anchors, in black", fewAnchors)
	f.panels = append(f.panels, cloud{r, r.points.Slice(0, fewAnchors)}.panel(title))
	for _, m := range rollMethods {
		c, err := r.coder(ctx, m.recipe.on(fewAnchors))
		if err != nil {
			return f, err
		}
		codes, err := encode(ctx, c, r.points)
		if err != nil {
			return f, err
		}
		rebuilt := blas.NewMatrix[float32](r.points.Rows, r.points.Cols)
		if err := lpc.Decode(rebuilt, codes, c.Anchors()); err != nil {
			return f, err
		}
		rms := math.Sqrt(kernel.SqDist64(rebuilt.Data, r.points.Data) / float64(rebuilt.Rows))
		title := fmt.Sprintf("%s\nRMS error %.2f", m.name, rms)
		f.panels = append(f.panels, cloud{roll{rebuilt, r.along}, c.Anchors()}.panel(title))
	}
	return f, nil
}

// A cloud plots a roll and its anchors, seen from a little off the axis.
type cloud struct {
	roll
	anchors matrix
}

func (c cloud) panel(title string) *plot.Plot {
	p := newPanel(title, "", "")
	p.HideAxes()
	p.Add(c)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -12.5, 15.5, -13, 16 // the same for every panel
	return p
}

// Plot implements [plot.Plotter]. It paints the far points first.
func (c cloud) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	dot := func(point []float32, ink color.Color, radius vg.Length) {
		depth := float64(point[1]) - rollHeight/2
		at := vg.Point{X: toX(float64(point[0]) + 0.2*depth), Y: toY(float64(point[2]) + 0.12*depth)}
		canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}, at)
	}
	order := make([]int, c.points.Rows)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.points.Row(b)[1], c.points.Row(a)[1]) })
	for _, i := range order {
		dot(c.points.Row(i), palette.HSVA{H: 0.72 * (1 - c.along[i]), S: 0.75, V: 0.88, A: 1}, 1)
	}
	for i := range c.anchors.Rows {
		dot(c.anchors.Row(i), color.White, 2.8)
		dot(c.anchors.Row(i), color.Black, 2)
	}
}

// weights draws the weights of some points against their distances from the anchors.
func (r roll) weights(ctx context.Context) (figure, error) {
	f := figure{width: 2.8 * vg.Inch, height: 2.5 * vg.Inch}
	points := r.points.Slice(r.points.Rows-60, r.points.Rows) // the anchors are at the other end
	for _, shown := range []struct {
		method
		anchors int
	}{{rollLGC, fewAnchors}, {rollLPC, fewAnchors}, {rollLPC, manyAnchors}, {rollLPCS, manyAnchors}} {
		c, err := r.coder(ctx, shown.recipe.on(shown.anchors))
		if err != nil {
			return f, err
		}
		codes, err := encode(ctx, c, points)
		if err != nil {
			return f, err
		}
		scatter, err := plotter.NewScatter(weightsByDistance(points, codes, c.Anchors()))
		if err != nil {
			return f, err
		}
		scatter.GlyphStyleFunc = func(i int) draw.GlyphStyle {
			style := draw.GlyphStyle{Color: inks[0], Radius: 0.7, Shape: draw.CircleGlyph{}}
			if scatter.XYs[i].Y < 0 {
				style.Color = inks[1]
			}
			return style
		}
		p := newPanel(fmt.Sprintf("%s, %d anchors", shown.name, shown.anchors), "Distance to the anchor", "Weight")
		p.Add(scatter)
		p.X.Min, p.X.Max = 0, 32
		f.panels = append(f.panels, p)
	}
	return f, nil
}

func weightsByDistance(points matrix, codes *lpc.Codes[float32], anchors matrix) (xys plotter.XYs) {
	for i := range points.Rows {
		index, weights := codes.Row(i)
		for anchor, weight := range weights {
			if index != nil {
				anchor = int(index[anchor])
			}
			xys = append(xys, plotter.XY{X: math.Sqrt(kernel.SqDist64(points.Row(i), anchors.Row(anchor))), Y: float64(weight)})
		}
	}
	return xys
}
