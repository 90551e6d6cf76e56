package dataset

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/localcode/localcode/internal/cell"
)

var (
	commaNumeral = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
	grouped      = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

func isWhole(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// decimals reads the numbers of one table, which must keep to one decimal
// mark: the other could only be a thousands separator.
type decimals struct {
	mark  byte // '.' or ',', or 0 until a cell shows it
	doubt byte // the mark that is not trusted in the likes of 1,234, or 0
}

// doubtedWith returns the mark that may separate thousands where cells have a separator.
func doubtedWith(sep rune) byte {
	if sep == ';' {
		return '.'
	}
	return ','
}

func (d *decimals) doubts(text string) bool {
	return d.mark == 0 && strings.IndexByte(text, d.doubt) >= 0 && grouped.MatchString(text)
}

// pointed returns a number with a decimal point. Other text stays as it is.
func (d *decimals) pointed(text string) (string, error) {
	if d.mark == '.' && strings.IndexByte(text, ',') < 0 {
		return text, nil
	}
	i := strings.IndexAny(text, ".,")
	if i < 0 {
		return text, nil
	}
	pointed := strings.Replace(text, ",", ".", 1)
	if _, ok := cell.Number(pointed); !ok {
		return text, nil
	}
	switch {
	case d.doubts(text):
		return "", fmt.Errorf("%s may have a decimal mark or a thousands separator; remove thousands separators, or confirm the decimals by giving --format", cell.Quote(text))
	case d.mark != 0 && text[i] != d.mark:
		return "", fmt.Errorf("%s does not have the decimal mark %q of the other numbers; use one mark and no thousands separators", cell.Quote(text), d.mark)
	}
	d.mark = text[i]
	return pointed, nil
}
