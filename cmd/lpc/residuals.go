package main

import (
	"encoding/json"
	"fmt"
	"math"
)

// residuals sums up a regression's errors, row by row. The norms grow by Hypot, so that
// no square overflows, and the spread by Welford's rule, so that no offset swamps it.
type residuals struct {
	rows           int
	norm, absolute float64 // of the residuals: the Euclidean norm, and the mean magnitude
	mean, spread   float64 // of the targets: the mean, and the norm about it

	quantile float64 // that the values estimate, or 0
	pinball  float64 // the mean loss
	covered  int     // targets at or below their values
}

func (r *residuals) add(targets, values []float64) {
	for i, y := range targets {
		r.rows++
		n, residual, step := float64(r.rows), math.Abs(values[i]-y), y-r.mean
		r.norm, r.absolute = math.Hypot(r.norm, residual), r.absolute+(residual-r.absolute)/n
		r.mean, r.spread = r.mean+step/n, math.Hypot(r.spread, step*math.Sqrt((n-1)/n))
		r.pinball += (max(r.quantile*(y-values[i]), (1-r.quantile)*(values[i]-y)) - r.pinball) / n
		if y <= values[i] {
			r.covered++
		}
	}
}

// An accuracy is what lpc eval reports of a regression.
type accuracy struct {
	RMSE float64  `json:"rmse"`
	MAE  float64  `json:"mae"`
	R2   *float64 `json:"r2"` // nil if the targets are all equal
	Rows int      `json:"rows"`
	// These are nil unless the model predicts a quantile.
	Pinball  *float64 `json:"pinball,omitempty"`
	Coverage *float64 `json:"coverage,omitempty"`
}

func (r *residuals) accuracy() accuracy {
	a := accuracy{RMSE: r.norm / math.Sqrt(float64(r.rows)), MAE: r.absolute, Rows: r.rows}
	if r.spread > 0 {
		a.R2 = new(1 - (r.norm/r.spread)*(r.norm/r.spread))
	}
	if r.quantile != 0 {
		a.Pinball, a.Coverage = &r.pinball, new(float64(r.covered)/float64(r.rows))
	}
	return a
}

func (a accuracy) print(c *console, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(c.out).Encode(a)
	}
	r2 := "-"
	if a.R2 != nil {
		r2 = fmt.Sprintf("%.6g", *a.R2)
	}
	text := fmt.Sprintf("rmse %.6g, mae %.6g, r2 %s", a.RMSE, a.MAE, r2)
	if a.Pinball != nil {
		text += fmt.Sprintf(", pinball %.6g, coverage %s", *a.Pinball, percent(a.Coverage))
	}
	_, err := fmt.Fprintf(c.out, "%s (%d rows)\n", text, a.Rows)
	return err
}
