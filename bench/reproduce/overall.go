package main

import (
	"context"
	"fmt"
)

func overall(ctx context.Context, l *lab, p *page) error {
	var studies []*study
	for _, src := range []source{usps, mnist, chars74K} {
		s, err := l.study(ctx, src)
		if err != nil {
			return err
		}
		studies = append(studies, s)
	}
	// USPS's standard test rows are harder than its training rows. Mixing the
	// two shows how much of the distance to the paper's error that could explain.
	first := studies[0].runs[0]
	all := join(first.train, first.test)
	reshuffled, err := randomSplits(studies[0].name+", reshuffled", all, share(len(first.train.Labels))/share(len(all.Labels)), l.protocol)
	if err != nil {
		return err
	}
	studies = append(studies, reshuffled)

	p.title("LPC-S beside a linear SVM (Table VII)")
	compared := methodsOf("paper", "llc-s")
	t := table{{errorAxis, compared[0].name, compared[1].name, "Linear SVM"}}
	for _, s := range studies {
		cells := []string{s.name}
		for _, m := range compared {
			errors, _, err := comparison{study: s, anchors: []int{l.anchors}}.row(ctx, m)
			if err != nil {
				return err
			}
			cells = append(cells, errors[0].String())
		}
		linear, err := s.errors(ctx, linearSVM)
		if err != nil {
			return err
		}
		t.add(append(cells, linear.String())...)
	}
	p.paragraph(fmt.Sprintf("LPC-S has the paper's settings: M = %d, s = ⌈0.1·M⌉, k = 5 and λ = 0.1.", l.anchors),
		"LLC has the same anchors and s, and its λ comes from cross-validation.")
	p.table(t)
	for _, s := range studies {
		p.paragraph(s.describeData())
	}
	p.paragraph(studies[0].describeTraining())
	return nil
}
