package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"math"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A figure is a row of panels of one size.
type figure struct {
	panels        []*plot.Plot
	width, height vg.Length
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPanel(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle.Font, p.Title.Padding, p.Legend.TextStyle.Font = sans(11), 4, sans(9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.Padding, axis.Tick.Label.Font = sans(10), 3, sans(9)
		axis.Tick.Marker, axis.Tick.Length = plot.TickerFunc(roundTicks), 4
	}
	p.Legend.Padding = 2
	return p
}

// roundTicks marks the multiples of 1, 2 or 5 times a power of ten. The default
// marks are too few, and fall on numbers like 5.6.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	for n := int(math.Ceil(low / step)); float64(n)*step <= high; n++ {
		ticks = append(ticks, plot.Tick{Value: float64(n) * step, Label: fmt.Sprintf("%.6g", float64(n)*step)})
	}
	return ticks
}

var gridLine = draw.LineStyle{Color: color.Gray{Y: 0xdd}, Width: 0.5}

func (f figure) save(path string) error {
	const margin = 8
	canvas := vgimg.NewWith(vgimg.UseWH(f.width*vg.Length(len(f.panels)), f.height), vgimg.UseDPI(144))
	tiles := draw.Tiles{Rows: 1, Cols: len(f.panels), PadX: 2 * margin, PadLeft: margin, PadRight: margin, PadTop: margin, PadBottom: margin}
	for i, panel := range f.panels {
		panel.Draw(tiles.At(draw.New(canvas), i, 0))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, withPalette(canvas.Image())); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

// withPalette redraws an image in its 256 commonest colours, taken at 16 levels
// a channel, which makes the file several times smaller.
func withPalette(src image.Image) *image.Paletted {
	box := src.Bounds()
	var pixels []uint16
	counts := map[uint16]int{}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			r, g, b, _ := src.At(x, y).RGBA()
			pixel := uint16(r>>12<<8 | g>>12<<4 | b>>12)
			pixels = append(pixels, pixel)
			counts[pixel]++
		}
	}
	expand := func(pixel uint16) color.Color {
		return color.RGBA{R: 17 * uint8(pixel>>8), G: 17 * uint8(pixel>>4&15), B: 17 * uint8(pixel&15), A: 255}
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b uint16) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	dst := image.NewPaletted(box, nil)
	var index [1 << 12]uint8
	for _, pixel := range commonest {
		if len(dst.Palette) < 256 {
			dst.Palette = append(dst.Palette, expand(pixel))
		}
		index[pixel] = uint8(dst.Palette.Index(expand(pixel)))
	}
	for i, pixel := range pixels {
		dst.Pix[i] = index[pixel]
	}
	return dst
}
