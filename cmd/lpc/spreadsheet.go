package main

import "regexp"

var (
	// A spreadsheet may split a cell at a semicolon, a tab or a line's end, by its
	// locale, and may trim quotes and blanks before it looks for a formula.
	formula = regexp.MustCompile(`(^|[;\t\r\n])(['"\p{Zs}]*[-+=@－＋＝＠])`)
	control = regexp.MustCompile(`^'*[\t\r\n]`)
	decimal = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// escapeFormula puts an apostrophe wherever a spreadsheet could see a formula begin.
// A signed number is harmless, and programs that read the file need it as given.
func escapeFormula(cell string) string {
	if decimal.MatchString(cell) {
		return cell
	}
	return control.ReplaceAllString(formula.ReplaceAllString(cell, "$1'$2"), "'$0")
}
