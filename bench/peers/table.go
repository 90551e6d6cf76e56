package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A line is the cells of one line of a table. Those left off the end are empty.
type line []string

// A row is a measurement that -run can select.
type row struct {
	work    string
	measure func(*lab) ([]line, error)
}

type table struct {
	key, caption string
	columns      line
	rows         []row
}

func (t table) nameOf(r row) string { return t.key + "/" + r.work }

// selectRows returns the tables with only the rows whose names match.
func selectRows(tables []table, pattern *regexp.Regexp) (selected []table) {
	for _, t := range tables {
		t.rows = slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !pattern.MatchString(t.nameOf(r)) })
		if len(t.rows) > 0 {
			selected = append(selected, t)
		}
	}
	return selected
}

func listRows(w io.Writer, tables []table) {
	for _, t := range tables {
		for _, r := range t.rows {
			fmt.Fprintln(w, t.nameOf(r))
		}
	}
}

// printTables prints each row as soon as it is measured. One that fails keeps
// its place, so that a table is never silently short.
func printTables(w io.Writer, l *lab, tables []table) error {
	var failures []error
	for _, t := range tables {
		t.printHead(w)
		for _, r := range t.rows {
			lines, err := r.measure(l)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", t.nameOf(r), err))
				lines = []line{{r.work, "not run: " + err.Error()}}
			}
			for _, cells := range lines {
				t.printLine(w, cells)
			}
		}
		fmt.Fprintln(w)
	}
	return errors.Join(failures...)
}

func (t table) printHead(w io.Writer) {
	fmt.Fprintf(w, "%s\n\n", t.caption)
	t.printLine(w, t.columns)
	fmt.Fprintf(w, "%s|\n", strings.Repeat("|---", len(t.columns)))
}

func (t table) printLine(w io.Writer, cells line) {
	padded := make(line, len(t.columns))
	copy(padded, cells)
	fmt.Fprintf(w, "| %s |\n", strings.Join(padded, " | "))
}

// duration gives nanoseconds to at least three figures.
func duration(nanos float64) string {
	switch {
	case nanos < 99.95:
		return fmt.Sprintf("%#.3g ns", nanos)
	case nanos < 1e4:
		return fmt.Sprintf("%.0f ns", nanos)
	case nanos < 1e6:
		return fmt.Sprintf("%.1f µs", nanos/1e3)
	case nanos < 1e9:
		return fmt.Sprintf("%.2f ms", nanos/1e6)
	}
	return fmt.Sprintf("%.2f s", nanos/1e9)
}
