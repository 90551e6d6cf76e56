// Package digits embeds 1797 handwritten digits, for the demo and for tests.
//
// They are the test set of "Optical Recognition of Handwritten Digits" by
// E. Alpaydin and C. Kaynak (1998), from the UCI Machine Learning Repository,
// in the file that scikit-learn ships. See README.md in this directory.
package digits

import (
	"context"
	_ "embed" // for the data
	"fmt"
	"strings"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
)

//go:embed digits.csv.gz
var file string

// File returns a gzipped CSV. A line has 8×8 pixels from 0 to 16, and then the digit.
func File() []byte { return []byte(file) }

// Load returns the images, one to a row, and their labels.
func Load[T kernel.Float](ctx context.Context) (rows blas.Matrix[T], labels []string, err error) {
	t, err := dataset.Read[T](ctx, "-", dataset.Options{LabelColumn: "last", Stdin: strings.NewReader(file)})
	if err != nil {
		return rows, nil, fmt.Errorf("embedded digits: %w", err)
	}
	return t.Rows, t.Labels, nil
}
