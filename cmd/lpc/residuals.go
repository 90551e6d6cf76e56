package main

import (
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/measure"
)

// A mean is a weighted one, which grows a term at a time. Each weight must be above 0.
type mean struct{ value, weight float64 }

func (m *mean) add(x, weight float64) {
	m.weight += weight
	m.value += (x - m.value) * (weight / m.weight)
}

// residuals sums up a regression's errors, row by row. The norms grow by Hypot, so that
// no square overflows, and the spread by Welford's rule, so that no offset swamps it.
type residuals struct {
	quantile                        float64 // that the values estimate, or 0
	norm, spread                    float64 // Euclidean: of the residuals, and of the targets about their mean
	target, absolute, bias, pinball mean
	covered                         float64 // the weight of the targets at or below their values
}

func (r *residuals) add(target, value, weight float64) {
	excess, step, before := value-target, target-r.target.value, r.target.weight
	r.target.add(target, weight)
	r.norm = math.Hypot(r.norm, excess*math.Sqrt(weight))
	r.spread = math.Hypot(r.spread, step*math.Sqrt(weight*(before/r.target.weight)))
	r.absolute.add(math.Abs(excess), weight)
	r.bias.add(excess, weight)
	r.pinball.add(measure.Pinball(r.quantile, excess), weight)
	if excess >= 0 {
		r.covered += weight
	}
}

// An accuracy is what lpc eval reports of a regression.
type accuracy struct {
	RMSE float64  `json:"rmse"`
	MAE  float64  `json:"mae"`
	R2   *float64 `json:"r2"` // nil if the targets are all equal
	Bias float64  `json:"bias"`
	Rows float64  `json:"rows"`
	// These are nil unless the model predicts a quantile.
	Pinball  *float64 `json:"pinball,omitempty"`
	Coverage *float64 `json:"coverage,omitempty"`
}

func (r *residuals) accuracy() accuracy {
	rows := r.target.weight
	a := accuracy{RMSE: r.norm / math.Sqrt(rows), MAE: r.absolute.value, Bias: r.bias.value, Rows: rows}
	if r.spread > 0 {
		a.R2 = new(1 - (r.norm/r.spread)*(r.norm/r.spread))
	}
	if r.quantile != 0 {
		a.Pinball, a.Coverage = &r.pinball.value, share(r.covered, rows)
	}
	return a
}

func (a accuracy) String() string {
	text := fmt.Sprintf("rmse %.6g, mae %.6g, r2 %s", a.RMSE, a.MAE, orDash("%.6g", a.R2))
	if a.Pinball != nil {
		text += fmt.Sprintf(", pinball %.6g, coverage %s", *a.Pinball, percent(a.Coverage))
	}
	return fmt.Sprintf("%s (%.10g rows)\nbias %.6g\n", text, a.Rows, a.Bias)
}
