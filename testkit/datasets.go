package testkit

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
)

// A Dataset is a public data set under the folder that LPC_DATA names, with
// the coder's customary size for it.
type Dataset struct {
	Name                  string
	Dim, Anchors, Nearest int

	File, LabelColumn, LabelFile string
}

// The data sets that tests and benchmarks use.
var (
	USPS   = Dataset{"usps", 256, 100, 10, "usps/zip.train.gz", "first", ""}
	MNIST  = Dataset{"mnist", 784, 100, 10, "mnist/train-images-idx3-ubyte.gz", "", "mnist/train-labels-idx1-ubyte.gz"}
	Letter = Dataset{"letter", 16, 100, 10, "letter/train.csv", "first", ""}
	SIFT   = Dataset{"sift", 128, 1024, 5, "sift/base.bvecs", "", ""}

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

// Load returns up to limit rows of a data set, or all if limit is negative.
func Load[T kernel.Float](tb testing.TB, d Dataset, limit int) blas.Matrix[T] {
	tb.Helper()
	rows, _ := LoadLabelled[T](tb, d, limit)
	return rows
}

// LoadLabelled also returns the rows' classes, numbered as they first appear.
func LoadLabelled[T kernel.Float](tb testing.TB, d Dataset, limit int) (rows blas.Matrix[T], classes []int) {
	tb.Helper()
	folder, opt := DataFolder(tb), dataset.Options{LabelColumn: d.LabelColumn}
	if d.LabelFile != "" {
		opt.LabelFile = filepath.Join(folder, d.LabelFile)
	}
	r, err := dataset.Open(context.Background(), filepath.Join(folder, d.File), opt)
	NoError(tb, err)
	defer r.Close()
	if limit < 0 {
		limit = math.MaxInt
	}
	var labels []string
	enough := errors.New("enough rows")
	err = dataset.Stream(r, limit, func(t *dataset.Table[T]) error {
		rows, labels = t.Rows, t.Labels
		return enough
	})
	if !errors.Is(err, enough) {
		tb.Fatal(err)
	}
	var seen []string
	for _, label := range labels {
		if !slices.Contains(seen, label) {
			seen = append(seen, label)
		}
		classes = append(classes, slices.Index(seen, label))
	}
	return rows, classes
}

// startDir is the working directory before any test has changed it.
var startDir = Must(os.Getwd())

// DigitsFile returns the path of the demo's digits: a gzipped CSV with the label last.
// The program must have started in the repository.
func DigitsFile() string {
	for dir := startDir; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "cmd/lpc/internal/digits/digits.csv.gz")
		if _, err := os.Stat(path); err == nil || dir == filepath.Dir(dir) {
			return path
		}
	}
}

// Digits returns the demo's digits and their labels.
func Digits(ctx context.Context) (rows blas.Matrix[float32], labels []string, err error) {
	t, err := dataset.Read[float32](ctx, DigitsFile(), dataset.Options{LabelColumn: "last"})
	if err != nil {
		return rows, nil, err
	}
	return t.Rows, t.Labels, nil
}
