package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// matchNames finds the model's columns by name. Those of one name are matched in order.
func (l *layout) matchNames(opt Options) error {
	s, taken := opt.Schema, map[int]bool{}
	l.columns = slices.Repeat([]int{none}, s.Dim)
	for _, respell := range []func(string) string{func(name string) string { return name }, nameKey} {
		spare, wanted := map[string][]int{}, map[string]int{}
		for c := l.first; c < l.width; c++ {
			// The labels are no feature, even if their names differ only in spelling.
			if name := l.header[c]; !taken[c] && (c != l.label || slices.Contains(s.Names, name) && name != s.Label || nameKey(name) != nameKey(s.Label)) {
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
				return l.at.wrapColumn(found[1], fmt.Errorf("two columns are named %s, so they cannot be matched to the model's; rename one", cell.Quote(name)))
			default:
				l.columns[j], taken[found[0]], spare[key], wanted[key] = found[0], true, found[1:], wanted[key]-1
			}
		}
	}
	// A flag that is repeated from training may point at a feature, where the labels are absent.
	if j := slices.Index(l.columns, l.label); l.label != none && j >= 0 && s.Kind(j) != column.LeftOut {
		l.label = l.trainedLabel(s)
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
			hint = "; if that line is a row, give --no-header"
		}
		return l.at.wrap(fmt.Errorf("the model also needs %s; the header has %s%s", list(missing), list(l.header), hint))
	}
	if own := l.trainedLabel(s); opt.NeedLabels && own != none && own != l.label && (opt.LabelColumn == "first" || opt.LabelColumn == "last") {
		return l.at.wrapColumn(own, fmt.Errorf("%q looks like the label, but it is not the %s column; give --label-column with the name of the one you mean", l.header[own], opt.LabelColumn))
	}
	for _, c := range l.others() {
		if !taken[c] && !slices.Contains(l.kept, c) {
			extra = append(extra, l.header[c])
		}
	}
	if extra != nil {
		opt.note("%s: ignored %s that the model does not have: %s", l.at.file, plural(len(extra), "column"), list(extra))
	}
	return nil
}

// matchPlaces takes the model's columns in order. Those that it leaves out may all be absent.
func (l *layout) matchPlaces(opt Options) error {
	s, width := opt.Schema, l.width-l.first
	used := usedCount(s)
	switch {
	case l.label != none && !opt.NeedLabels && width == s.Dim && used == s.Dim-1 && s.Kind(l.label-l.first) != column.LeftOut && l.header == nil:
		return l.at.wrap(errors.New("either the labels are absent, or the column that the model leaves out; give --label-column none, and in the second case --ignore with the labels' number"))
	case l.label != none && !opt.NeedLabels && (width == s.Dim || width == used) && (l.header == nil || !isLabelName(l.header[l.label])):
		opt.note("%s: there are only the model's %s, so none holds labels", l.at.file, plural(width, "column"))
		l.label = none
	case l.label == none && width == s.Dim+1 && opt.LabelColumn != "none" && l.showsLabel(s):
		l.label = l.first + s.LabelAt - 1
	}
	l.columns = l.others()
	if ignored, err := l.findAll("--ignore", opt.Ignore); err == nil && ignored != nil {
		if rest := slices.DeleteFunc(l.others(), func(c int) bool { return slices.Contains(ignored, c) }); len(rest) == s.Dim || len(rest) == used {
			l.columns = rest
		}
	}
	if last := l.width - 1; len(l.columns) == s.Dim+1 && l.label == none && l.rows != nil && !slices.ContainsFunc(l.rows, func(r record) bool { return r.cell(last) != "" }) {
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
		hint = "; if one is the label, give --label-column first|last|NUMBER, and otherwise --ignore"
	case dim == s.Dim-1 && l.label != none:
		hint = "; the labels must be a column of their own"
	}
	return l.at.wrapColumn(c, fmt.Errorf("the file has %d feature columns and the model has %d%s", dim, s.Dim, hint))
}

// showsLabel reports whether the one column too many is where the labels were in training. Only words
// can show that. In a file of numbers it might as well be an index somewhere else.
func (l *layout) showsLabel(s column.Schema) bool {
	if s.LabelAt == 0 || len(l.rows) == 0 {
		return false
	}
	anchored := censusOf(columnOf(l.rows, l.first+s.LabelAt-1)).majority() == word
	for j := range s.Dim {
		c := l.first + j
		if j >= s.LabelAt-1 {
			c++
		}
		switch wordy := censusOf(columnOf(l.rows, c)).majority() == word; {
		case wordy && s.Kind(j) == column.Category:
			anchored = true
		case wordy && s.Kind(j) != column.LeftOut:
			return false
		}
	}
	return anchored
}
