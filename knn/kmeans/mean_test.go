package kmeans

import (
	"testing"

	"github.com/localcode/localcode/testkit"
)

// Rows that have left a cluster leave no error in its mean, even if it took its origin from one.
func TestMeansForgetRows(t *testing.T) {
	for name, test := range map[string]struct {
		rows    []float64
		leaver  int
		want    float64
		allowed float64
	}{
		"an outlier":          {[]float64{0.1, 1e15, 0.2, 0.6}, 1, 0.3, 1e-16},
		"the first, far away": {[]float64{1e15, 0.1, 0.2, 0.6}, 0, 0.3, 1e-16},
		"from equal rows":     {[]float64{0.7, 0.1, 0.1, 0.1}, 0, 0.1, 0},
		"under an offset":     {[]float64{1e15 + 1, 1e15 + 2, 1e15 + 3, 1e15 + 7}, 1, 1e15 + 11.0/3, 0},
	} {
		c := newClustering(testkit.Matrix[float64](1, test.rows...), testkit.Matrix[float64](1, 0, 0), Options{})
		testkit.NoError(t, c.updateCenters(t.Context()))
		c.cluster[test.leaver] = 1
		testkit.NoError(t, c.updateCenters(t.Context()))
		testkit.Close(t, name, c.centers.Clone().Data, []float64{test.want, test.rows[test.leaver]}, test.allowed)
	}
}
