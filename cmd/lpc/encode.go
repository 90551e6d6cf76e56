package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/atomicfile"
	"github.com/localcode/localcode/internal/codefile"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
)

type encodeCommand struct {
	modelAndData
	Output string `short:"o" required:"" placeholder:"FILE" help:"File of codes to write: dense .npy, sparse .npz for scipy.sparse.load_npz, or .svm for LIBSVM."`
}

func (*encodeCommand) Help() string {
	return `Examples:

	lpc encode model.lpc features.npy -o codes.npz
	lpc encode model.lpc images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz -o codes.svm`
}

func (e *encodeCommand) Run(ctx context.Context, c *console) error {
	if err := cmp.Or(codefile.Check(e.Output), checkOutput(e.Output, e.Model, e.Data, e.Labels)); err != nil {
		return err
	}
	return e.load(ctx, c, encode[float32](e), encode[float64](e))
}

func encode[T kernel.Float](e *encodeCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) error {
		s, err := e.open(ctx, c, expectedBy(m))
		if err != nil {
			return err
		}
		defer s.Close()

		var count int
		var encoding time.Duration
		codes := m.NewCodes(blockRows(m.Dim(), m.Width()))
		err = atomicfile.Write(ctx, e.Output, func(f *os.File) error {
			w, err := codefile.NewWriter[T](f, e.Output, m.Anchors().Rows)
			if err != nil {
				return err
			}
			defer w.Close()
			count, err = stream(ctx, s, "encoding", codes.Rows(), func(rows blas.Matrix[T], labels []string) error {
				start := time.Now()
				if err := lpc.EncodeAll(ctx, m, codes, rows, e.Workers); err != nil {
					return err
				}
				encoding += time.Since(start)
				return writeCodes(w, codes, rows.Rows, labels)
			})
			if err != nil {
				return err
			}
			return w.Finish()
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(c.log, "encoded in %.3f s on the %s kernel, and wrote %s: %d rows × %d anchors\n",
			encoding.Seconds(), kernel.Active(), e.Output, count, m.Anchors().Rows)
		return nil
	}
}

func writeCodes[T kernel.Float](w *codefile.Writer[T], codes *lpc.Codes[T], rows int, labels []string) error {
	for i := range rows {
		label := ""
		if len(labels) > 0 {
			label = labels[i]
		}
		index, weight := codes.Row(i)
		if err := w.Write(index, weight, label); err != nil {
			return err
		}
	}
	return nil
}
