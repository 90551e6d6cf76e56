package dataset_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

func Example() {
	file := "id,fruit,grams,ripe\n"
	for i := range 120 {
		fruit, grams := []string{"plum", "pear"}[i%2], 40+i*7%160
		file += fmt.Sprintf("%d,%s,%d,%v\n", i, fruit, grams, grams > 80+i%2*80)
	}
	ctx := context.Background()
	t, err := dataset.Read[float32](ctx, "-", dataset.Options{LabelColumn: "ripe", Stdin: strings.NewReader(file)})
	if err != nil {
		log.Fatal(err)
	}
	m, _, err := model.Train(ctx, model.Data[float32]{Rows: t.Rows, Labels: t.Labels, Schema: t.Schema}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for j, name := range m.Columns() {
		fmt.Printf("%s: %s\n", name, t.Schema.Kind(j))
	}

	// A service needs only the model.
	x := make([]float32, m.Dim())
	for _, fruit := range []string{"Plum", "Pear"} {
		if err := m.Parse(x, []string{"", fruit, "120"}); err != nil {
			log.Fatal(err)
		}
		fmt.Println(m.Predict(x))
	}
	// Output:
	// id: left out
	// fruit: category
	// grams: number
	// true <nil>
	// false <nil>
}
