package bench

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

var synthetic = os.Getenv("LPC_DATA") == ""

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() != "" {
		fmt.Println("kernel:", kernel.Active())
		fmt.Println("data:", map[bool]string{false: "real", true: "synthetic"}[synthetic])
	}
	m.Run()
}

// benchRows is about the size of the smallest data set.
const benchRows = 7200

// load returns rows of a data set, or a stand-in for them.
func load[T kernel.Float](b *testing.B, d testkit.Dataset) blas.Matrix[T] {
	if !synthetic {
		return testkit.Load[T](b, d, benchRows)
	}
	return standIn[T](benchRows, d.Dim)
}

// standIn returns rows that lie near a subspace of 24 dimensions.
func standIn[T kernel.Float](n, dim int) blas.Matrix[T] {
	rng, rows := testkit.Rand(1), blas.NewMatrix[T](n, dim)
	blas.Mul(rows, testkit.Normal[T](rng, n, 24), blas.Pack(testkit.Normal[T](rng, 24, dim)))
	kernel.Axpy(rows.Data, 1, testkit.Normal[T](rng, 1, n*dim).Data)
	return rows
}

// perRow times f, which works on a number of rows.
func perRow(b *testing.B, rows int, f func() error) {
	b.ReportAllocs()
	for b.Loop() {
		if err := f(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(rows), "ns/row")
}
