package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// none stands for a column that is not there.
const none = -1

// layout says which of a file's columns play which part.
type layout struct {
	columns   []int    // of each feature
	names     []string // of each feature, or nil
	label     int      // column, or none
	labelName string
}

// schema is what the start of a file tells about its columns.
type schema struct {
	at      position // of the header, or else of the first row
	width   int
	first   int      // the number of columns of row names that come first
	header  []string // or nil
	example []string // for each column that holds words, one of them; or nil
}

// isLabelName reports whether name is customary for a column of labels.
func isLabelName(name string) bool {
	switch strings.ToLower(name) {
	case "y", "label", "labels", "class", "classes", "target", "targets", "category", "outcome",
		"class_label", "class_id", "class_name", "label_id":
		return true
	}
	return false
}

// arrange divides the columns into features and a label, and checks them
// against the model.
func (s schema) arrange(opt Options) (layout, error) {
	label, err := s.findLabel(opt)
	if err != nil {
		return layout{}, err
	}
	l := layout{label: label}
	for c := s.first; c < s.width; c++ {
		if c != label {
			l.columns = append(l.columns, c)
		}
	}
	switch dim := len(l.columns); {
	case dim == 0:
		return layout{}, s.at.wrap(errors.New("there are no feature columns"))
	case dim > MaxDim:
		return layout{}, s.at.wrap(errTooWide)
	}
	for _, c := range l.columns {
		if s.example != nil && s.example[c] != "" {
			return layout{}, s.at.wrapColumn(c, fmt.Errorf("the column holds words, such as %s, and is not the label; remove it, turn it into numbers, or check --label-column", quote(s.example[c])))
		}
	}
	if s.header != nil {
		if err := s.name(&l, opt.Names); err != nil {
			return layout{}, err
		}
	}
	if dim := len(l.columns); opt.Dim != 0 && dim != opt.Dim {
		hint := ""
		switch {
		case dim == opt.Dim+1 && label == none:
			hint = "; if one is the label, give --label-column first|last|NAME"
		case dim == opt.Dim-1 && label != none:
			hint = "; if there is no label column, give --label-column none"
		}
		c := s.width
		if dim > opt.Dim {
			c = l.columns[opt.Dim]
		}
		return layout{}, s.at.wrapColumn(c, fmt.Errorf("the file has %d feature columns and the model has %d%s", dim, opt.Dim, hint))
	}
	return l, nil
}

var errTooWide = fmt.Errorf("a row has more than the limit of %d features", MaxDim)

// findLabel returns the label's column. Without a flag, a column that may hold
// labels is an error: as a feature it would spoil a model unnoticed.
func (s schema) findLabel(opt Options) (int, error) {
	switch opt.LabelColumn {
	case "none":
		for c, name := range s.header {
			if opt.LabelFile != "" && len(name) > 1 && isLabelName(name) && !slices.Contains(opt.Names, name) {
				return none, s.at.wrapColumn(c, fmt.Errorf("%q may hold labels, but so does --labels; drop that flag, or remove or rename the column", name))
			}
		}
		return none, nil
	case "first":
		return s.first, s.checkRival(s.first, opt)
	case "last":
		return s.width - 1, s.checkRival(s.width-1, opt)
	case "":
	default:
		if c := slices.Index(s.header, opt.LabelColumn); c >= 0 {
			return c, nil
		}
		if s.header == nil {
			return none, s.at.wrap(fmt.Errorf("there is no header in which to find %q; give --label-column first or last", opt.LabelColumn))
		}
		return none, s.at.wrap(fmt.Errorf("no column is named %q; the header has %s", opt.LabelColumn, list(s.header)))
	}

	if c := slices.Index(s.header, opt.LabelName); c >= 0 && opt.LabelName != "" && !slices.Contains(opt.Names, opt.LabelName) {
		return c, nil
	}
	for c, word := range s.example {
		if c >= s.first && word != "" {
			return none, s.at.wrapColumn(c, fmt.Errorf("the column holds words, such as %s; if they are the labels, %s", quote(word), s.advice(c)))
		}
	}
	for c, name := range s.header {
		if isLabelName(name) && !slices.Contains(opt.Names, name) {
			return none, s.at.wrapColumn(c, fmt.Errorf("%q may hold labels; if so %s, and if it is a feature give --label-column none", name, s.advice(c)))
		}
	}
	return none, nil
}

// checkRival refuses column c as the label when the header names another.
func (s schema) checkRival(c int, opt Options) error {
	// A column named y beside a chosen label is a coordinate.
	claims := func(name string) bool {
		return name != "" && !slices.Contains(opt.Names, name) && (name == opt.LabelName || len(name) > 1 && isLabelName(name))
	}
	rival := slices.IndexFunc(s.header, claims)
	if rival < 0 || claims(s.header[c]) || isLabelName(s.header[c]) {
		return nil
	}
	return s.at.wrapColumn(rival, fmt.Errorf("%q looks like the label, but the %s column is %s; give --label-column with the name of the one you mean", s.header[rival], opt.LabelColumn, quote(s.header[c])))
}

// advice says how to make column c the label.
func (s schema) advice(c int) string {
	switch {
	case c == s.first:
		return "give --label-column first"
	case c == s.width-1:
		return "give --label-column last"
	case s.header != nil:
		return fmt.Sprintf("give --label-column %q", s.header[c])
	}
	return "move the column to the front and give --label-column first"
}

// name fills in l's names from the header, and puts the features in the order
// of want, the model's names, if there are any.
func (s schema) name(l *layout, want []string) error {
	if l.label != none {
		l.labelName = s.header[l.label]
	}
	for _, c := range l.columns {
		if s.header[c] == "" || isIndexName(s.header[c], c) {
			return s.at.wrapColumn(c, errors.New("the column has no name; name it, or remove it if it is an index"))
		}
		l.names = append(l.names, s.header[c])
	}
	if len(want) == 0 || slices.Equal(l.names, want) {
		return nil
	}

	spare := make(map[string]int, len(l.columns))
	for _, c := range l.columns {
		if _, twice := spare[s.header[c]]; twice {
			return s.at.wrapColumn(c, fmt.Errorf("two columns are named %s, so they cannot be matched to the model's; rename one", quote(s.header[c])))
		}
		spare[s.header[c]] = c
	}
	matched := make([]int, len(want))
	var missing []string
	for j, name := range want {
		c, ok := spare[name]
		if !ok {
			missing = append(missing, name)
		}
		matched[j] = c
		delete(spare, name)
	}
	for _, c := range l.columns {
		if _, ok := spare[s.header[c]]; !ok {
			continue
		}
		fix := "remove it"
		if missing != nil {
			fix = "the file lacks " + list(missing)
		} else if len(spare) == 1 && l.label == none {
			fix = "remove it, or if it is the label " + s.advice(c)
		}
		return s.at.wrapColumn(c, fmt.Errorf("the model has no column %s; %s", quote(s.header[c]), fix))
	}
	if missing != nil {
		return s.at.wrapColumn(s.width, fmt.Errorf("the model also needs %s", list(missing)))
	}
	l.columns, l.names = matched, slices.Clone(want)
	return nil
}

// list quotes the first few names.
func list(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
