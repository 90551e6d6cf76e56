package cell

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Plain is the short way for most numbers: up to 15 digits, with perhaps a minus sign and a
// point. The digits and the power of ten are then exact, so their quotient is rounded rightly.
func Plain(s string) (v float64, pointed, ok bool) {
	start, point, n := 0, len(s), int64(0)
	if len(s) > 1 && s[0] == '-' {
		start = 1
	}
	if len(s) == 0 || len(s)-start > 15 {
		return 0, false, false
	}
	for i := start; i < len(s); i++ {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			n = 10*n + int64(digit)
		case s[i] == '.' && point == len(s) && len(s)-start > 1:
			point = i
		default:
			return 0, false, false
		}
	}
	v, pointed = float64(n), point < len(s)
	if pointed {
		v /= math.Pow10(len(s) - 1 - point)
	}
	if start == 1 {
		v = -v
	}
	return v, pointed, true
}

// Number returns the value of a number with a decimal point, or of True or False. It may be infinite.
func Number(s string) (v float64, ok bool) {
	if v, _, ok := Plain(s); ok {
		return v, true
	}
	switch {
	case strings.EqualFold(s, "true"):
		return 1, true
	case strings.EqualFold(s, "false"):
		return 0, true
	case strings.IndexByte(s, '_') >= 0: // Go would take 1_0 for 10
		return 0, false
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, !errors.Is(err, strconv.ErrSyntax) && !math.IsNaN(v)
}

// isFloat reports whether text is a number as programs print them, such as -1.5e+03. It spares
// a failing [strconv.ParseFloat], which allocates.
func isFloat(text string) bool {
	s := scanner(text)
	s.oneOf("-", "+")
	digits := len(s.run())
	if s.oneOf(".") != "" {
		digits += len(s.run())
	}
	if s.oneOf("e", "E") != "" {
		if s.oneOf("-", "+"); s.run() == "" {
			return false
		}
	}
	return digits > 0 && s == ""
}
