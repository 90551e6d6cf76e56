package dataset

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
)

// A decoder turns cells into values. With a model it follows the model's schema. Without, it
// starts from the kinds that a sample suggests, and gathers what [Table.settle] needs.
type decoder struct {
	layout
	opt      Options
	schema   column.Schema
	numeric  []bool // for each value, whether it is a plain number
	decimals decimals

	// With a model.
	parser *cell.Parser
	unseen []int // cells of each category

	// Without.
	flagged   map[int]string // the flag that names each of the file's columns
	spellings []*spellings   // of each category
	suspects  []suspect
	summaries []summary
}

func (s sheet) decoder(opt Options) (d *decoder, err error) {
	d = &decoder{opt: opt, schema: opt.Schema}
	if !opt.forModel() {
		if d.flagged, err = s.flagged(opt); err != nil {
			return nil, err
		}
	}
	if d.layout, err = s.arrange(opt, d.flagged); err != nil {
		return nil, err
	}
	if opt.forModel() {
		d.parser, d.unseen = cell.NewParser(opt.Schema), make([]int, len(opt.Schema.Types))
	} else if err := d.guess(); err != nil {
		return nil, err
	}
	d.numeric, d.rows = make([]bool, len(d.columns)), nil
	for j := range d.numeric {
		d.numeric[j] = d.schema.Kind(j) == column.Number
	}
	return d, nil
}

func (s sheet) flagged(opt Options) (map[int]string, error) {
	flagged := map[int]string{}
	for i, names := range [][]string{opt.Ignore, opt.Use, opt.Categorical} {
		flag := []string{"--ignore", "--use", "--categorical"}[i]
		columns, err := s.findAll(flag, names)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if i > 0 && flagged[c] == "--ignore" {
				return nil, s.at.wrapColumn(c, fmt.Errorf("both --ignore and %s name the column", flag))
			}
			flagged[c] = flag
		}
	}
	return flagged, nil
}

// guess makes a first schema from the flags and the sample.
func (d *decoder) guess() error {
	s := &d.schema
	s.Dim, s.Missing = len(d.columns), d.opt.Missing
	if d.label != none {
		if flag := d.flagged[d.label]; flag == "--ignore" || flag == "--use" {
			return d.at.wrapColumn(d.label, fmt.Errorf("the column holds the labels, so %s cannot name it", flag))
		}
		if s.LabelAt = max(0, d.label-d.first+1); d.header != nil {
			s.Label = d.header[d.label]
		}
	}
	if d.first > 0 {
		d.opt.note("%s: skipped %s of row names", d.at.file, plural(d.first, "column"))
	}
	if !d.at.text && len(d.flagged) == 0 {
		return nil
	}
	s.Types, d.spellings = make([]column.Type, s.Dim), make([]*spellings, s.Dim)
	for j, c := range d.columns {
		if d.header != nil {
			s.Names = append(s.Names, d.header[c])
		}
		switch cells := columnOf(d.rows, c); {
		case d.flagged[c] == "--ignore":
			s.Types[j].Kind = column.LeftOut
		case d.flagged[c] == "--categorical":
			d.setType(j, column.Type{Kind: column.Category})
		case d.at.text:
			d.setType(j, typeOf(cells, d.opt.DateOrder))
			d.suspect(j, cells)
		default:
			s.Types[j].Kind = column.Number
		}
	}
	return nil
}

func (d *decoder) setType(j int, t column.Type) {
	if d.schema.Types[j] = t; t.Kind == column.Category {
		d.spellings[j] = newSpellings()
	}
}

// title names the column of value j in a message.
func (d *decoder) title(j int) string {
	if c := d.columns[j]; d.header == nil || d.header[c] == "" {
		return fmt.Sprint("column ", c+1)
	}
	return "column " + cell.Quote(d.header[d.columns[j]])
}

// flag returns a flag that names the column of value j.
func (d *decoder) flag(name string, j int) string {
	return name + " " + argument(d.header, d.columns[j])
}

// fromText returns value j of a row, given its cell.
func (d *decoder) fromText(j int, text string, at position) (v float64, err error) {
	if d.parser == nil && d.schema.Kind(j) == "" && !cell.Missing(text) { // the sample had only gaps
		if d.setType(j, typeOf([]string{text}, d.opt.DateOrder)); d.spellings[j] != nil {
			d.spellings[j].stray = at.wrapColumn(d.columns[j], d.advise(j, text, fmt.Errorf("%s is not a number", cell.Quote(text))))
		}
	}
	kind := d.schema.Kind(j)
	if kind == column.Number {
		if text, err = d.decimals.pointed(text); err != nil {
			return 0, err
		}
	}
	switch {
	case d.parser != nil && kind == column.Category:
		if v, err = d.parser.Parse(j, norm.NFC.String(text)); v == 0 {
			d.unseen[j]++
		}
		return v, err
	case d.parser != nil:
		v, err = d.parser.Parse(j, text)
		if kind == column.Date && d.opt.DateOrder != "" && !cell.Missing(text) {
			v, err = cell.Value(column.Type{Kind: kind, Order: d.opt.DateOrder}, text)
		} else if kind == column.Date && err != nil && isAmbiguous(text) {
			err = fmt.Errorf("%w; give --date-order dmy or mdy", err)
		}
		return v, err
	case kind == column.LeftOut:
		return 0, nil
	case cell.Missing(text):
		return math.NaN(), nil
	case kind == column.Category:
		return d.fromWord(j, text, at)
	}
	switch v, err = cell.Value(d.schema.Types[j], text); {
	case err == nil, errors.Is(err, check.ErrRange), kind == column.Number && classOf(text) == number:
	case kind == column.Date && isAmbiguous(text):
		err = fmt.Errorf("%w; give --date-order dmy or mdy", err)
	default:
		err = d.advise(j, text, err)
	}
	return v, err
}

// advise adds the fixes to an error about a cell that does not fit its column.
func (d *decoder) advise(j int, text string, err error) error {
	fix := "correct or empty the cell"
	if dressed.MatchString(text) {
		fix = "write numbers with a plain sign, and no unit or thousands separator"
	}
	return fmt.Errorf("%w; %s, or give %s or %s", err, fix, d.flag("--categorical", j), d.flag("--ignore", j))
}

func isAmbiguous(date string) bool {
	_, err := cell.Date(date, "")
	return errors.Is(err, cell.ErrOrder)
}

// fromNumbers turns the numbers of a file that has no words into the values of its row.
func (d *decoder) fromNumbers(r *row) (err error) {
	if d.schema.Types == nil && check.Row(r.values, 0) == nil {
		return nil
	}
	for j, v := range r.values {
		switch kind := d.schema.Kind(j); {
		case kind == column.LeftOut:
			r.values[j] = 0
		case math.IsNaN(v) && d.schema.Missing:
		case math.IsNaN(v) && d.parser != nil:
			err = cell.Gap("NaN")
		case math.IsNaN(v):
			err = fmt.Errorf("%w; replace it, or give --missing if it marks a gap", cell.InRange(v))
		case kind == column.Category:
			r.values[j], err = d.fromText(j, strconv.FormatFloat(v, 'f', -1, 64), r.at)
		default:
			err = cell.InRange(v)
		}
		if err != nil {
			return r.at.wrapColumn(d.columns[j], err)
		}
	}
	return nil
}

// noteUnseen tells of each category with more strange words than is natural, as when they are coded otherwise.
func (d *decoder) noteUnseen(rows int) {
	for j, n := range d.unseen {
		if 10*n > 9*rows || 10*n > rows && len(d.schema.Types[j].Words) <= fewLevels {
			d.opt.note("%s: in %s, %d of %s are words that the model saw rarely or never", d.at.file, d.title(j), n, plural(rows, "cell"))
		}
	}
}
