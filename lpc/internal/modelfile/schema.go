package modelfile

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
)

// columnBytes is how many bytes must follow the number of columns, for each of them.
// It keeps the memory that a file can ask for in proportion to its size.
const columnBytes = 4

// schema returns the least length of a body that a reader will take with these columns.
func (w *fieldWriter[T]) schema(s column.Schema) (least int) {
	w.strings(s.Names)
	w.string(s.Label)
	w.int(s.Dim)
	least = len(w.body) + columnBytes*s.Dim
	w.int(s.LabelAt)
	w.bool(s.Missing)
	w.int(len(s.Types))
	for _, t := range s.Types {
		w.string(string(t.Kind))
		w.string(string(t.Order))
		w.strings(t.Words)
		w.strings(t.Decomposed)
	}
	var density blas.Matrix[T]
	if s.Density != nil {
		density = blas.Convert[T](blas.RowVector(s.Density))
	}
	w.matrix(density)
	w.int(len(s.Notations))
	for _, n := range s.Notations {
		w.string(string(n.Decimal))
		w.bool(n.Thousands)
		w.string(n.Unit)
		w.bool(n.Boolean)
		w.bool(n.Minutes)
		w.string(string(n.Zone))
	}
	return least
}

func (r *fieldReader[T]) schema(version uint32) (s column.Schema) {
	s.Names, s.Label, s.Dim = r.strings(check.MaxDim), r.string(), r.count(columnBytes)
	r.require(s.Dim <= check.MaxDim, "the columns are past their limit")
	if version > 1 {
		s.LabelAt, s.Missing = r.int(), r.bool()
		n := r.count(typeBytes)
		for r.require(n <= s.Dim, "there are more types than columns") && len(s.Types) < n {
			s.Types = append(s.Types, column.Type{
				Kind: column.Kind(r.string()), Order: column.Order(r.string()),
				Words: r.strings(column.MaxWords), Decomposed: r.strings(column.MaxWords),
			})
		}
		if density := r.matrix(); density.Rows > 0 {
			s.Density = blas.Convert[float32](density).Data
		}
	}
	if version > 2 {
		for n := r.count(notationBytes); n > 0 && r.err == nil; n-- {
			s.Notations = append(s.Notations, column.Notation{
				Decimal: column.Mark(r.string()), Thousands: r.bool(), Unit: r.string(), Boolean: r.bool(),
				Minutes: r.bool(), Zone: column.Zone(r.string()),
			})
		}
	}
	if err := s.Check(); err != nil {
		r.require(false, err.Error())
	}
	return s
}
