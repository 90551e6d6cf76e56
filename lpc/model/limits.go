package model

import (
	"fmt"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/modelfile"
)

// checkLimits refuses, before any long work, settings that would take a model
// of the data past a limit. It counts a setting that is still open at its
// least. Without a classifier, classes is 0.
func (d Data[T]) checkLimits(s Settings, labels []int, classes int) error {
	anchors := d.anchorCount(s, labels)
	if err := s.params().Check(s.name(), anchors); err != nil {
		return err
	}
	width, values := float64(d.Rows.Cols), 0.0
	if s.Components == nil {
		width = 1
	} else if k := s.projected(d.Rows.Cols); k > 0 {
		width = float64(min(k, d.Rows.Rows))
		values = width * float64(d.Rows.Cols)
	}
	values += float64(anchors) * (width + float64(classes)*(width+1))
	if err := modelfile.CheckSize(values * float64(kernel.Bits[T]()/8)); err != nil {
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
		seen[class]++
		if seen[class] <= s.AnchorsPerClass {
			anchors++
		}
	}
	return anchors
}
