package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/testkit"
)

const mostQueries = 512

// A split is points, and queries that are held out from them.
type split struct{ points, queries blas.Matrix[float32] }

// A source is a way to get a split.
type source struct {
	name string
	load func(*library) (split, error)
}

var (
	images    = files("MNIST × 784", mnist.File, "mnist/t10k-images-idx3-ubyte.gz", "")
	projected = source{"projected MNIST × 384", projectImages}
	words     = source{"word vectors", readWords}
	siftRows  = files("SIFT × 128", sift.File, "", "")
	uspsRows  = files("USPS × 256", usps.File, "usps/zip.test.gz", usps.LabelColumn)
	letters   = files("Letter × 16", letter.File, "letter/test.csv", letter.LabelColumn)

	fewColumns = []source{
		files("power_plant × 4", "numeric/power_plant.npz", "", ""),
		files("electricity × 8", "numeric/electricity.npz", "", ""),
		files("protein × 9", "numeric/protein.npz", "", ""),
		files("magic × 10", "numeric/magic.npz", "", ""),
		letters,
		normalRows(100000, 3), normalRows(100000, 5), normalRows(100000, 8), normalRows(100000, 12),
		normalRows(100000, 16),
	}
	mnistForms   = []source{images, projected, patches(300000)}
	flatSpectrum = []source{words, normalRows(100000, 128)}
	untuned      = []source{siftRows, uspsRows} // no default may be chosen on these
	millions     = []source{patches(1000000), normalRows(1000000, 128)}
)

func (lib *library) split(from source) (data split, err error) {
	data, ok := lib.splits[from.name]
	if !ok {
		if data, err = from.load(lib); err == nil {
			lib.splits[from.name] = data
		}
	}
	return data, err
}

// splitRow is [contestRow] on the split of a source.
func splitRow(work string, f format, from source, setUp func(*lab, split) (contest, error)) row {
	return contestRow(work, f, func(l *lab) (contest, error) {
		data, err := l.data.split(from)
		if err != nil {
			return contest{}, err
		}
		return setUp(l, data)
	})
}

// newSplit takes as queries the first candidates that equal no point, nor each other.
func newSplit(points, candidates blas.Matrix[float32]) split {
	seen := map[string]bool{}
	for i := range candidates.Rows {
		seen[string(simd.Reinterpret[byte](candidates.Row(i)))] = false
	}
	for i := range points.Rows {
		key := simd.Reinterpret[byte](points.Row(i))
		if _, ok := seen[string(key)]; ok {
			seen[string(key)] = true
		}
	}
	var kept []int
	for i := 0; i < candidates.Rows && len(kept) < mostQueries; i++ {
		if key := string(simd.Reinterpret[byte](candidates.Row(i))); !seen[key] {
			kept, seen[key] = append(kept, i), true
		}
	}
	return split{points, candidates.Select(kept)}
}

// holdOut draws the queries from the last tenth of the rows.
func holdOut(rows blas.Matrix[float32]) split {
	n := rows.Rows * 9 / 10
	return newSplit(rows.Slice(0, n), rows.Slice(n, rows.Rows))
}

// files has its points in one file, and its queries in another if that is named.
func files(name, train, test, labelColumn string) source {
	return source{name, func(lib *library) (split, error) {
		points, err := lib.readFile(train, labelColumn)
		if test == "" {
			return holdOut(points), err
		}
		candidates, errTest := lib.readFile(test, labelColumn)
		return newSplit(points, candidates), cmp.Or(err, errTest)
	}}
}

func readWords(*library) (split, error) {
	path := os.Getenv("LPC_WORDS")
	if path == "" {
		return split{}, errors.New("LPC_WORDS does not name a file of word vectors")
	}
	rows, err := readRows(path, "")
	return holdOut(rows), err
}

func normalRows(n, dim int) source {
	return source{fmt.Sprintf("%d normal × %d", n, dim), func(*library) (split, error) {
		return split{normal[float32](1, n, dim), normal[float32](2, mostQueries, dim)}, nil
	}}
}

// projectImages multiplies MNIST by a random matrix, which makes it dense and real-valued, like embeddings.
func projectImages(lib *library) (split, error) {
	const dim = 384
	data, err := lib.split(images)
	if err != nil {
		return data, err
	}
	projection := blas.Pack(normal[float32](1, mnist.Dim, dim))
	project := func(rows blas.Matrix[float32]) blas.Matrix[float32] {
		product := blas.NewMatrix[float32](rows.Rows, dim)
		blas.Mul(product, rows, projection)
		return product
	}
	return split{project(data.points), project(data.queries)}, nil
}

// patches has n squares from random places in MNIST's images. Those that are blank stay among the points.
func patches(n int) source {
	const side, imageSide = 8, 28
	return source{fmt.Sprintf("%d patches × %d", n, side*side), func(lib *library) (split, error) {
		data, err := lib.split(images)
		if err != nil {
			return data, err
		}
		rng := testkit.Rand(1)
		cut := func(from blas.Matrix[float32], n int) blas.Matrix[float32] {
			squares := blas.NewMatrix[float32](n, side*side)
			for i := range n {
				corner := from.Row(i % from.Rows)[rng.IntN(imageSide-side+1)*imageSide+rng.IntN(imageSide-side+1):]
				for y := range side {
					copy(squares.Row(i)[y*side:], corner[y*imageSide:][:side])
				}
			}
			return squares
		}
		return newSplit(cut(data.points, n), cut(data.queries, 2*mostQueries)), nil
	}}
}
