package knn_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// filtered returns an index and its brute force under a filter.
func (r metricIndex[T]) filtered(name string, allow func(row int) bool) metricIndex[T] {
	brute := func(query []float64) (order []int32, distances []float64) {
		all, allDistances := r.brute(query)
		for i, row := range all {
			if allow(int(row)) {
				order, distances = append(order, row), append(distances, allDistances[i])
			}
		}
		return order, distances
	}
	return metricIndex[T]{testkit.Must(r.Filter(allow)), fmt.Sprint(r.name, ", ", name), brute}
}

func TestFilter(t *testing.T) {
	const n = 700
	filters := map[string]func(int) bool{
		"all":       func(int) bool { return true },
		"most":      func(row int) bool { return row%23 != 0 },
		"a tenant":  func(row int) bool { return row%7 == 3 },
		"under k":   func(row int) bool { return row%200 == 199 },
		"last rows": func(row int) bool { return row >= n/2 },
	}
	for _, shape := range testkit.Shapes[:2] { // the second has many copies
		rng := testkit.Rand(1)
		points, queries := testkit.Draw[float32](shape, rng, n, 5), testkit.Draw[float32](shape, rng, testkit.Size(20, 3), 5)
		copy(queries.Row(0), points.Row(0))
		for _, r := range everyMetric(points) {
			for name, allow := range filters {
				once := r.filtered(name, allow)
				once.check(t, shape.Name, queries, 6)
				once.filtered("and odd", func(row int) bool { return row%2 == 1 }).check(t, shape.Name, queries, 6)
				if !slices.Equal(once.Points().Data, points.Clone().Data) {
					t.Errorf("%s: the points have changed", once.name)
				}
			}
			r.check(t, "after its filters", queries, 6)
		}
	}
}

func TestFilterWithSearchAll(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(2), 300, 4)
	for _, r := range everyMetric(points) {
		index := testkit.Must(r.Filter(func(row int) bool { return row == 201 }))
		found := testkit.Must(index.NewNeighbors(points.Rows, 5))
		testkit.NoError(t, knn.SearchAll(t.Context(), index, found, points, 3))
		if !slices.Equal(found.Index, slices.Repeat([]int32{201}, points.Rows)) {
			t.Errorf("%s: found %v", r.name, found.Index)
		}
		if err := r.SearchBatch(found, points); !errors.Is(err, knn.ErrShape) {
			t.Errorf("%s, with a filter's Neighbors: got %v", r.name, err)
		}
		if _, err := r.Filter(func(int) bool { return false }); !errors.Is(err, knn.ErrShape) {
			t.Errorf("%s, with no point allowed: got %v", r.name, err)
		}
	}
}
