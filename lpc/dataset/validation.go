package dataset

import (
	"fmt"
	"slices"
)

// A trainingFile is what a file of validation rows must know of the one that the model learns from.
type trainingFile struct {
	name          string
	width         int
	group, weight int // the columns of the schema that hold them, or none
	groups        map[string]bool
}

// ValidationOptions returns the options for reading the rows that a model of this table is to hold out.
// They are those that the table was read with, and its schema. Set their LabelFile if it had one.
//
// The rows get weights and groups if their file has those columns. A group that the table has too is an error.
func (t *Table[T]) ValidationOptions() Options {
	d, opt := t.data, t.data.given
	place := func(c int) int { return slices.IndexFunc(d.columns, func(k int) bool { return k == c && c != none }) }
	opt.training = &trainingFile{d.at.file, d.width, place(d.group), place(d.weight), map[string]bool{}}
	for _, group := range t.Groups {
		opt.training.groups[group] = true
	}
	opt.Schema, opt.NeedLabels, opt.Content = t.Schema, true, nil
	opt.LabelFile, opt.GroupColumn, opt.WeightColumn, opt.Ignore = "", "", "", nil
	if t.Schema.Label != "" && !opt.labelAtEnd() {
		opt.LabelColumn = "" // the schema names it
	}
	return opt
}

// matchTraining finds the groups and the weights of validation rows, once the schema's columns are found.
func (l *layout) matchTraining(from *trainingFile) error {
	switch {
	case l.at.file == from.name:
		return fmt.Errorf("%s: the validation rows are the training rows; give another file", from.name)
	case l.label > 0 && isWhole(l.opt.LabelColumn) && l.width != from.width:
		return l.at.errorf(none, "the file has %d columns and %s has %d, "+
			"so one number cannot give the labels of both; give them the same columns", l.width, from.name, from.width)
	}
	find := func(j int, otherwise string) int {
		if j == none {
			return none
		}
		if l.columns[j] == none {
			l.opt.note("%s: %s", l.at.file, otherwise)
		}
		return l.columns[j]
	}
	l.group = find(from.group, "there is no column of groups, so nothing shows that they are new")
	l.weight = find(from.weight, "there is no column of weights, so the rows count alike")
	return nil
}
