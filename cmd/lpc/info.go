package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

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
	r.add("settings", m.Settings().String())
	return r.print(c)
}

// description returns what both train and info tell of a model.
func description[T kernel.Float](m *model.Model[T]) *report {
	r := new(report)
	p := m.Coder().Params()
	r.add("scheme", string(m.Coder().Name()))
	r.addf("precision", "float%d", kernel.Bits[T]())
	r.add("features", strconv.Itoa(m.Schema().Used()))
	r.addColumns(m.Schema())
	for _, stage := range m.Stages() {
		if kind, rules := stage.Parameters(); kind == "fence" {
			for i := range rules.Rows {
				feature, bound, value := rules.Row(i)[0], rules.Row(i)[1], rules.Row(i)[2]
				r.addf("wild values", "in feature %.0f, counting from 0, those beyond %.6g count as %.6g",
					feature, bound, value)
			}
		}
	}
	r.add("preprocessing", string(m.Settings().Preprocessing))
	if metric := m.Settings().Metric; metric == model.Curves || metric == model.LinearMetric {
		r.addf("metric", "%s, to %d coordinates", metric, m.Anchors().Cols)
	} else if k := m.Settings().Components; k != nil && *k == m.Anchors().Cols && *k != m.Dim() {
		r.add("components", strconv.Itoa(*k))
	}
	r.add("anchors", strconv.Itoa(m.Anchors().Rows))
	if p.Nearest > 0 {
		r.add("nearest", strconv.Itoa(p.Nearest))
	}
	for i, v := range []*float64{p.Sigma, p.Lambda, p.Beta} {
		if v != nil {
			r.addf([]string{"sigma", "lambda", "beta"}[i], "%.6g", *v)
		}
	}
	if p.Graph != nil {
		graph := fmt.Sprintf("%d edges, bandwidth %.6g", len(p.Graph.Edges()), p.Graph.Bandwidth())
		if p.FullDegrees {
			graph += ", full degrees"
		}
		r.add("graph", graph)
	}
	if m.Settings().CodeAnchors > 0 {
		r.add("head", "plainly linear; the anchors serve only for codes")
	}
	if q := m.Settings().Quantile; m.Regresses() && q != 0 {
		r.addf("predicts", "numbers: the %g quantile", q)
	} else if m.Regresses() {
		r.add("predicts", "numbers")
	}
	if labels := m.Labels(); labels != nil {
		r.addf("classes", "%d: %s", len(labels), abridge(labels, 12))
	}
	return r
}

// A report is lines of a name and a value.
type report struct{ strings.Builder }

func (r *report) add(name, value string) { fmt.Fprintf(r, "%-22s%s\n", name, value) }

func (r *report) addf(name, format string, args ...any) { r.add(name, fmt.Sprintf(format, args...)) }

func (r *report) print(c *console) error {
	_, err := fmt.Fprint(c.out, r.String())
	return err
}

// abridge lists the first few names. Quoting keeps control characters off the terminal.
func abridge(names []string, most int) string {
	list := strings.Trim(fmt.Sprintf("%q", names[:min(len(names), most)]), "[]")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}
