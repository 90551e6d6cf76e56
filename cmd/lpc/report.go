package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A report is lines of a name and a value.
type report struct{ strings.Builder }

func (r *report) add(name, format string, args ...any) {
	fmt.Fprintf(r, "%-21s %s\n", name, fmt.Sprintf(format, args...))
}

func (r *report) print(c *console) error {
	_, err := fmt.Fprint(c.out, r.String())
	return err
}

// abridge lists the first few names. Quoting keeps control characters off the terminal.
func abridge(names []string, most int) string {
	list := strings.Trim(fmt.Sprintf("%q", names[:min(len(names), most)]), "[]")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// printable quotes a label that would upset a table or a terminal.
func printable(label string) string {
	if strings.ContainsFunc(label, unicode.IsControl) {
		return strconv.Quote(label)
	}
	return label
}

// orDash formats a measure, which is nil if the rows do not define it.
func orDash(format string, v *float64) string {
	if v == nil {
		return "-"
	}
	return fmt.Sprintf(format, *v)
}

func percent(share *float64) string {
	if share != nil {
		share = new(100 * *share)
	}
	return orDash("%.2f%%", share)
}
