package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/localcode/localcode/kernel"
)

// The plot has a panel for each routine, with the order across and the speed upwards, both on log scales.
const (
	panelsAcross            = 6
	panelWidth, panelHeight = 126, 100
	cellWidth, cellHeight   = panelWidth + 40, panelHeight + 42
	plotLeft, plotTop       = 40, 78
	slowest, fastest        = 0.25, 32.0
)

var (
	outlineColors = map[outline]string{square: "#0072b2", tall: "#d55e00", wide: "#009e73"}
	sideStyles    = [3]string{1: `stroke-width="1.8"`, 2: `stroke-width="1" stroke-dasharray="3 2"`}
)

type svg struct{ strings.Builder }

func (s *svg) add(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func writePlot(path string, points []point) error {
	var names []string
	for _, p := range points {
		names = append(names, p.routine)
	}
	if names = slices.Compact(names); len(names) == 0 {
		return errors.New("-plot needs a row of the sweep")
	}
	var s svg
	width := plotLeft + panelsAcross*cellWidth - 16
	height := plotTop + (len(names)+panelsAcross-1)/panelsAcross*cellHeight - 16
	s.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`, width, height)
	s.add(` font-family="sans-serif" font-size="10" fill="#333">`)
	s.add(`<rect width="%d" height="%d" fill="white"/>`, width, height)
	s.legend()
	for i, name := range names {
		s.add(`<g transform="translate(%d %d)">`, plotLeft+i%panelsAcross*cellWidth, plotTop+i/panelsAcross*cellHeight)
		s.axes(name)
		for _, o := range allShapes {
			s.curve(points, name, o, 2)
			s.curve(points, name, o, 1)
		}
		s.add(`</g>`)
	}
	s.add(`</svg>`)
	return os.WriteFile(path, []byte(s.String()), 0o644)
}

func (s *svg) legend() {
	s.add(`<text x="%d" y="22" font-size="15">Our speed as a multiple of each peer's, by order, on one core (%s). `+
		`Above the black line, we are the faster.</text>`, plotLeft, kernel.Active())
	x := plotLeft
	key := func(label, color, style string) {
		s.add(`<path d="M%d 42h26" stroke="%s" %s/>`, x, color, style)
		s.add(`<text x="%d" y="46" font-size="12">%s</text>`, x+32, label)
		x += cellWidth
	}
	for over := 1; over < len(sweepSides); over++ {
		key("over "+sweepSides[over], "#333", sideStyles[over])
	}
	key("square", outlineColors[square], sideStyles[1])
	key("tall", outlineColors[tall], sideStyles[1])
	key("wide", outlineColors[wide], sideStyles[1])
}

func (s *svg) axes(title string) {
	s.add(`<text y="-6" font-size="12" font-weight="bold">%s</text>`, title)
	s.add(`<rect width="%d" height="%d" fill="#f6f6f6"/>`, panelWidth, panelHeight)
	for _, order := range []int{4, 32, 256, 2048} {
		s.add(`<path d="M%.1f 0v%d" stroke="#ddd"/>`, plotX(order), panelHeight)
		s.add(`<text x="%.1f" y="%d" text-anchor="middle">%d</text>`, plotX(order), panelHeight+13, order)
	}
	for speed := slowest; speed <= fastest; speed *= 2 {
		s.add(`<path d="M0 %.1fh%d" stroke="#ddd"/>`, plotY(speed), panelWidth)
		s.add(`<text x="-4" y="%.1f" text-anchor="end">%g</text>`, plotY(speed)+3, speed)
	}
	s.add(`<path d="M0 %.1fh%d" stroke="black"/>`, plotY(1), panelWidth)
}

func (s *svg) curve(points []point, routine string, o outline, over int) {
	var corners []string
	for _, order := range sweepOrders {
		if speed := meanSpeed(points, routine, o, order, over); !math.IsNaN(speed) {
			corners = append(corners, fmt.Sprintf("%.1f,%.1f", plotX(order), plotY(speed)))
		}
	}
	if len(corners) > 0 {
		s.add(`<polyline points="%s" fill="none" stroke="%s" %s/>`,
			strings.Join(corners, " "), outlineColors[o], sideStyles[over])
	}
}

func plotX(order int) float64 {
	return panelWidth * logShare(float64(order), float64(sweepOrders[0]), float64(slices.Max(sweepOrders)))
}

func plotY(speed float64) float64 { return panelHeight * (1 - logShare(speed, slowest, fastest)) }

// logShare returns how far x lies from low to high on a log scale. What lies beyond is drawn at the edge.
func logShare(x, low, high float64) float64 {
	return min(max(math.Log(x/low)/math.Log(high/low), 0), 1)
}
