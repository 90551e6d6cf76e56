package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/localcode/localcode/lpc/column"
)

// Options say how to read a file. A column is given by its name, or else by its number from 1.
type Options struct {
	// Schema is that of the model for which the file is read. Columns are matched to it by
	// name, or else by place. If its Dim is 0, the reader finds a schema in the file.
	Schema column.Schema
	// Classes are that model's labels. If one would pass for a missing label, they imply LiteralLabels.
	Classes []string

	LabelColumn   string // a column, "first", "last" or "none"; in an npz, the key of an array
	LabelFile     string // IDX, npy, npz, or text with one label a line
	NeedLabels    bool   // a file without labels is an error, and so is a row without one even if there is a schema
	LiteralLabels bool   // NA, ? and the like are labels, as are spellings that differ only in letter case
	// SkipMissingLabels skips and counts the rows that lack a label which they need.
	SkipMissingLabels bool

	// GroupColumn and WeightColumn give the columns for [Table].Groups and [Table].Weights. A new
	// schema leaves them out.
	GroupColumn, WeightColumn string

	// These guide the search for a schema.
	Ignore      []string // columns to leave out
	Use         []string // columns to keep, though they look like keys or names
	Categorical []string // columns whose numbers or dates are words
	Missing     bool     // take gaps later, even if this file has none; NaN in an array is one

	DateOrder column.Order // of dates such as 01/02/2024; "" for the one that the schema or the file shows
	Decimal   column.Mark  // of numbers such as 25,649; "" for the one that the file or the schema shows
	Encoding  string       // of text and of the label file, by its name on the web, such as windows-1252; "" for UTF-8
	Format    string       // one of [Formats], or "" to detect it
	Header    *bool        // whether a table has one, or nil to detect that
	ZeroBased *bool        // whether the indices of LIBSVM count from 0

	// Keep lists columns of a table whose text goes to [Table].Kept.
	Keep []string
	// Live makes [Stream] pass on the rows that it has, whenever it must wait for a pipe.
	Live bool

	Content  io.Reader               // if not nil, is read in place of the file, whose path then only names it
	Stdin    io.Reader               // what the path "-" reads
	Log      func(note string)       // if not nil, is told of all that is skipped, left out or chosen
	Progress func(done, total int64) // if not nil, is told of the bytes read; total is −1 if unknown

	training *trainingFile // if these are [Table.ValidationOptions]
}

func (opt *Options) check(path string) error {
	switch {
	case opt.Format != "" && !slices.Contains(Formats(), opt.Format):
		return fmt.Errorf("unknown format %q; Options.Format takes %s", opt.Format, strings.Join(Formats(), ", "))
	case !slices.Contains([]column.Order{"", column.DayFirst, column.MonthFirst}, opt.DateOrder):
		return fmt.Errorf("Options.DateOrder is %q, but must be dmy or mdy", opt.DateOrder)
	case !slices.Contains([]column.Mark{"", column.Point, column.Comma}, opt.Decimal):
		return fmt.Errorf("Options.Decimal is %q, but must be point or comma", opt.Decimal)
	case opt.Encoding != "" && opt.encoding() == nil:
		return fmt.Errorf("unknown encoding %q; Options.Encoding takes a name such as windows-1252", opt.Encoding)
	case opt.LabelFile != "" && opt.LabelColumn != "" && opt.LabelColumn != "none":
		return errors.New("give either Options.LabelFile or Options.LabelColumn, not both")
	case path == "-" && opt.LabelFile == "-":
		return errors.New("the data and the labels cannot both come from standard input")
	case opt.forModel():
		return opt.Schema.Check()
	}
	return nil
}

// forModel reports whether the file is read by a model's schema, and not to infer one.
func (opt *Options) forModel() bool { return opt.Schema.Dim != 0 }

// noHeader reports whether a table is said to have no header.
func (opt *Options) noHeader() bool { return opt.Header != nil && !*opt.Header }

// labelAtEnd reports whether the label column is given as the first or the last.
func (opt *Options) labelAtEnd() bool { return opt.LabelColumn == "first" || opt.LabelColumn == "last" }

// needsEachLabel reports whether a row is of no use without its label.
func (opt *Options) needsEachLabel() bool { return opt.NeedLabels || !opt.forModel() }

// encoding returns the one that is named, or nil.
func (opt *Options) encoding() encoding.Encoding {
	e, _ := htmlindex.Get(opt.Encoding)
	return e
}

// labelName returns the name by which the label column is given, or "".
func (opt *Options) labelName() string {
	if opt.labelAtEnd() || opt.LabelColumn == "none" || isWhole(opt.LabelColumn) {
		return ""
	}
	return opt.LabelColumn
}

func (opt *Options) note(format string, args ...any) {
	if opt.Log != nil {
		opt.Log(fmt.Sprintf(format, args...))
	}
}
