package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// none stands for a column that is not there.
const none = -1

// A sheet is what the start of a file tells about its columns.
type sheet struct {
	at     position // of the header, or else of the first row
	width  int
	header []string // or nil
	rows   []record // a sample, if the file is text
}

// A layout says which of a file's columns play which part.
type layout struct {
	sheet
	first     int   // the number of columns of row names that come first
	columns   []int // of each value in a row, or none for one that is left out and absent
	label     int   // or none
	kept      []int
	keptNames []string
}

// find returns the column that a flag gives by its name or number.
func (s sheet) find(flag, name string) (int, error) {
	found := findName(s.header, name)
	n, _ := strconv.Atoi(name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return none, s.at.wrapColumn(found[1], fmt.Errorf("two columns are named %s; give %s the number of one", cell.Quote(name), flag))
	case isWhole(name) && 1 <= n && n <= s.width:
		return n - 1, nil
	case isWhole(name):
		return none, s.at.wrap(fmt.Errorf("%s is %s, but the columns count from 1 to %d", flag, name, s.width))
	case s.header == nil:
		return none, s.at.wrap(fmt.Errorf("there is no header in which to find %q; give %s the column's number", name, flag))
	}
	return none, s.at.wrap(fmt.Errorf("no column is named %q; the header has %s", name, list(s.header)))
}

func (s sheet) findAll(flag string, names []string) (columns []int, _ error) {
	for _, name := range names {
		c, err := s.find(flag, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// arrange finds the label, the columns to keep, and those that make a row. Flagged has the
// columns that a flag names.
func (s sheet) arrange(opt Options, flagged map[int]string) (l layout, err error) {
	l = layout{sheet: s, label: none}
	// Row names never repeat, whereas labels under a blank name do.
	for s.header != nil && l.first < s.width-1 && isIndexName(s.header[l.first], l.first) && flagged[l.first] == "" && distinct(columnOf(s.rows, l.first)) {
		l.first++
	}
	if opt.Keep != nil && !s.at.text {
		return l, fmt.Errorf("%s: --keep needs a table of text", s.at.file)
	}
	if l.kept, err = s.findAll("--keep", opt.Keep); err != nil {
		return l, err
	}
	for _, c := range l.kept {
		name := fmt.Sprint("column ", c+1)
		if s.header != nil {
			name = s.header[c]
		}
		l.keptNames = append(l.keptNames, name)
	}
	if err := l.findLabel(opt); err != nil {
		return l, err
	}
	switch {
	case !opt.forModel():
		return l, l.takeAll(opt, flagged)
	case s.header != nil && opt.Schema.Names != nil:
		return l, l.matchNames(opt)
	}
	return l, l.matchPlaces(opt)
}

// findLabel finds the column that the flag gives, or else the one named as in training.
func (l *layout) findLabel(opt Options) (err error) {
	asInTraining := opt.forModel() && opt.labelName() != "" && nameKey(opt.labelName()) == nameKey(opt.Schema.Label)
	switch {
	case opt.LabelColumn == "first":
		l.label = l.first
	case opt.LabelColumn == "last":
		l.label = l.width - 1
	case opt.LabelColumn == "none":
	case opt.LabelColumn == "" || asInTraining:
		l.label = l.trainedLabel(opt.Schema)
	default:
		l.label, err = l.find("--label-column", opt.LabelColumn)
		if opt.forModel() && !opt.NeedLabels && opt.LabelColumn == strconv.Itoa(l.width+1) {
			err = nil // the last column, which this file lacks
		}
	}
	return err
}

func (l *layout) trainedLabel(s column.Schema) int {
	// A column with a feature's very name is that feature.
	found := slices.DeleteFunc(findName(l.header, s.Label), func(c int) bool { return slices.Contains(s.Names, l.header[c]) })
	if len(found) != 1 {
		return none
	}
	return found[0]
}

// others returns the columns that are neither row names nor the label.
func (l *layout) others() []int {
	columns := make([]int, 0, l.width)
	for c := l.first; c < l.width; c++ {
		if c != l.label {
			columns = append(columns, c)
		}
	}
	return columns
}

// takeAll makes a row of all the other columns. It refuses one that may hold labels, since
// as a feature that would spoil a model unnoticed.
func (l *layout) takeAll(opt Options, flagged map[int]string) error {
	l.columns = l.others()
	switch dim := len(l.columns); {
	case dim == 0:
		return l.at.wrap(errors.New("there are no feature columns"))
	case dim > maxDim:
		return l.at.wrap(errTooWide)
	}
	placed := opt.LabelColumn == "first" || opt.LabelColumn == "last"
	var wordy []int
	for _, c := range l.columns {
		if opt.LabelColumn == "" && censusOf(columnOf(l.rows[:min(len(l.rows), sampleLines)], c)).majority() == word {
			wordy = append(wordy, c)
		}
		if l.header == nil || !isLabelName(l.header[c]) || flagged[c] != "" {
			continue
		}
		switch name := l.header[c]; {
		case opt.LabelColumn == "":
			return l.at.wrapColumn(c, fmt.Errorf("%q may hold labels; if so give --label-column %s, and if it is a feature give --label-column none", name, name))
		case len(name) == 1: // beside a chosen label, y is a coordinate
		case opt.LabelFile != "":
			return l.at.wrapColumn(c, fmt.Errorf("%q may hold labels, but so does --labels; drop that flag, or give the column to --ignore or --use", name))
		case placed && !isLabelName(l.header[l.label]):
			return l.at.wrapColumn(c, fmt.Errorf("%q looks like the label, but the %s column is %s; give --label-column with the name of the one you mean", name, opt.LabelColumn, cell.Quote(l.header[l.label])))
		}
	}
	if len(wordy) == 1 && flagged[wordy[0]] == "" && (wordy[0] == l.first || wordy[0] == l.width-1) {
		return l.at.wrapColumn(wordy[0], fmt.Errorf("only this column holds words; if they are the labels give --label-column %s, and if not give --label-column none", argument(l.header, wordy[0])))
	}
	// A separator that ends every line may stand before labels that are all missing.
	if opt.LabelColumn == "last" && l.header == nil && len(l.rows) > 0 && len(l.rows[0].cells) > l.width && classOf(l.rows[0].cell(l.label)) != word {
		return l.at.wrapColumn(l.width, errors.New("the last column is empty; fill in the labels, or give --label-column the number of their column"))
	}
	return nil
}
