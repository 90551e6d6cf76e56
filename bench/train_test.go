package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/lpc/model"
)

// BenchmarkTrain grows one size at a time. A class is a band of a saddle in the first two columns.
func BenchmarkTrain(b *testing.B) {
	for _, size := range [][3]int{{20000, 16, 4}, {200000, 16, 4}, {20000, 160, 4}, {20000, 16, 40}} {
		rows, cols, classes := size[0], size[1], size[2]
		b.Run(fmt.Sprintf("rows=%d/D=%d/classes=%d", rows, cols, classes), func(b *testing.B) {
			data := model.Data[float32]{Rows: testkit.Normal[float32](testkit.Rand(1), rows, cols)}
			for i := range rows {
				x := data.Rows.Row(i)
				data.Labels = append(data.Labels, fmt.Sprint(int(float64(classes)*(0.5+math.Atan(float64(2*x[0]*x[1]))/math.Pi))))
			}
			for b.Loop() {
				_, _, err := model.Train(b.Context(), data, model.Options{})
				testkit.NoError(b, err)
			}
		})
	}
}
