package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/scheme"
)

func bounds(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, usps)
	if err != nil {
		return err
	}
	p.title("Bounds on the locality error (Theorems 1 and 2)")
	p.paragraph(s.describeData(), fmt.Sprintf("There are %d anchors, and p = 1.", l.anchors),
		"The theorems need ‖v‖ ≥ 1, so the test rows, the anchors and σ are all magnified until the shortest anchor has that length, which changes no code.",
		"The table gives σ before that, and the errors after it.", s.spread())
	t := table{{"Scheme", "σ", "Mean locality error", "Greatest locality error", "Bound", "Trials in which it holds"}}
	var charts []chart
	for _, m := range methodsOf("lgc", "lsc") {
		var means, greatest []sample
		for _, width := range l.sigmas {
			var check boundCheck
			for _, run := range s.runs {
				if err := check.add(ctx, run.trial, m.recipe.on(l.anchors), width); err != nil {
					return err
				}
			}
			t.add(m.name, fmt.Sprint(width), check.mean.format(2), check.greatest.format(2), check.bound.format(2), fmt.Sprint(check.held, " of ", s.trials))
			means, greatest = append(means, check.mean), append(greatest, check.greatest)
		}
		charts = append(charts, chart{
			title: m.name, xLabel: "σ", yLabel: "Locality error", values: labels(l.sigmas),
			curves: []curve{{"Mean", means}, {"Greatest", greatest}},
		})
	}
	p.table(t)
	return p.charts("locality", "Measured locality error against σ", charts...)
}

// A boundCheck sets a theorem's bound beside the locality errors of the test rows.
type boundCheck struct {
	mean, greatest, bound sample
	held                  int
}

func (b *boundCheck) add(ctx context.Context, t *trial, r recipe, width float64) error {
	anchors, err := t.anchors(ctx, r)
	if err != nil {
		return err
	}
	factor := 1.0001 / shortest(anchors) // with a margin for rounding
	c, err := r.with(sigma, factor*width).newCoder(magnified(anchors, factor))
	if err != nil {
		return err
	}
	rows := magnified(t.test.Rows, factor)
	measured, err := scheme.Diagnose(ctx, c, rows, 1)
	if err != nil {
		return err
	}
	bound, err := scheme.LocalityBound(ctx, c, rows, 1)
	if err != nil {
		return err
	}
	if !bound.Applies {
		return errors.New("the magnified anchors do not meet the theorem's premise")
	}
	b.mean, b.greatest, b.bound = append(b.mean, measured.Locality), append(b.greatest, measured.MaxLocality), append(b.bound, bound.Value)
	if measured.MaxLocality <= bound.Value {
		b.held++
	}
	return nil
}

// shortest returns the least length of a row.
func shortest(rows matrix) float64 {
	least := math.Inf(1)
	for i := range rows.Rows {
		least = min(least, float64(kernel.Dot(rows.Row(i), rows.Row(i))))
	}
	return math.Sqrt(least)
}

func magnified(rows matrix, factor float64) matrix {
	rows = rows.Clone()
	kernel.Rescale(rows.Data, rows.Data, 0, float32(factor))
	return rows
}
