package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/scheme"
)

// MaxSize is the greatest number of bytes in the body of a model file: 8 GiB,
// or 512 MiB on a 32-bit platform.
const MaxSize = modelfile.MaxSize

// The ways in which a file can be unusable, for [errors.Is].
var (
	ErrNotModel = modelfile.ErrNotModel
	ErrVersion  = modelfile.ErrVersion // it comes from a newer release
	ErrCorrupt  = modelfile.ErrCorrupt
	ErrTooLarge = modelfile.ErrTooLarge // for [MaxSize] or the [LoadBudget]; it matches [lpc.ErrRange]
	ErrBudget   = modelfile.ErrBudget   // the ErrTooLarge that a greater [LoadBudget] would avoid
)

// Save writes the model in the format of docs/model-file.md. If it is past
// [MaxSize], Save writes nothing and returns [ErrTooLarge].
func (m *Model[T]) Save(w io.Writer) error { return modelfile.Write(w, m.parts) }

// HeaderSize is the number of bytes that [Precision] needs.
const HeaderSize = modelfile.HeaderSize

// Precision returns 32 or 64, the bits of the values in a model file, given its start.
func Precision(start []byte) (bits int, err error) { return modelfile.Precision(start) }

// A LoadBudget is the bytes that a file may make its coders take, beyond those in
// proportion to the file's size. The default is 32 MiB, which is enough unless a code
// has over 1100 weights. Such a coder can also take minutes to build, so raise the
// budget only for files that you trust.
type LoadBudget int64

const defaultLoadBudget = 32 << 20

// Load reads r to its end and returns the model that it holds. Of several budgets,
// the last counts. A file that cannot be used gives [ErrNotModel], [ErrVersion],
// [ErrCorrupt] or [ErrTooLarge].
//
// T need not be the precision of the file, which [Precision] tells. But if float32
// would damage the model or the rows that it takes, as with the difference between
// two timestamps, the error matches [lpc.ErrRange].
func Load[T kernel.Float](r io.Reader, budget ...LoadBudget) (*Model[T], error) {
	return LoadContext[T](context.Background(), r, budget...)
}

// LoadContext is [Load], but returns ctx's error if that ends between two reads
// or while the coder is being built.
func LoadContext[T kernel.Float](ctx context.Context, r io.Reader, budget ...LoadBudget) (*Model[T], error) {
	budget = append([]LoadBudget{defaultLoadBudget}, budget...)
	parts, version, bits, err := modelfile.Read[T](ctx, r, int64(budget[len(budget)-1]))
	if err != nil {
		return nil, err
	}
	for i := range parts.Members {
		var s Settings
		if err := cmp.Or(json.Unmarshal([]byte(parts.Members[i].Settings), &s), s.Check()); err != nil {
			return nil, fmt.Errorf("%w: its settings: %w", ErrCorrupt, err)
		}
		if version == 1 {
			s = s.Or(settingsOf(parts.Members[i].Coder, parts.Dim))
		}
		settings, _ := json.Marshal(s) // Check has seen that the numbers are finite
		parts.Members[i].Settings = string(settings)
	}
	var probes blas.Matrix[T]
	if version == 1 && bits == 64 { // it does not store its need of float64
		probes = guessProbes(parts.Members[0])
	}
	m := newModel(parts, probes)
	if m.parts.NeedsFloat64 && kernel.Bits[T]() == 32 {
		return nil, fmt.Errorf("the model is %w for float32: it depends on differences "+
			"that are lost when its rows are rounded; load it as float64", lpc.ErrRange)
	}
	return m, nil
}

// settingsOf returns the settings that the coder of a model with dim columns shows.
func settingsOf[T kernel.Float](c *scheme.Coder[T], dim int) Settings {
	name, anchors, p := c.Name(), c.Anchors(), c.Params()
	s := Settings{Scheme: name, Anchors: anchors.Rows, Sigma: p.Sigma, Lambda: p.Lambda, Beta: p.Beta}
	s.Components = new(0)
	if anchors.Cols != dim {
		s.Components = &anchors.Cols
	}
	uses := name.Uses(p.Nearest)
	if uses.Nearest {
		s.Nearest = cmp.Or(p.Nearest, AllAnchors)
	}
	if uses.FullDegrees {
		s.FullDegrees = &p.FullDegrees
	}
	return s
}
