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
	digits := strings.TrimPrefix(s, "-")
	if len(digits) == 0 || len(digits) > 15 {
		return 0, false, false
	}
	n, point := int64(0), -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			n = 10*n + int64(digit)
		} else if digits[i] == '.' && point < 0 && len(digits) > 1 {
			point = i
		} else {
			return 0, false, false
		}
	}
	v, pointed = float64(n), point >= 0
	if pointed {
		v /= math.Pow10(len(digits) - 1 - point)
	}
	if len(digits) < len(s) {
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

// IsFloat reports whether text is a number as programs print them, such as -1.5e+03. It spares
// a failing [strconv.ParseFloat], which allocates.
func IsFloat(text string) bool {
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
