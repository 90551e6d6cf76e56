package oracle

import "math"

// A Sum adds in double-double arithmetic, which has about 106 bits.
type Sum struct {
	high, low float64
	Size      float64 // the sum of the terms' magnitudes
}

// Add adds x.
func (s *Sum) Add(x float64) {
	sum := s.high + x
	part := sum - s.high
	s.low += (s.high - (sum - part)) + (x - part)
	s.high, s.Size = sum, s.Size+math.Abs(x)
}

// AddProduct adds x·y.
func (s *Sum) AddProduct(x, y float64) {
	product := float64(x * y) // the conversion forbids a fused multiply-add
	s.Add(product)
	s.low += math.FMA(x, y, -product)
}

// AddScaled adds alpha·t.
func (s *Sum) AddScaled(alpha float64, t Sum) {
	s.AddProduct(alpha, t.high)
	s.low += alpha * t.low
	s.Size += math.Abs(alpha) * (t.Size - math.Abs(t.high))
}

// AddSqDiff adds (x − y)².
func (s *Sum) AddSqDiff(x, y float64) {
	d := Sum{high: x}
	d.Add(-y)
	s.AddProduct(d.high, d.high)
	s.low += 2 * d.high * d.low
}

// Value returns the sum, rounded.
func (s Sum) Value() float64 { return s.high + s.low }

// Miss returns the distance from x to the sum.
func (s Sum) Miss(x float64) float64 { return math.Abs(s.high - x + s.low) }
