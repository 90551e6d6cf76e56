package modelfile

import (
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// Parts are what a model consists of.
type Parts[T kernel.Float] struct {
	column.Schema
	// NeedsFloat64 says that rounding the rows to float32 would change the results.
	NeedsFloat64 bool
	// The model's scores are the weighted sum of its members'. The first member gives the codes
	// and the temperature, and is the only one if the model only encodes.
	Members []Member[T]
	// CodesCoder, if not nil, gives the codes in place of a first member that is plainly linear.
	CodesCoder *scheme.Coder[T]
	Labels     []string

	// A head that regresses has one score and no labels.
	Regresses bool
	Units
}

// A Member scores the rows that a model is given.
type Member[T kernel.Float] struct {
	Settings string  // JSON
	Weight   float64 // those of a model add up to 1
	Stages   []transform.Stage[T]
	Coder    *scheme.Coder[T]
	Head     *llsvm.Classifier[T] // nil if the model only encodes
}

// IsLinear reports whether the member is plainly linear: its one anchor always has the weight 1.
func (m *Member[T]) IsLinear() bool {
	return m.Head != nil && m.Coder.Anchors().Rows == 1 && m.Coder.SumsToOne()
}

// Units turn the score of a regression into its value.
type Units struct {
	Offset, Scale float64
	Least, Most   float64 // which may be infinite
}

// Value returns Offset + Scale·score, held between Least and Most.
func (u *Units) Value(score float64) float64 {
	return min(max(u.Offset+u.Scale*score, u.Least), u.Most)
}
