package cell

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/localcode/localcode/lpc/column"
)

// What can be wrong with a date. All but the first are for text that looks like one.
var (
	ErrNoDate    = errors.New("not a date such as 2024-01-31")
	ErrOrder     = errors.New("a date in which either the day or the month may come first")
	errShortYear = errors.New("a date whose year has only two digits")
	errNoSuchDay = errors.New("not a day in the calendar, with day and month in the column's order")
	errClock     = errors.New("a date with a time or zone that is not like 13:05:00+01:00")
)

// A scanner takes a cell apart. Trying layouts with time.Parse would allocate for each that fails.
type scanner string

// digits takes a number, and returns it with its length.
func (s *scanner) digits() (n, length int) {
	for ; length < min(len(*s), 9) && (*s)[length]-'0' <= 9; length++ {
		n = 10*n + int((*s)[length]-'0')
	}
	*s = (*s)[length:]
	return n, length
}

// word takes w, in any letter case, if it comes next.
func (s *scanner) word(w string) bool {
	found := len(*s) >= len(w) && strings.EqualFold(string((*s)[:len(w)]), w)
	if found {
		*s = (*s)[len(w):]
	}
	return found
}

// skip takes any run of the given bytes, and returns it.
func (s *scanner) skip(set string) (run string) {
	rest := strings.TrimLeft(string(*s), set)
	run, *s = string((*s)[:len(*s)-len(rest)]), scanner(rest)
	return run
}

// A part is a day, a month or a year. One that is named has the length −1.
type part struct{ n, length int }

func (p part) named() bool { return p.length < 0 }
func (p part) short() bool { return p.length == 1 || p.length == 2 }

func (s *scanner) part() part {
	if n, length := s.digits(); length > 0 {
		return part{n, length}
	}
	for m := time.January; m <= time.December; m++ {
		if s.word(m.String()) || s.word(m.String()[:3]) {
			return part{int(m), -1}
		}
	}
	return part{}
}

// Date returns the Unix time of a date, which may have a time of day and an offset. If the day and
// the month are numbers before the year, they are in the given order, or in the only one possible.
func Date(text string, order column.Order) (float64, error) {
	s := scanner(text)
	for d := time.Sunday; d <= time.Saturday && len(s) > 8 && s[0] > '9'; d++ {
		if s.word(d.String()) || s.word(d.String()[:3]) {
			s.skip(", ")
			break
		}
	}
	year, month, day, err := s.day(order)
	if errors.Is(err, errShortYear) && s.word(":") { // Jan 31 10:00:00 2020
		return 0, errClock
	}
	if s != "" && !s.word("T") && s.skip(", ") == "" {
		return 0, ErrNoDate
	}
	if err != nil {
		return 0, err
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if midnight.Day() != day || int(midnight.Month()) != month {
		return 0, errNoSuchDay
	}
	if s == "" {
		return float64(midnight.Unix()), nil
	}
	seconds, ok := s.clock()
	if offset, known := s.zone(); ok && known && seconds <= 24*3600 {
		return float64(midnight.Unix()-offset) + seconds, nil
	}
	return 0, errClock
}

func (s *scanner) day(order column.Order) (year, month, day int, err error) {
	a := s.part()
	if a.length == 8 && strings.HasPrefix(string(*s), "T") {
		return a.n / 10000, a.n / 100 % 100, a.n % 100, nil
	}
	mark, b := s.skip("-/., "), s.part()
	second, c := s.skip("-/., "), s.part()
	if !a.named() && !b.named() && (len(mark) != 1 || mark == " " || mark == "," || second != mark && second != "") {
		return 0, 0, 0, ErrNoDate
	}
	switch {
	case a.length == 4 && (b.short() || b.named()) && c.short():
		return a.n, b.n, c.n, nil
	case a.length == 4 && b.length == 2 && mark == "-" && second == "" && 1 <= b.n && b.n <= 12:
		return a.n, b.n, 1, nil
	case a.named() && b.length == 4 && second == "":
		return b.n, a.n, 1, nil
	case !a.short() && !a.named(), !b.short() && !b.named(), a.named() && b.named():
	case c.length == 2 && (mark == "/" || a.named() || b.named() || a.length+b.length == 4 && min(a.n, b.n) <= 12 && max(a.n, b.n) <= 31):
		return 0, 0, 0, errShortYear
	case c.length != 4:
	case a.named(), !b.named() && (order == column.MonthFirst || order == "" && b.n > 12):
		return c.n, a.n, b.n, nil
	case b.named(), order == column.DayFirst, a.n > 12, a.n == b.n:
		return c.n, b.n, a.n, nil
	default:
		return 0, 0, 0, ErrOrder
	}
	return 0, 0, 0, ErrNoDate
}

// Time returns the seconds in a time of day, such as 13:05 or 1:05:30 PM.
func Time(text string) (seconds float64, ok bool) {
	s := scanner(text)
	seconds, ok = s.clock()
	return seconds, ok && s == "" && strings.Contains(text, ":")
}

func (s *scanner) clock() (seconds float64, ok bool) {
	hour, length := s.digits()
	var minute, second int
	if length == 6 { // ISO's form without colons
		hour, minute, second, ok = hour/10000, hour/100%100, hour%100, true
	} else if 0 < length && length <= 3 && s.word(":") {
		minute, length = s.digits()
		if length == 2 && s.word(":") {
			second, length = s.digits()
		}
		ok = length == 2
	}
	if s.word(".") || s.word(",") {
		fraction, length := s.digits()
		seconds = float64(fraction) / math.Pow10(length)
	}
	s.skip(" \u202f")
	if afternoon := s.word("PM"); afternoon || s.word("AM") {
		ok, hour = ok && hour <= 12, hour%12
		if afternoon {
			hour += 12
		}
	}
	return seconds + float64(3600*hour+60*minute+second), ok && minute < 60 && second <= 60
}

// zone takes the rest of a cell, and returns how many seconds its zone is ahead of UTC.
func (s *scanner) zone() (offset int64, ok bool) {
	s.skip(" ")
	if s.word("Z") || s.word("UTC") || s.word("GMT") || *s == "" {
		return 0, *s == ""
	}
	sign := s.skip("+-")
	hours, length := s.digits()
	minutes := 0
	if length == 4 {
		hours, minutes, length = hours/100, hours%100, 2
	} else if s.word(":") {
		minutes, length = s.digits()
	}
	offset = 3600*int64(hours) + 60*int64(minutes)
	if sign == "-" {
		offset = -offset
	}
	return offset, len(sign) == 1 && length == 2 && hours < 24 && minutes < 60 && *s == ""
}
