package dataset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// none stands for a column that is not there.
const none = -1

// A preview is what the start of a file tells about its columns.
type preview struct {
	at     position // of the header, or else of the first row
	width  int
	sep    rune     // between the cells, if the file is a table of text
	header []string // or nil
	rows   []record // a sample, if the file is text
}

// A layout says which of a file's columns play which part.
type layout struct {
	preview
	opt          Options
	overrides    map[int]override // of the file's columns
	indexColumns int              // the number of columns of row names that come first
	columns      []int            // of each value in a row, or none for one that is left out and absent
	label        int              // or none, as the next two may be
	group        int
	weight       int
	kept         []int
	keptNames    []string
}

// find returns the column that an option gives by its name or number.
func (s preview) find(option, name string) (int, error) {
	found := findName(s.header, name)
	n, _ := strconv.Atoi(name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return none, s.at.errorf(found[1], "two columns are named %s; give %s the number of one",
			cell.Quote(name), option)
	case isWhole(name) && 1 <= n && n <= s.width:
		return n - 1, nil
	case isWhole(name):
		return none, s.at.errorf(none, "%s is %s, but the columns count from 1 to %d", option, name, s.width)
	case s.header == nil:
		return none, s.at.errorf(none, "there is no header in which to find %q; give %s the column's number",
			name, option)
	}
	return none, s.at.errorf(none, "no column is named %q; the header has %s", name, quoteNames(s.header))
}

func (s preview) findAll(option string, names []string) (columns []int, _ error) {
	for _, name := range names {
		c, err := s.find(option, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// findLayout finds the label, the columns to keep, and those that make a row.
func (s preview) findLayout(opt Options) (l layout, err error) {
	l = layout{preview: s, opt: opt, overrides: map[int]override{}, label: none, group: none, weight: none}
	if err := l.findOverrides(); err != nil {
		return l, err
	}
	// Row names never repeat, whereas labels under a blank name do.
	isIndex := func(c int) bool {
		return isIndexName(s.header[c], c) && l.overrides[c] == "" && distinct(columnOf(s.rows, c))
	}
	for s.header != nil && l.indexColumns < s.width-1 && isIndex(l.indexColumns) {
		l.indexColumns++
	}
	if opt.Keep != nil && !s.at.text {
		return l, fmt.Errorf("%s: Options.Keep needs a table of text", s.at.file)
	}
	if l.kept, err = s.findAll("Options.Keep", opt.Keep); err != nil {
		return l, err
	}
	for _, c := range l.kept {
		name := fmt.Sprint("column ", c+1)
		if s.header != nil {
			name = s.header[c]
		}
		l.keptNames = append(l.keptNames, name)
	}
	if err := l.findLabel(); err != nil {
		return l, err
	}
	switch {
	case !opt.forModel():
		return l, l.useAllColumns()
	case s.header != nil && opt.Schema.Names != nil:
		err = l.matchNames()
	default:
		err = l.matchPositions()
	}
	if err == nil && opt.training != nil {
		err = l.matchTraining(opt.training)
	}
	return l, err
}

// An override is the name of an option that overrules what would be inferred of a column.
type override string

const (
	byIgnore      override = "Options.Ignore"
	byGroup       override = "Options.GroupColumn"
	byWeight      override = "Options.WeightColumn"
	byUse         override = "Options.Use"
	byCategorical override = "Options.Categorical"
)

func (o override) leavesOut() bool { return o == byIgnore || o == byGroup || o == byWeight }

// findOverrides finds the columns that the options give. A model's schema leaves only groups and weights to find.
func (l *layout) findOverrides() error {
	opt := &l.opt
	lists := [][]string{{opt.GroupColumn}, {opt.WeightColumn}, opt.Ignore, opt.Use, opt.Categorical}
	for i, option := range []override{byGroup, byWeight, byIgnore, byUse, byCategorical} {
		if single := i < 2; single && lists[i][0] == "" || !single && opt.forModel() {
			continue
		}
		columns, err := l.findAll(string(option), lists[i])
		if err != nil {
			return err
		}
		for _, c := range columns {
			if l.overrides[c].leavesOut() && !option.leavesOut() {
				return l.at.errorf(c, "both %s and %s name the column", l.overrides[c], option)
			}
			switch l.overrides[c] = option; option {
			case byGroup:
				l.group = c
			case byWeight:
				l.weight = c
			}
		}
	}
	return nil
}

// findLabel finds the column that the options give, or else the one named as in training.
func (l *layout) findLabel() (err error) {
	opt := &l.opt
	name := opt.labelName()
	asInTraining := opt.forModel() && name != "" && normalizeName(name) == normalizeName(opt.Schema.Label)
	switch {
	case opt.LabelColumn == "first":
		l.label = l.indexColumns
	case opt.LabelColumn == "last":
		l.label = l.width - 1
	case opt.LabelColumn == "none":
	case opt.LabelColumn == "" || asInTraining:
		l.label = l.trainedLabel()
	default:
		l.label, err = l.find("Options.LabelColumn", opt.LabelColumn)
		if opt.forModel() && !opt.NeedLabels && opt.LabelColumn == strconv.Itoa(l.width+1) {
			err = nil // the last column, which this file lacks
		}
	}
	return err
}

// trainedLabel returns the column that is named as the labels were in training, or none.
func (l *layout) trainedLabel() int {
	s := &l.opt.Schema
	// A column with a feature's very name is that feature.
	found := filter(findName(l.header, s.Label), func(c int) bool { return !slices.Contains(s.Names, l.header[c]) })
	if len(found) != 1 {
		return none
	}
	return found[0]
}

// featureCandidates returns the columns that are neither row names nor the label.
func (l *layout) featureCandidates() []int {
	columns := make([]int, 0, l.width)
	for c := l.indexColumns; c < l.width; c++ {
		if c != l.label {
			columns = append(columns, c)
		}
	}
	return columns
}

const nameTheLabel = "set Options.LabelColumn to the name of the one you mean"

// useAllColumns makes a row of all the other columns. It refuses one that may hold labels, since
// as a feature that would spoil a model unnoticed.
func (l *layout) useAllColumns() error {
	opt := &l.opt
	l.columns = l.featureCandidates()
	switch dim := len(l.columns); {
	case dim == 0:
		return l.at.errorf(none, "there are no feature columns")
	case dim > maxDim:
		return l.at.wrap(errTooWide)
	}
	var wordy []int
	for _, c := range l.columns {
		if opt.LabelColumn == "" && mostlyWords(l.rows[:min(len(l.rows), sampleLines)], c) {
			wordy = append(wordy, c)
		}
		if l.header == nil || !isLabelName(l.header[c]) || l.overrides[c] != "" {
			continue
		}
		switch name := l.header[c]; {
		case opt.LabelColumn == "":
			return l.at.errorf(c, `%q may hold labels; if so set Options.LabelColumn to %[1]q, `+
				`and if it is a feature set Options.LabelColumn to "none"`, name)
		case len(name) == 1: // beside a chosen label, y is a coordinate
		case opt.LabelFile != "":
			return l.at.errorf(c, "%q may hold labels, but so does Options.LabelFile; "+
				"drop that, or give the column to Options.Ignore or Options.Use", name)
		case opt.labelAtEnd() && !isLabelName(l.header[l.label]):
			return l.at.errorf(c, "%q looks like the label, but the %s column is %s; "+nameTheLabel,
				name, opt.LabelColumn, cell.Quote(l.header[l.label]))
		}
	}
	if len(wordy) == 1 && l.overrides[wordy[0]] == "" && (wordy[0] == l.indexColumns || wordy[0] == l.width-1) {
		return l.at.errorf(wordy[0], `only this column holds words; if they are the labels `+
			`set Options.LabelColumn to %s, and if not set Options.LabelColumn to "none"`, l.reference(wordy[0]))
	}
	// A separator that ends every line may stand before labels that are all missing.
	endsInSeparator := l.header == nil && len(l.rows) > 0 && len(l.rows[0].cells) > l.width
	if opt.LabelColumn == "last" && endsInSeparator && !isWord(l.rows[0].cell(l.label)) {
		return l.at.errorf(l.width, "the last column is empty; "+
			"fill in the labels, or set Options.LabelColumn to the number of their column")
	}
	return nil
}

// matchNames finds the model's columns by name. Those of one name are matched in order.
func (l *layout) matchNames() error {
	opt, s, taken := &l.opt, l.opt.Schema, map[int]bool{}
	l.columns = slices.Repeat([]int{none}, s.Dim)
	for _, respell := range []func(string) string{func(name string) string { return name }, normalizeName} {
		spare, wanted := map[string][]int{}, map[string]int{}
		for c := l.indexColumns; c < l.width; c++ {
			// The labels are no feature, even if their names differ only in spelling.
			name := l.header[c]
			isLabel := c == l.label && normalizeName(name) == normalizeName(s.Label) &&
				(name == s.Label || !slices.Contains(s.Names, name))
			if !taken[c] && !isLabel {
				spare[respell(name)] = append(spare[respell(name)], c)
			}
		}
		for j, name := range s.Names {
			if l.columns[j] == none {
				wanted[respell(name)]++
			}
		}
		for j, name := range s.Names {
			key := respell(name)
			switch found := spare[key]; {
			case l.columns[j] != none || len(found) == 0:
			case len(found) > wanted[key] && s.Kind(j) != column.LeftOut:
				return l.at.errorf(found[1], "two columns are named %s, "+
					"so they cannot be matched to the model's; rename one", cell.Quote(name))
			default:
				l.columns[j], taken[found[0]], spare[key], wanted[key] = found[0], true, found[1:], wanted[key]-1
			}
		}
	}
	// A label column that is repeated from training may point at a feature, where the labels are absent.
	if j := slices.Index(l.columns, l.label); l.label != none && j >= 0 && s.Kind(j) != column.LeftOut {
		l.label = l.trainedLabel()
	}

	var missing, extra []string
	for j, c := range l.columns {
		if c == none && s.Kind(j) != column.LeftOut {
			missing = append(missing, s.Names[j])
		}
	}
	if missing != nil {
		hint := ""
		if len(taken) == 0 {
			hint = "; if that line is a row, set Options.Header to false"
		}
		return l.at.errorf(none, "the model also needs %s; the header has %s%s",
			quoteNames(missing), quoteNames(l.header), hint)
	}
	if own := l.trainedLabel(); opt.NeedLabels && opt.labelAtEnd() && own != none && own != l.label {
		return l.at.errorf(own, "%q looks like the label, but it is not the %s column; "+nameTheLabel,
			l.header[own], opt.LabelColumn)
	}
	for _, c := range l.featureCandidates() {
		if !taken[c] && !slices.Contains(l.kept, c) && l.overrides[c] == "" {
			extra = append(extra, l.header[c])
		}
	}
	if extra != nil {
		opt.note("%s: ignored %s that the model does not have: %s",
			l.at.file, plural(len(extra), "column"), quoteNames(extra))
	}
	return nil
}

// matchPositions takes the model's columns in order. Those that it leaves out may all be absent.
func (l *layout) matchPositions() error {
	opt, s, width := &l.opt, l.opt.Schema, l.width-l.indexColumns
	used := s.Used()
	mayLackLabel := l.label != none && !opt.NeedLabels
	mayLackLeftOut := l.header == nil && width == s.Dim && used == s.Dim-1
	switch {
	case mayLackLabel && mayLackLeftOut && s.Kind(l.label-l.indexColumns) != column.LeftOut:
		return l.at.errorf(none, "either the labels are absent, or the column that the model leaves out; "+
			`set Options.LabelColumn to "none", and in the second case give Options.Ignore the labels' number`)
	case mayLackLabel && (width == s.Dim || width == used) && (l.header == nil || !isLabelName(l.header[l.label])):
		opt.note("%s: there are only the model's %s, so none holds labels", l.at.file, plural(width, "column"))
		l.label = none
	case l.label == none && width == s.Dim+1 && opt.LabelColumn != "none" && l.showsLabel(s):
		l.label = l.indexColumns + s.LabelAt - 1
	}
	l.columns = l.featureCandidates()
	if ignored, err := l.findAll("Options.Ignore", opt.Ignore); err == nil {
		rest := filter(l.columns, func(c int) bool { return !slices.Contains(ignored, c) && l.overrides[c] == "" })
		if len(rest) == s.Dim || len(rest) == used {
			l.columns = rest
		}
	}
	fillsLast := func(r record) bool { return r.cell(l.width-1) != "" }
	if len(l.columns) == s.Dim+1 && l.label == none && l.rows != nil && !slices.ContainsFunc(l.rows, fillsLast) {
		l.columns = l.columns[:s.Dim] // a separator ends each line
	}
	dim := len(l.columns)
	if dim == used && used < s.Dim {
		for j := range s.Dim {
			if s.Kind(j) == column.LeftOut {
				l.columns = slices.Insert(l.columns, j, none)
			}
		}
	}
	if len(l.columns) == s.Dim {
		return nil
	}
	c, hint := l.width, ""
	if dim > s.Dim {
		c = l.columns[s.Dim]
	}
	switch {
	case dim == s.Dim+1 && l.label == none:
		hint = "; if one is the label, set Options.LabelColumn (first, last or a number), and otherwise Options.Ignore"
	case dim == s.Dim-1 && l.label != none:
		hint = "; the labels must be a column of their own"
	}
	return l.at.errorf(c, "the file has %d feature columns and the model has %d%s", dim, s.Dim, hint)
}

// showsLabel reports whether the one column too many is where the labels were in training. Only words
// can show that. In a file of numbers it might as well be an index somewhere else.
func (l *layout) showsLabel(s column.Schema) bool {
	if s.LabelAt == 0 || len(l.rows) == 0 {
		return false
	}
	confirmed := mostlyWords(l.rows, l.indexColumns+s.LabelAt-1)
	for j := range s.Dim {
		c := l.indexColumns + j
		if j >= s.LabelAt-1 {
			c++
		}
		switch wordy := mostlyWords(l.rows, c); {
		case wordy && s.Kind(j) == column.Category:
			confirmed = true
		case wordy && s.Kind(j) != column.LeftOut:
			return false
		}
	}
	return confirmed
}

// numericCount returns the number of columns that hold numbers, dates or times.
func numericCount(s column.Schema) int {
	return s.Used() - count(s.Types, func(t column.Type) bool { return t.Kind == column.Category })
}
