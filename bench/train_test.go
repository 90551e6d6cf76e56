package bench

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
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

// BenchmarkParse times a row from its text to its label, where one of two columns is a
// number or has 10000 words.
func BenchmarkParse(b *testing.B) {
	for _, format := range []string{"%d.5", "word %d"} {
		rng, file := testkit.Rand(1), new(strings.Builder)
		var rows [][]string
		for i := range 40000 {
			k, u := i%10000, rng.Float64()
			rows = append(rows, []string{fmt.Sprintf(format, k), fmt.Sprintf("%.4f", u)})
			fmt.Fprintf(file, "%s,%s,%v\n", rows[i][0], rows[i][1], k/100%2 == 0 != (u > 0.8))
		}
		b.Run(map[bool]string{false: "number", true: "words"}[format[0] == 'w'], func(b *testing.B) {
			t := testkit.Must(dataset.Read[float32](b.Context(), "table", dataset.Options{LabelColumn: "last", Missing: true, Content: strings.NewReader(file.String())}))
			m, _, err := model.Train(b.Context(), model.Data[float32]{Rows: t.Rows, Labels: t.Labels, Schema: t.Schema},
				model.Options{Settings: model.Settings{Metric: model.Curves, Anchors: 64, Noise: new(0.5), Sparsity: new(0.5)}})
			testkit.NoError(b, err)
			rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			x := make([]float32, 2)
			for i := 0; b.Loop(); i++ {
				testkit.NoError(b, m.Parse(x, rows[i%len(rows)]))
				testkit.Must(m.Predict(x))
			}
		})
	}
}
