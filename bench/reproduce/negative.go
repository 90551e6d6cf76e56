package main

import (
	"context"
	"fmt"
)

func negativeWeights(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, usps)
	if err != nil {
		return err
	}
	over := func(yLabel string) chart {
		return chart{xLabel: "Anchors, M", yLabel: yLabel, values: labels(l.negativeAnchors)}
	}
	negative, locality, wrong := over("Negative weights, % of M"), over("Locality error"), over(errorAxis)
	t := table{{"Scheme", "M", negative.yLabel, locality.yLabel, "RMS reconstruction error", errorAxis}}
	for _, m := range []method{{name: "LPC-S", recipe: paperLPCS}, {name: "LPC", recipe: paperLPC}} {
		var negatives, localities, errors []sample
		for _, anchors := range l.negativeAnchors {
			e, err := s.errors(ctx, m.recipe.on(anchors))
			if err != nil {
				return err
			}
			d, err := s.diagnose(ctx, m.recipe.on(anchors))
			if err != nil {
				return err
			}
			t.add(m.name, fmt.Sprint(anchors), d.negative.format(1), d.locality.format(3), d.reconstruction.format(3), e.String())
			negatives, localities, errors = append(negatives, d.negative), append(localities, d.locality), append(errors, e.sample)
		}
		negative.curves = append(negative.curves, curve{m.name, negatives})
		locality.curves = append(locality.curves, curve{m.name, localities})
		wrong.curves = append(wrong.curves, curve{m.name, errors})
	}
	p.title("Negative weights (Fig. 8)")
	p.paragraph(s.describeData(), "The settings are the paper's: k = 5, λ = 0.1 and s = ⌈0.1·M⌉.",
		"The locality error is Lemma 1's with p = 1. Every column is measured on the test rows.")
	p.table(t)
	p.paragraph(s.describeTraining())
	return p.charts("negative-weights", "Negative weights, locality error and test error against the number of anchors", negative, locality, wrong)
}
