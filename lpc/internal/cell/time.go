package cell

import (
	"errors"
	"math"
	"strings"

	"github.com/localcode/localcode/lpc/column"
)

const secondsInADay = 24 * 3600

var (
	errNoTime   = errors.New("not a time such as 13:05")
	errNotDaily = errors.New("no time of day, as the column's others are; write it with hours, minutes and seconds")
)

// A Clock is a time of day or a duration.
type Clock struct {
	whole    int // seconds
	fraction float64

	// Short says that it has two parts and no AM or PM, so that it may start with minutes.
	Short bool
	// Minutes says that it must: it is short, and has a fraction or is past 24:00.
	Minutes bool
}

// Seconds returns those that it has if it starts with hours.
func (c Clock) Seconds() float64 { return c.fraction + float64(c.whole) }

// Time reads a time such as 13:05, 1:05:30 PM or 59:59.5.
func Time(text string) (c Clock, ok bool) {
	s := scanner(text)
	c, ok = s.clock()
	return c, ok && s == "" && strings.Contains(text, ":")
}

// Seconds returns those in a time, in a column with some notation.
func Seconds(text string, n column.Notation) (float64, error) {
	switch c, ok := Time(text); {
	case !ok:
		return 0, Unreadable(text, errNoTime)
	case c.Short && (n.Minutes || strings.ContainsAny(text, ".,")):
		return c.fraction + float64(c.whole/60), nil
	case c.Minutes:
		return 0, Unreadable(text, errNotDaily)
	default:
		return c.Seconds(), nil
	}
}

func (s *scanner) clock() (c Clock, ok bool) {
	hour, length := s.digits()
	var minute, second int
	if length == 6 { // ISO's form without colons
		hour, minute, second, ok = hour/10000, hour/100%100, hour%100, true
	} else if 0 < length && length <= 3 && s.word(":") {
		minute, length = s.digits()
		if c.Short = length != 2 || !s.word(":"); !c.Short {
			second, length = s.digits()
		}
		ok = length == 2
	}
	fractional := s.oneOf(".", ",") != ""
	if fractional {
		fraction, length := s.digits()
		c.fraction = float64(fraction) / math.Pow10(length)
	}
	s.skip(" \u202f")
	if afternoon := s.word("PM"); afternoon || s.word("AM") {
		ok, hour, c.Short = ok && hour <= 12, hour%12, false
		if afternoon {
			hour += 12
		}
	}
	c.whole = 3600*hour + 60*minute + second
	c.Minutes = c.Short && (fractional || c.whole > secondsInADay)
	return c, ok && minute < 60 && second <= 60
}
