package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
	"unique"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A decoder turns cells into values. With a model it follows the model's schema. Without, it
// starts from the kinds that a sample suggests, and gathers what [Table.settle] needs.
type decoder struct {
	layout
	opt       Options
	schema    column.Schema
	numeric   []bool // for each column, whether it is of numbers
	offsets   []int  // the columns whose offsets end a row
	notations *notations

	// With a model.
	parser *cell.Parser
	unseen []int // cells of each category

	// Without.
	flagged      map[int]string        // the flag that names each of the file's columns
	spellings    []*spellings          // of each category
	placeholders map[int][]placeholder // the gaps in a column that are words if it becomes a category
	streaming    bool                  // so that no column can become one
	clocks       map[int]*clocks       // of each column of times
	keys         keys
	summaries    []summary
}

func (s sheet) decoder(opt Options) (d *decoder, err error) {
	d = &decoder{opt: opt, schema: opt.Schema, offsets: opt.Schema.Offsets()}
	if !opt.forModel() {
		if d.flagged, err = s.flagged(opt); err != nil {
			return nil, err
		}
	}
	if d.layout, err = s.arrange(opt, d.flagged); err != nil {
		return nil, err
	}
	textColumns := 0
	if s.at.text {
		textColumns = len(d.columns)
	}
	d.numeric, d.notations = make([]bool, len(d.columns)), newNotations(textColumns, opt)
	if opt.forModel() {
		d.parser, d.unseen = cell.NewParser(withOrder(opt.Schema, opt.DateOrder)), make([]int, len(opt.Schema.Types))
	} else if err := d.guess(); err != nil {
		return nil, err
	}
	for j, c := range d.columns {
		if d.numeric[j] = d.schema.Kind(j) == column.Number; d.numeric[j] && opt.forModel() {
			d.notations.survey(j, columnOf(d.rows, c))
		}
	}
	d.rows = nil
	return d, nil
}

// withOrder returns a schema whose dates have the given order, if there is one.
func withOrder(s column.Schema, order column.Order) column.Schema {
	s.Types = slices.Clone(s.Types)
	for j, t := range s.Types {
		if t.Kind == column.Date {
			s.Types[j].Order = cmp.Or(order, t.Order)
		}
	}
	return s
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
	d.placeholders, d.clocks = map[int][]placeholder{}, map[int]*clocks{}
	s.Types, d.spellings = make([]column.Type, s.Dim), make([]*spellings, s.Dim)
	for j, c := range d.columns {
		if d.header != nil {
			s.Names = append(s.Names, d.header[c])
		}
		switch cells := columnOf(d.rows, c); {
		case d.flagged[c] == "--ignore":
			s.Types[j].Kind = column.LeftOut
		case d.flagged[c] == "--categorical":
			s.Types[j].Kind, d.spellings[j] = column.Category, newSpellings(0)
		case d.at.text:
			if d.judge(j, cells); d.flagged[c] == "" {
				d.watchKey(j)
			}
		default:
			s.Types[j].Kind = column.Number
		}
	}
	return nil
}

// judge gives column j the type and the notation that some of its cells suggest.
func (d *decoder) judge(j int, cells []string) {
	t, n := typeOf(cells, d.opt.DateOrder), &d.notations.shown[j]
	switch d.schema.Types[j] = t; t.Kind {
	case column.Number:
		d.notations.survey(j, cells)
		d.notations.findPercent(j, cells)
	case column.Category:
		d.spellings[j] = newSpellings(0)
	case column.Date:
		*n = column.Notation{Zone: column.Local}
	case column.Time:
		forms := new(clocks)
		for _, text := range cells {
			forms.add(text)
		}
		*n, d.clocks[j] = column.Notation{Minutes: forms.minutes}, forms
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

// fromText sets value j of a row from its cell.
func (d *decoder) fromText(r *row, j int, text string) (err error) {
	if d.parser == nil {
		return d.learn(r, j, text)
	}
	kind, offset := d.schema.Kind(j), 0.0
	switch {
	case kind == column.Number && !cell.MissingIn(kind, text):
		r.values[j], err = d.notations.number(j, text)
	case kind == column.Category:
		if r.values[j], _, err = d.parser.Parse(j, norm.NFC.String(text)); r.values[j] == 0 {
			d.unseen[j]++
		}
	default:
		r.values[j], offset, err = d.parser.Parse(j, text)
	}
	if k, ok := slices.BinarySearch(d.offsets, j); ok {
		r.values[len(d.columns)+k] = offset
	}
	if err != nil {
		return d.cellError(j, text, r.at, err)
	}
	return nil
}

// learn is fromText without a model. It notes what the cell shows of its column.
func (d *decoder) learn(r *row, j int, text string) (err error) {
	v, kind := &r.values[j], d.schema.Kind(j)
	switch {
	case kind == column.LeftOut:
		*v = 0
	case cell.MissingIn(kind, text):
		if *v = math.NaN(); cell.Placeholder(text) && !d.streaming {
			d.placeholders[j] = append(d.placeholders[j], placeholder{r.at.row, unique.Make(text)})
		}
	case kind == column.Category:
		*v, err = d.fromWord(j, text, r.at)
		return err
	case kind == "" && classOf(text) != word: // the sample had only gaps
		d.judge(j, []string{text})
		return d.learn(r, j, text)
	case kind == column.Date:
		*v, err = d.fromDate(r, j, text)
	case kind == column.Time:
		*v, err = d.fromTime(j, text)
	default:
		*v, err = d.notations.number(j, text)
		// Numbers with a unit or thousands no longer tell how they were written.
		n := d.notations.shown[j]
		if errors.Is(err, cell.ErrNoNumber) && !d.streaming && n == (column.Notation{Decimal: n.Decimal}) {
			d.schema.Types[j].Kind, d.spellings[j], d.numeric[j] = column.Category, newSpellings(r.at.row), false
			return d.learn(r, j, text)
		}
	}
	if err != nil {
		return d.cellError(j, text, r.at, err)
	}
	return nil
}

// cellError places an error about a cell that does not fit column j.
func (d *decoder) cellError(j int, text string, at position, err error) error {
	if err = d.advise(j, text, err); d.header == nil && at == d.at && classOf(text) == word {
		err = fmt.Errorf("%w; if the line is a header, give --header", err)
	}
	return at.wrapColumn(d.columns[j], err)
}

// advise adds the fixes to such an error.
func (d *decoder) advise(j int, text string, err error) error {
	fix := "correct or empty the cell"
	switch {
	case !utf8.ValidString(text):
		return errNotUTF8
	case errors.Is(err, cell.ErrOrder):
		return fmt.Errorf("%w; give --date-order dmy or mdy", err)
	case errors.Is(err, cell.ErrMark):
		return withDecimalFlag(err)
	case d.parser != nil:
		return err
	case classOf(text) == number && d.schema.Kind(j) == column.Number:
		if !errors.Is(err, cell.ErrUnit) {
			return err
		}
		fix = "use one unit"
	case quantity.MatchString(text):
		fix = "write the number plainly, with no unit"
	}
	return fmt.Errorf("%w; %s, or give %s or %s", err, fix, d.flag("--categorical", j), d.flag("--ignore", j))
}

// withDecimalFlag adds the fix to an error about an ambiguous mark.
func withDecimalFlag(err error) error {
	if errors.Is(err, cell.ErrMark) {
		return fmt.Errorf("%w; give --decimal point or --decimal comma", err)
	}
	return err
}

// fromNumbers turns the numbers of a file that has no words into the values of its row.
func (d *decoder) fromNumbers(r *row) (err error) {
	if d.schema.Types == nil && check.Row(r.values, 0) == nil {
		return nil
	}
	for j, v := range r.values[:len(d.columns)] {
		switch kind := d.schema.Kind(j); {
		case kind == column.LeftOut:
			r.values[j] = 0
		case math.IsNaN(v) && d.schema.Missing:
		case math.IsNaN(v) && d.parser != nil:
			err = cell.Gap("NaN")
		case math.IsNaN(v):
			err = fmt.Errorf("%w; replace it, or give --missing if it marks a gap", cell.InRange(v))
		case kind == column.Category:
			if err := d.fromText(r, j, strconv.FormatFloat(v, 'f', -1, 64)); err != nil {
				return err
			}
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
