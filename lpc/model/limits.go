package model

import (
	"cmp"
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

// MaxSize is the greatest number of bytes in the body of a model file: 8 GiB,
// or 512 MiB on a 32-bit platform.
const MaxSize = min(8<<30, math.MaxInt/4+1)

// ErrTooLarge is the error for a model past [MaxSize]. It matches [lpc.ErrRange].
var ErrTooLarge = fmt.Errorf("the model's size is %w", lpc.ErrRange)

// checkSize takes a float so that no product of counts overflows.
func checkSize(bytes float64) error {
	if bytes > MaxSize {
		return fmt.Errorf("%w: it takes %.0f MiB, and the limit is %d MiB", ErrTooLarge, math.Ceil(bytes/(1<<20)), MaxSize>>20)
	}
	return nil
}

// checkLimits refuses, before any long work, settings that would take a model
// of the data past a limit. It counts a setting that is still open at its
// least. Without a classifier, classes is 0.
func (d Data[T]) checkLimits(s Settings, labels []int, classes int) error {
	anchors := d.anchorCount(s, labels)
	if err := scheme.Check(s.name(), anchors, s.params()); err != nil {
		return err
	}
	width, values := float64(d.Rows.Cols), 0.0
	if s.Components == nil {
		width = 1
	} else if k := *s.Components; 0 < k && k < d.Rows.Cols || s.Preprocessing == Whiten {
		width = float64(min(cmp.Or(k, d.Rows.Cols), d.Rows.Cols, d.Rows.Rows))
		values = width * float64(d.Rows.Cols)
	}
	values += float64(anchors) * (width + float64(classes)*(width+1))
	if err := checkSize(values * float64(kernel.Bits[T]()/8)); err != nil {
		return fmt.Errorf("%w; use fewer anchors or components", err)
	}
	return nil
}

// anchorCount returns the number of anchors, unless repeated rows or a low rank leave fewer.
func (d Data[T]) anchorCount(s Settings, labels []int) (anchors int) {
	switch {
	case d.Anchors.Rows > 0:
		return d.Anchors.Rows
	case s.AnchorsPerClass == 0:
		return min(max(s.Anchors, 1), d.Rows.Rows)
	}
	seen := map[int]int{}
	for _, class := range labels {
		if seen[class]++; seen[class] <= s.AnchorsPerClass {
			anchors++
		}
	}
	return anchors
}
