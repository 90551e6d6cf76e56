package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/datafile"
	"github.com/localcode/localcode/kernel"
)

// A Dataset is a public data set under the folder that LPC_DATA names, with
// the coder's customary size for it.
type Dataset struct {
	Name                  string
	Dim, Anchors, Nearest int

	file, labelColumn string
}

// The data sets that tests and benchmarks use.
var (
	USPS   = Dataset{"usps", 256, 100, 10, "usps/zip.train.gz", "first"}
	MNIST  = Dataset{"mnist", 784, 100, 10, "mnist/train-images-idx3-ubyte.gz", ""}
	Letter = Dataset{"letter", 16, 100, 10, "letter/train.csv", "first"}
	SIFT   = Dataset{"sift", 128, 1024, 5, "sift/base.bvecs", ""}

	Datasets = []Dataset{USPS, MNIST, Letter, SIFT}
)

// DataFolder returns the folder that LPC_DATA names, and skips the test if it is not set.
func DataFolder(tb testing.TB) string {
	tb.Helper()
	folder := os.Getenv("LPC_DATA")
	if folder == "" {
		tb.Skip("LPC_DATA does not name the folder of data sets")
	}
	return folder
}

// Load returns up to limit rows of a data set.
func Load[T kernel.Float](tb testing.TB, d Dataset, limit int) blas.Matrix[T] {
	tb.Helper()
	r, err := datafile.Open(filepath.Join(DataFolder(tb), d.file), datafile.Options{LabelColumn: d.labelColumn})
	NoError(tb, err)
	defer r.Close()
	data, _, err := datafile.Append[T](tb.Context(), r, nil, nil, limit, nil)
	NoError(tb, err)
	return blas.Matrix[T]{Rows: len(data) / r.Dim(), Cols: r.Dim(), Stride: r.Dim(), Data: data}
}
