package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/localcode/localcode/lpc"
)

// classes are the labels of training rows, numbered.
type classes struct {
	labels  []string  // of each class
	of      []int     // each row
	weights []float64 // of each class
}

func newClasses(labels []string, rows int, opt Options) (classes, error) {
	if len(labels) != rows {
		return classes{}, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(labels), rows)
	}
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	c := classes{labels: slices.SortedFunc(maps.Keys(counts), CompareLabels), of: make([]int, len(labels))}
	if len(c.labels) < 2 {
		return c, fmt.Errorf("%w: every row has the label %q, and a classifier needs two", lpc.ErrShape, c.labels[0])
	}
	for _, label := range slices.Sorted(maps.Keys(opt.ClassWeights)) {
		if counts[label] == 0 {
			return c, fmt.Errorf("%w: there is a class weight for %q, but no row has that label", lpc.ErrSetting, label)
		}
	}
	number := make(map[string]int, len(c.labels))
	for class, label := range c.labels {
		weight, given := opt.ClassWeights[label]
		if !given {
			weight = 1
		}
		if opt.Balanced {
			weight *= float64(len(labels)) / float64(len(c.labels)) / float64(counts[label])
		}
		number[label], c.weights = class, append(c.weights, weight)
	}
	for i, label := range labels {
		c.of[i] = number[label]
	}
	return c, nil
}

// CompareLabels is the order of [Model.Labels]: numbers by value, and then
// words by their bytes.
func CompareLabels(a, b string) int {
	rank := func(label string) float64 {
		if v, err := strconv.ParseFloat(label, 64); err == nil && !math.IsNaN(v) {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
