package main

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model"
)

type infoCommand struct {
	modelFile
}

func (*infoCommand) Help() string { return "Example:\n\n\tlpc info model.lpc" }

func (i *infoCommand) Run(ctx context.Context, c *console) error {
	return i.load(ctx, c, describe[float32], describe[float64])
}

// describe prints a model's settings.
func describe[T kernel.Float](_ context.Context, c *console, m *model.Model[T]) error {
	r := description(m)
	if len(m.Members()) == 1 {
		r.add("settings", "%s", m.Settings())
	}
	return r.print(c)
}

// description returns what both train and info tell of a model.
func description[T kernel.Float](m *model.Model[T]) *report {
	r := new(report)
	p, members := m.Coder().Params(), m.Members()
	if len(members) > 1 {
		r.add("members", "%d; the scheme, preprocessing and anchors below are those of the first", len(members))
	}
	r.add("scheme", "%s", m.Coder().Name())
	r.add("precision", "float%d", kernel.Bits[T]())
	r.add("features", "%d", m.Schema().Used())
	r.addColumns(m.Schema())
	for _, stage := range m.Stages() {
		if kind, rules := stage.Parameters(); kind == "fence" {
			for i := range rules.Rows {
				feature, bound, value := rules.Row(i)[0], rules.Row(i)[1], rules.Row(i)[2]
				r.add("wild values", "in feature %.0f, counting from 0, those beyond %.6g count as %.6g",
					feature, bound, value)
			}
		}
	}
	r.add("preprocessing", "%s", m.Settings().Preprocessing)
	if metric := m.Settings().Metric; metric == model.Curves || metric == model.LinearMetric {
		r.add("metric", "%s, to %d coordinates", metric, m.Anchors().Cols)
	} else if k := m.Settings().Components; k != nil && *k == m.Anchors().Cols && *k != m.Dim() {
		r.add("components", "%d", *k)
	}
	r.add("anchors", "%d", m.Anchors().Rows)
	if p.Nearest > 0 {
		r.add("nearest", "%d", p.Nearest)
	}
	for i, v := range []*float64{p.Sigma, p.Lambda, p.Beta} {
		if v != nil {
			r.add([]string{"sigma", "lambda", "beta"}[i], "%.6g", *v)
		}
	}
	if p.Graph != nil {
		graph := fmt.Sprintf("%d edges, bandwidth %.6g", len(p.Graph.Edges()), p.Graph.Bandwidth())
		if p.FullDegrees {
			graph += ", full degrees"
		}
		r.add("graph", "%s", graph)
	}
	if m.Settings().CodeAnchors > 0 {
		r.add("head", "plainly linear; the anchors serve only for codes")
	}
	if q := m.Settings().Quantile; m.Regresses() && q != 0 {
		r.add("predicts", "numbers: the %g quantile", q)
	} else if m.Regresses() {
		r.add("predicts", "numbers")
	}
	if labels := m.Labels(); labels != nil {
		r.add("classes", "%d: %s", len(labels), abridge(labels, 12))
	}
	for i := 0; i < len(members) && len(members) > 1; i++ {
		r.add(fmt.Sprint("member ", i+1), "weight %.3f: %s", members[i].Weight, members[i].Settings)
	}
	return r
}
