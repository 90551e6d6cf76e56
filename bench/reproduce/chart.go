package main

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A chart is curves over a few values. The values are spaced evenly, since most
// of the grids are roughly geometric and yet one includes 0.
type chart struct {
	title, xLabel, yLabel string
	values                []string
	curves                []curve
}

// A curve has a sample for each value.
type curve struct {
	name    string
	samples []sample
}

// Len, XY and YError let gonum/plot draw the means and deviations.
func (c curve) Len() int                { return len(c.samples) }
func (c curve) XY(i int) (x, y float64) { return float64(i), c.samples[i].mean() }
func (c curve) YError(i int) (low, high float64) {
	return c.samples[i].deviation(), c.samples[i].deviation()
}

const errorAxis = "Test error, %"

var (
	inks = []color.Color{
		color.RGBA{0x00, 0x77, 0xbb, 0xff}, color.RGBA{0xdd, 0x55, 0x00, 0xff}, color.RGBA{0x00, 0x99, 0x77, 0xff},
		color.RGBA{0xcc, 0x66, 0xaa, 0xff}, color.RGBA{0x55, 0x55, 0x55, 0xff},
	}
	glyphs = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}}
)

func labels[V int | float64](values []V) (texts []string) {
	for _, v := range values {
		texts = append(texts, fmt.Sprint(v))
	}
	return texts
}

func (c chart) panel() (*plot.Plot, error) {
	p := newPanel(c.title, c.xLabel, c.yLabel)
	p.Add(&plotter.Grid{Horizontal: gridLine})
	for i, curve := range c.curves {
		line, points, err := plotter.NewLinePoints(curve)
		if err != nil {
			return nil, err
		}
		bars, err := plotter.NewYErrorBars(curve)
		if err != nil {
			return nil, err
		}
		ink := inks[i%len(inks)]
		line.Color, line.Width, bars.Color = ink, 1.3, ink
		points.GlyphStyle = draw.GlyphStyle{Color: ink, Radius: 2.5, Shape: glyphs[i%len(glyphs)]}
		p.Add(bars, line, points)
		p.Legend.Add(curve.name, line, points)
	}
	var ticks plot.ConstantTicks
	for i, value := range c.values {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: value})
	}
	p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, -0.3, float64(len(ticks))-0.7
	// The legend goes in room that is made for it above the curves.
	p.Legend.Top = true
	line := 0.1 * (p.Y.Max - p.Y.Min)
	p.Y.Min, p.Y.Max = p.Y.Min-line/2, p.Y.Max+line*float64(len(c.curves))
	return p, nil
}

// charts shows some charts side by side.
func (p *page) charts(name, description string, charts ...chart) error {
	f := figure{width: 4 * vg.Inch, height: 3 * vg.Inch}
	for _, c := range charts {
		panel, err := c.panel()
		if err != nil {
			return err
		}
		f.panels = append(f.panels, panel)
	}
	p.figure(name, description, f)
	return nil
}
