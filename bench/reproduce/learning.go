package main

import (
	"context"
	"fmt"
)

func anchorLearning(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, usps)
	if err != nil {
		return err
	}
	t := table{{"Scheme", "Anchors", "Objective, % of the first", "RMS reconstruction error", errorAxis}}
	for _, m := range methodsOf("lpcs", "lpc", "llc", "lcc") {
		for _, iterations := range []int{0, l.learningIterations} {
			r := m.recipe.on(l.learntAnchors)
			r.learning = iterations
			e, err := s.errors(ctx, r)
			if err != nil {
				return err
			}
			d, err := s.diagnose(ctx, r)
			if err != nil {
				return err
			}
			anchors, objective := "k-means", "100"
			if iterations > 0 {
				anchors, objective = "learnt", s.objectiveLeft(r).format(1)
			}
			t.add(m.name, anchors, objective, d.reconstruction.format(3), e.String())
		}
	}
	p.title("Anchor learning")
	p.paragraph(s.describeData(),
		fmt.Sprintf("The %d anchors of k-means are moved by %d iterations of alternating minimisation of eq. 10, 15 or 16, without the labels.", l.learntAnchors, l.learningIterations),
		"Each scheme has its default settings, and LPC-S has s = ⌈0.1·M⌉. The objective is that of the training rows, and the errors are those of the test rows.")
	p.table(t)
	p.paragraph(s.describeTraining())
	return nil
}

// objectiveLeft returns the last objective as a percentage of the first, for a
// recipe that has been tried.
func (s *study) objectiveLeft(r recipe) (left sample) {
	for _, t := range s.runs {
		objective := t.outcomes[r].objective
		left = append(left, 100*objective[len(objective)-1]/objective[0])
	}
	return left
}
