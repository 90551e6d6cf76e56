package main

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// dots are one column of a comparison, drawn sideways with a line for each method.
type dots struct {
	rows   []curve
	column int
	offset float64 // keeps the error bars of the columns apart
}

func (d dots) Len() int { return len(d.rows) }

func (d dots) XY(i int) (x, y float64) {
	return d.rows[i].samples[d.column].mean(), float64(i) + d.offset
}

func (d dots) XError(i int) (low, high float64) { return d.rows[i].YError(d.column) }

// rankingFigure shows the methods from best to worst in the last column. They
// are too many to tell apart as curves.
func rankingFigure(title string, columns []string, rows []curve) (figure, error) {
	last := len(columns) - 1
	slices.SortStableFunc(rows, func(a, b curve) int { return cmp.Compare(b.samples[last].mean(), a.samples[last].mean()) })
	p := newPanel(title, errorAxis, "")
	p.Add(&plotter.Grid{Horizontal: gridLine, Vertical: gridLine})
	for i, column := range columns {
		d := dots{rows: rows, column: i, offset: 0.5 * (float64(last)/2 - float64(i)) / float64(len(columns))}
		points, err := plotter.NewScatter(d)
		if err != nil {
			return figure{}, err
		}
		bars, err := plotter.NewXErrorBars(d)
		if err != nil {
			return figure{}, err
		}
		bars.Color, bars.CapWidth = inks[i%len(inks)], 0
		points.GlyphStyle = draw.GlyphStyle{Color: bars.Color, Radius: 2.5, Shape: glyphs[i%len(glyphs)]}
		p.Add(bars, points)
		p.Legend.Add(column, points)
	}
	var ticks plot.ConstantTicks
	for i, row := range rows {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: row.name})
	}
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = ticks, -0.6, float64(len(rows))-0.4
	p.Legend.Top = true
	span := p.X.Max - p.X.Min
	p.X.Min, p.X.Max = p.X.Min-0.03*span, p.X.Max+0.2*span // with room for the legend
	return figure{panels: []*plot.Plot{p}, width: 6 * vg.Inch, height: vg.Inch + 17*vg.Length(len(rows))}, nil
}
