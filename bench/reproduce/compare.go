package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A comparison is the test error by method and number of anchors.
type comparison struct {
	*study
	methods  []method
	anchors  []int
	perClass bool
}

// tunedAt returns the number of anchors on which the knobs are tuned. They are
// multiples of defaults that follow the anchors, so they carry over to the others.
func (c comparison) tunedAt() int { return c.anchors[(len(c.anchors)-1)/2] }

// row returns a method's errors on each number of anchors, and the settings
// that the trials chose.
func (c comparison) row(ctx context.Context, m method) (errors []testErrors, chosen []string, err error) {
	errors = make([]testErrors, len(c.anchors))
	m.recipe.perClass = c.perClass
	for _, t := range c.runs {
		r, err := t.tuner.tune(ctx, m.recipe.on(c.tunedAt()), m.knobs)
		if err != nil {
			return nil, nil, err
		}
		if settings := r.describe(m.knobs); !slices.Contains(chosen, settings) {
			chosen = append(chosen, settings)
		}
		for i, anchors := range c.anchors {
			o, err := t.outcome(ctx, r.on(anchors))
			if err != nil {
				return nil, nil, err
			}
			errors[i].add(o)
		}
	}
	return errors, chosen, nil
}

func (c comparison) column(anchors int) string {
	if c.perClass {
		return fmt.Sprint(anchors, " a class")
	}
	return fmt.Sprint("M = ", anchors)
}

// write adds the table and its figure to a page.
func (c comparison) write(ctx context.Context, p *page, figureName string) error {
	header := []string{"Test error, %"}
	for _, anchors := range c.anchors {
		header = append(header, c.column(anchors))
	}
	t := table{append(header, "Settings chosen")}
	var curves []curve
	for _, m := range c.methods {
		errors, chosen, err := c.row(ctx, m)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		cells, r := []string{m.name}, curve{name: m.name}
		for _, e := range errors {
			cells, r.samples = append(cells, e.String()), append(r.samples, e.sample)
		}
		t.add(append(cells, strings.Join(chosen, "; "))...)
		curves = append(curves, r)
	}
	linear, err := c.errors(ctx, linearSVM)
	if err != nil {
		return err
	}
	t.add(slices.Concat([]string{"Linear SVM"}, slices.Repeat([]string{linear.String()}, len(c.anchors)), []string{""})...)

	p.paragraph(c.describeData())
	p.table(t)
	f, err := rankingFigure(c.name, header[1:], curves)
	if err != nil {
		return err
	}
	p.figure(figureName, "Test error of each scheme", f)
	p.paragraph(c.describeTraining())
	p.paragraph("Wherever a scheme weighs the s nearest anchors, s = ⌈0.1·M⌉, and graphs have k = 5.",
		"A setting with × or ÷ is relative to the scheme's default, and semicolons part the choices of different trials. GRSC's λ is the α of eq. 18.",
		fmt.Sprintf("The same cross-validation chose them at %s, moving one at a time by up to %d steps, of a factor of %d for σ and %d for the others.",
			c.column(c.tunedAt()), maxSteps, 1<<sigma.stride(), 1<<lambda.stride()),
		"G-OCC and C-OCC have no more anchors than the rank allows. The linear SVM is the same classifier on one anchor.")
	return nil
}

func compareOnUSPS(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, usps)
	if err != nil {
		return err
	}
	p.title("Schemes on USPS (Tables II and V)")
	return comparison{study: s, methods: methods, anchors: l.uspsAnchors}.write(ctx, p, "usps")
}

func compareOnMNIST(ctx context.Context, l *lab, p *page) error {
	whole, err := l.study(ctx, mnist)
	if err != nil {
		return err
	}
	first := whole.runs[0]
	s := standardSplit(whole.name, subsample(first.train, l.mnistRows, l.firstSeed), first.test, l.protocol)
	p.title("Schemes on MNIST (Table VI)")
	p.paragraph("Dense codes are slow to train on, so this table uses a random sample of the training rows.",
		"[The overall table](overall.md) uses them all.")
	return comparison{study: s, methods: methods, anchors: l.mnistAnchors}.write(ctx, p, "mnist")
}

func compareOnChars74K(ctx context.Context, l *lab, p *page) error {
	s, err := l.study(ctx, chars74K)
	if err != nil {
		return err
	}
	p.title("Schemes on Chars74K")
	p.paragraph("These are only the natural images of Chars74K, at 8×8 pixels, so the errors do not compare with the paper's.")
	return comparison{study: s, methods: methods, anchors: l.charsAnchors}.write(ctx, p, "chars74k")
}
