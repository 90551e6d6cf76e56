package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/localcode/localcode/cmd/lpc/internal/atomicfile"
	"github.com/localcode/localcode/cmd/lpc/internal/codefile"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

type encodeCommand struct {
	modelAndData
	Output string `short:"o" required:"" placeholder:"FILE" help:"File of codes to write: dense .npy, sparse .npz for scipy.sparse.load_npz, or .svm for LIBSVM."`
	Task   task   `enum:"auto,classify,regress" default:"auto" placeholder:"TASK" help:"classify or regress: what labels with fractions in .svm are, if the model was not trained on them."`
}

func (*encodeCommand) Help() string {
	return `Examples:

	lpc encode model.lpc features.npy -o codes.npz
	lpc encode model.lpc images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz -o codes.svm`
}

func (e *encodeCommand) Run(ctx context.Context, c *console) error {
	if err := cmp.Or(codefile.Check(e.Output), checkOutput(e.Output, c.inputs)); err != nil {
		return err
	}
	return e.load(ctx, c, encode[float32](e), encode[float64](e))
}

func encode[T kernel.Float](e *encodeCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) error {
		s, err := e.open(ctx, c, "encoding", dataset.Options{Schema: m.Schema(), Classes: m.Labels()})
		if err != nil {
			return err
		}
		defer s.close()

		if e.Task == "auto" && m.Regresses() {
			e.Task = "regress"
		} else if e.Task == "auto" && m.Labels() != nil {
			e.Task = "classify"
		}
		var count int
		var encoding time.Duration
		codes := m.NewCodes(blockRows(m.Dim(), m.Width()))
		encode := func(t *dataset.Table[T]) error { return lpc.EncodeAll(ctx, m, codes, t.Rows, e.Workers) }
		err = atomicfile.Write(ctx, e.Output, func(f *os.File) error {
			w, err := codefile.NewWriter[T](f, e.Output, m.Anchors().Rows)
			if err != nil {
				return err
			}
			defer w.Close()
			write := func(t *dataset.Table[T]) error { return writeCodes(w, codes, &e.Task, t) }
			if count, encoding, err = stream(s, codes.Rows(), encode, write); err != nil {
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

// prepareLabels lets the first block with a fraction among its labels decide what they are. It
// spells targets as plain numbers.
func prepareLabels[T kernel.Float](w *codefile.Writer[T], given *task, t *dataset.Table[T]) error {
	if !w.KeepsLabels() {
		return nil
	}
	if *given == "auto" && t.Fractional() {
		if measured, _ := t.Measured(); !measured {
			return errors.New("the labels have fractions, which LIBLINEAR drops from classes; " +
				"give --task classify or --task regress")
		}
		*given = "regress"
	}
	if *given != "regress" || !slices.ContainsFunc(t.Labels, func(label string) bool { return label != "" }) {
		return nil
	}
	targets, err := t.Targets()
	for i, y := range targets {
		t.Labels[i] = strconv.FormatFloat(y, 'g', -1, 64)
	}
	w.Regress()
	return err
}

// writeCodes writes those of a block of rows.
func writeCodes[T kernel.Float](w *codefile.Writer[T], codes *lpc.Codes[T], given *task, t *dataset.Table[T]) error {
	if err := prepareLabels(w, given, t); err != nil {
		return err
	}
	for i := range t.Rows.Rows {
		label := ""
		if t.Labels != nil {
			label = t.Labels[i]
		}
		index, weight := codes.Row(i)
		if err := w.Write(index, weight, label); err != nil {
			return err
		}
	}
	return nil
}
