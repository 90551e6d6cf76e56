package blas_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	gonumblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestGerBackwards(t *testing.T) {
	single, double := make([]float32, 4), make([]float64, 4)
	blas.Gonum{}.Sger(2, 2, 1, []float32{1, 2}, -1, []float32{10, 30}, 1, single, 2)
	blas.Gonum{}.Dger(2, 2, 1, []float64{1, 2}, -1, []float64{10, 30}, 1, double, 2)
	testkit.Close(t, "Sger", single, []float64{20, 60, 10, 30}, 0)
	testkit.Close(t, "Dger", double, []float64{20, 60, 10, 30}, 0)
}

// A vector with a negative increment is the reversed vector with a positive one.
// That must hold in every routine of level 2, gonum's own included.
func TestNegativeIncrements(t *testing.T) {
	testkit.Both(t, func(t *testing.T) { testNegativeIncrements[float32](t, "S") }, func(t *testing.T) { testNegativeIncrements[float64](t, "D") })
}

func testNegativeIncrements[T kernel.Float](t *testing.T, prefix string) {
	// A letter is an argument: uplo, transpose, diagonal, size, bandwidth, scalar,
	// matrix with its stride, packed matrix, or vector with its increment.
	for name, arguments := range map[string]string{
		"gemv": "tnnsAvsv", "gbmv": "tnnkksAvsv", "trmv": "utdnAv", "tbmv": "utdnkAv", "tpmv": "utdnPv", "trsv": "utdnAv", "tbsv": "utdnkAv",
		"tpsv": "utdnPv", "symv": "unsAvsv", "sbmv": "unksAvsv", "spmv": "unsPvsv", "ger": "nnsvvA", "syr": "unsvA", "spr": "unsvP",
		"syr2": "unsvvA", "spr2": "unsvvP", "axpy": "nsvv", "copy": "nvv", "swap": "nvv", "rot": "nvvss",
	} {
		for variant := range 64 {
			n, step := []int{3, 19}[variant&1], 1+variant>>1&1
			call := func(backwards int) (results []T) {
				rng := testkit.Rand(1)
				var in []reflect.Value
				var after []func()
				for _, kind := range arguments {
					data := make([]T, n*n)
					for i := range data {
						data[i] = T(1 + rng.Float64()/4)
					}
					var values []any
					switch kind {
					case 'u':
						values = append(values, []gonumblas.Uplo{gonumblas.Upper, gonumblas.Lower}[variant>>2&1])
					case 't':
						values = append(values, []gonumblas.Transpose{gonumblas.NoTrans, gonumblas.Trans}[variant>>3&1])
					case 'd':
						values = append(values, gonumblas.NonUnit)
					case 'n':
						values = append(values, n)
					case 'k':
						values = append(values, 1)
					case 's':
						values = append(values, T(0.5))
					case 'A':
						values = append(values, data, n)
					case 'P':
						values = append(values, data)
					case 'v':
						x, inc := data[:(n-1)*step+1], step
						if backwards&1 != 0 {
							slices.Reverse(x)
							inc, after = -step, append(after, func() { slices.Reverse(x) })
						}
						values, backwards = append(values, x, inc), backwards>>1
					}
					for _, v := range values {
						in = append(in, reflect.ValueOf(v))
					}
					after = append(after, func() { results = append(results, data...) })
				}
				reflect.ValueOf(blas.Gonum{}).MethodByName(prefix + name).Call(in)
				for _, do := range after {
					do()
				}
				return results
			}
			testkit.Close(t, fmt.Sprint(prefix, name, ", variant ", variant), call(variant>>4), call(0), 1e-3)
		}
	}
}
