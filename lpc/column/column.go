// Package column describes the columns of a table. Package lpc/dataset finds that
// description in a file, and a model stores it, so that later rows are read alike.
package column

import (
	"fmt"
	"slices"

	"github.com/localcode/localcode/internal/check"
)

// A Kind says what a column holds, and which value stands for a cell. A gap is NaN.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"   // itself; True is 1 and False is 0
	Category Kind = "category" // i + 1 for Words[i], and 0 for any other word
	Date     Kind = "date"     // seconds since 1970 began; see [Zone]
	Time     Kind = "time"     // seconds since midnight, or in a duration
	LeftOut  Kind = "left out" // any value, which a model ignores
)

// An Order says how to read a date such as 01/02/2024. Without one, that is an error.
type Order string

// The orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// Limits on categories.
const (
	MaxWords    = 50000   // in all the columns together
	MaxWordSize = 1 << 10 // in bytes; a longer word counts as unseen
)

// A Type says what the cells of one column hold.
type Type struct {
	Kind  Kind
	Order Order // of a Date
	// Words are those of a Category. A cell that is none of them matches the first that
	// differs only in letter case, spacing, a last full stop or the spelling of a number.
	Words []string
	// Decomposed is nil, or has each word in Unicode's form NFD, which matches too.
	Decomposed []string
}

// A Notation is how the cells of a column were written in training. It decides a later cell
// that has two readings, even if that cell comes alone.
type Notation struct {
	// Of a Number.
	Decimal   Mark   // the decimal mark, or "" if no cell showed it
	Thousands bool   // the other mark parted thousands
	Unit      string // "%", a currency such as "$", or ""
	Boolean   bool   // cells were True or False, so t, f, yes and no are read too

	Minutes bool // of a Time: 59:59 is minutes and seconds, and not hours and minutes
	Zone    Zone // of a Date
}

// A Mark is a decimal mark.
type Mark string

// The decimal marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

// A Zone says what becomes of the offset in a date such as 2024-01-31 13:05+01:00.
type Zone string

// The zones.
const (
	// UTC is for a column that was written in UTC. The value is the instant, and gives
	// the hour and the weekday in UTC.
	UTC Zone = ""
	// Local is for a column that had no zones. The value is the time as it is written,
	// whatever its offset.
	Local Zone = "local"
	// Offset is for a column that had offsets. The value is the instant, and the row has
	// the offset as well, to give the hour and the weekday as written: see [Schema.Offsets].
	Offset Zone = "offset"
)

// A Schema describes the rows that a model takes: one value for each column of its table,
// apart from the labels, and then any [Schema.Offsets]. The zero value stands for complete
// rows of numbers.
type Schema struct {
	Dim   int      // the number of columns
	Names []string // of each, or nil
	Types []Type   // of each, or nil if all are numbers
	// Notations is nil, or tells how each column was written. A schema without them, such as
	// that of a model file before version 3, keeps the rules of its time: see docs/model-file.md.
	Notations []Notation
	// Missing says that any value may be NaN, for a gap.
	Missing bool

	// Label is the name of the column of labels, if it has one. LabelAt is its place
	// among the others, counting from 1, or else 0.
	Label   string
	LabelAt int

	// Density is nil, or the share of the rows in which each column is not 0. A model
	// measures it, so that a reader can tell when a sparse file counts from another base.
	Density []float32
}

// Kind returns that of value j in a row. An offset is a Number.
func (s Schema) Kind(j int) Kind {
	if j >= len(s.Types) {
		return Number
	}
	return s.Types[j].Kind
}

// Notation returns that of column j.
func (s Schema) Notation(j int) Notation {
	if j >= len(s.Notations) {
		return Notation{}
	}
	return s.Notations[j]
}

// Offsets returns the columns of dates whose zone is [Offset]. Value Dim + k of a row is
// the offset from UTC, in seconds, of the k-th of them.
func (s Schema) Offsets() (columns []int) {
	for j, n := range s.Notations {
		if n.Zone == Offset {
			columns = append(columns, j)
		}
	}
	return columns
}

// Len returns the number of values in a row.
func (s Schema) Len() int { return s.Dim + len(s.Offsets()) }

// Used returns the number of columns that are not left out.
func (s Schema) Used() int {
	used := s.Dim
	for _, t := range s.Types {
		if t.Kind == LeftOut {
			used--
		}
	}
	return used
}

// Clone returns a copy that shares no memory.
func (s Schema) Clone() Schema {
	s.Names, s.Types, s.Density = slices.Clone(s.Names), slices.Clone(s.Types), slices.Clone(s.Density)
	s.Notations = slices.Clone(s.Notations)
	for j, t := range s.Types {
		s.Types[j].Words, s.Types[j].Decomposed = slices.Clone(t.Words), slices.Clone(t.Decomposed)
	}
	return s
}

// Check returns an error unless the fields agree with each other and keep to the limits.
func (s Schema) Check() error {
	notShare := func(p float32) bool { return !(0 <= p && p <= 1) }
	switch {
	case s.Dim < 1 || s.Dim > check.MaxDim:
		return fmt.Errorf("%w: %d columns, want 1 to %d", check.ErrShape, s.Dim, check.MaxDim)
	case s.Names != nil && len(s.Names) != s.Dim:
		return fmt.Errorf("%w: %d names for %d columns", check.ErrShape, len(s.Names), s.Dim)
	case s.Types != nil && len(s.Types) != s.Dim:
		return fmt.Errorf("%w: %d types for %d columns", check.ErrShape, len(s.Types), s.Dim)
	case s.Notations != nil && len(s.Notations) != s.Dim:
		return fmt.Errorf("%w: %d notations for %d columns", check.ErrShape, len(s.Notations), s.Dim)
	case s.Density != nil && len(s.Density) != s.Dim, slices.ContainsFunc(s.Density, notShare):
		return fmt.Errorf("%w: the densities must be one share for each column", check.ErrShape)
	case s.LabelAt < 0 || s.LabelAt > s.Dim+1:
		return fmt.Errorf("%w: the labels cannot be column %d of %d", check.ErrShape, s.LabelAt, s.Dim+1)
	case s.Used() == 0:
		return fmt.Errorf("%w: every column is left out", check.ErrShape)
	}
	for j, n := range s.Notations {
		if !n.valid() {
			return fmt.Errorf("%w: the notation of column %d, counting from 0, has an unknown mark or zone",
				check.ErrSetting, j)
		}
	}
	words := 0
	for j, t := range s.Types {
		if !t.valid() {
			return fmt.Errorf("%w: the type of column %d, counting from 0, has an unknown kind, "+
				"or fields that do not fit it", check.ErrSetting, j)
		}
		words += len(t.Words)
	}
	return check.Within("the number of words", words, 0, MaxWords)
}

func (t Type) valid() bool {
	return slices.Contains([]Kind{Number, Category, Date, Time, LeftOut}, t.Kind) &&
		(t.Order == "" || t.Kind == Date && (t.Order == DayFirst || t.Order == MonthFirst)) &&
		(len(t.Words) == 0 || t.Kind == Category) && (t.Decomposed == nil || len(t.Decomposed) == len(t.Words))
}

func (n Notation) valid() bool {
	marked := n.Decimal == Point || n.Decimal == Comma
	return (marked || n.Decimal == "" && !n.Thousands) && slices.Contains([]Zone{UTC, Local, Offset}, n.Zone)
}
