package main

import (
	"strconv"

	"github.com/localcode/localcode/lpc/column"
)

// addColumns tells the kind of each column. In a long table, a stretch of numbers shares a line.
func (r *report) addColumns(s column.Schema) {
	const short = 40
	name := func(j int) string {
		if s.Names != nil {
			return strconv.Quote(s.Names[j])
		}
		return strconv.Itoa(columnNumber(s, j))
	}
	for j := 0; j < s.Dim && (s.Names != nil || s.Types != nil); j++ {
		first := j
		for s.Dim > short && j+1 < s.Dim && s.Kind(j) == column.Number && s.Kind(j+1) == column.Number {
			j++
		}
		switch kind := s.Kind(j); {
		case first < j:
			r.add("columns", "%s to %s: %d numbers", name(first), name(j), j+1-first)
		case kind == column.Category:
			words := s.Types[j].Words
			r.add("column", "%s: category of %s", name(j), abridge(words, 4))
		default:
			r.add("column", "%s: %s%s", name(j), kind, notationDetails(s, j))
		}
	}
	if s.Missing {
		r.add("gaps", "taken in any column")
	}
}

// columnNumber returns the place of column j in the training file, counting from 1 and with the labels.
func columnNumber(s column.Schema, j int) int {
	if 0 < s.LabelAt && s.LabelAt <= j+1 {
		return j + 2
	}
	return j + 1
}

// notationDetails tells what decides the value of a cell in column j, beyond its kind.
func notationDetails(s column.Schema, j int) (text string) {
	if s.Kind(j) == column.Date && s.Types[j].Order != "" {
		text = ", " + string(s.Types[j].Order)
	}
	switch n := s.Notation(j); {
	case n.Zone == column.Offset:
		text += ", with offsets"
	case n.Minutes:
		text += ", in minutes and seconds"
	case n.Unit != "":
		text += ", in " + printable(n.Unit)
	}
	return text
}
