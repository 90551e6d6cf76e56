// Command pooling classifies square grey images by their patches:
//
//	image → patches → a code for each → the greatest weights in each quarter → a linear model
//
// It trains on two thirds of a file's images, and prints its error on the rest beside that of a linear
// model on the pixels. The file is a table with the label last, or an array with -labels.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

func main() {
	labelFile := flag.String("labels", "", "`file` with a label for each image, such as MNIST's")
	limit := flag.Uint("images", 3000, "use at most `n` images")
	size := flag.Int("patch", 4, "side of a patch, in `pixels`")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: pooling [flags] FILE")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(context.Background(), flag.Arg(0), *labelFile, int(*limit), *size); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path, labelFile string, limit, size int) error {
	images, labels, err := read(ctx, path, labelFile, limit)
	if err != nil {
		return err
	}
	// The first n images train both the coder and the classifier. The rest only test them.
	n := images.Rows * 2 / 3
	p, err := newPooler(ctx, images.Slice(0, n), size)
	if err != nil {
		return err
	}
	pooled, err := p.describe(images)
	if err != nil {
		return err
	}
	fmt.Printf("%d images to train on, %d to test on\n", n, images.Rows-n)
	if err := judge(ctx, "pixels", images, labels, n); err != nil {
		return err
	}
	return judge(ctx, "pooled codes", pooled, labels, n)
}

// read returns up to limit of a file's images in random order, since a file may be sorted by class.
func read(ctx context.Context, path, labelFile string, limit int) (blas.Matrix[float32], []string, error) {
	opt := dataset.Options{LabelFile: labelFile, NeedLabels: true}
	if labelFile == "" {
		opt.LabelColumn = "last"
	}
	t, err := dataset.Read[float32](ctx, path, opt)
	if err != nil {
		return blas.Matrix[float32]{}, nil, err
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(t.Rows.Rows)[:min(limit, t.Rows.Rows)]
	labels := make([]string, len(order))
	for i, row := range order {
		labels[i] = t.Labels[row]
	}
	return t.Rows.Select(order), labels, nil
}

// judge trains a linear support vector machine on the first n rows, and prints its error on the others.
func judge(ctx context.Context, name string, rows blas.Matrix[float32], labels []string, n int) error {
	// With one anchor, a locally linear model is linear. Train chooses the cost.
	linear := model.Settings{Anchors: 1, Solver: model.Dual, Preprocessing: model.CenterL2, Components: new(0)}
	data := model.Data[float32]{Rows: rows.Slice(0, n), Labels: labels[:n]}
	m, _, err := model.Train(ctx, data, model.Options{Settings: linear})
	if err != nil {
		return err
	}
	wrong := 0
	for i := n; i < rows.Rows; i++ {
		label, err := m.Predict(rows.Row(i))
		if err != nil {
			return err
		}
		if label != labels[i] {
			wrong++
		}
	}
	fmt.Printf("error on %d %s: %.1f%%\n", rows.Cols, name, 100*float64(wrong)/float64(rows.Rows-n))
	return nil
}
