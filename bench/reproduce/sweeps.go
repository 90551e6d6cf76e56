package main

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/lpc/scheme"
)

// A sweep varies one setting of some methods.
type sweep struct {
	figure, title, symbol string
	values                []float64
	methods               []method
	set                   func(r recipe, value float64) recipe
}

func sweeps(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, usps)
	if err != nil {
		return err
	}
	p.title("Sweeps of k, λ, s and σ (Figs. 4 to 7)")
	p.paragraph(s.describeData(), fmt.Sprintf("There are %d anchors. Unless it is stated, k = 5, λ = 0.1 and s = ⌈0.1·M⌉.", l.anchors))
	p.paragraph(s.describeTraining())

	laplacian := []method{{name: "LPC-S", recipe: paperLPCS}, {name: "LPC", recipe: paperLPC}}
	explicit := []method{{name: "LGC", recipe: recipe{scheme: scheme.LGC}}, {name: "LSC", recipe: recipe{scheme: scheme.LSC}}}
	for _, sw := range []sweep{
		{"sweep-k", "Neighbours in the graph, at λ = 0.6 (Fig. 4)", "k", l.neighbors, laplacian, func(r recipe, k float64) recipe {
			r.neighbors = int(k)
			return r.with(lambda, 0.6)
		}},
		{"sweep-lambda", "Weight of the Laplacian (Fig. 5)", "λ", l.lambdas, laplacian, func(r recipe, v float64) recipe {
			return r.with(lambda, v)
		}},
		{"sweep-s", "Anchors in a code (Fig. 6)", "s", l.nearest, laplacian[:1], func(r recipe, s float64) recipe {
			r.nearest = int(s)
			return r
		}},
		{"sweep-sigma", "Width of the decay (Fig. 7)", "σ", l.sigmas, explicit, func(r recipe, v float64) recipe {
			return r.with(sigma, v)
		}},
	} {
		if err := sw.write(ctx, p, s, l.anchors); err != nil {
			return err
		}
	}
	return nil
}

func (sw sweep) write(ctx context.Context, p *page, s *study, anchors int) error {
	c := chart{title: sw.title, xLabel: sw.symbol, yLabel: errorAxis, values: labels(sw.values)}
	header := []string{errorAxis}
	for _, value := range c.values {
		header = append(header, sw.symbol+" = "+value)
	}
	t := table{header}
	for _, m := range sw.methods {
		cells, line := []string{m.name}, curve{name: m.name}
		for _, value := range sw.values {
			e, err := s.errors(ctx, sw.set(m.recipe.on(anchors), value))
			if err != nil {
				return err
			}
			cells, line.samples = append(cells, e.String()), append(line.samples, e.sample)
		}
		t.add(cells...)
		c.curves = append(c.curves, line)
	}
	p.heading(sw.title)
	p.table(t)
	return p.charts(sw.figure, "Test error against "+sw.symbol, c)
}
