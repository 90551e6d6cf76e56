package cell

import (
	"errors"
	"strings"
	"time"
	"unicode"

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

// A Moment is a date with its time of day.
type Moment struct {
	Unix   float64 // the instant, for which a cell without a zone is in UTC
	Offset float64 // the seconds by which its zone is ahead of UTC
	Zoned  bool    // the cell has a zone
}

// Date reads a date, which may have a time of day and a zone. If the day and the month are
// numbers before the year, they are in the given order, or in the only one possible.
func Date(text string, order column.Order) (Moment, error) {
	s := scanner(text)
	for d := time.Sunday; d <= time.Saturday && len(s) > 8 && s[0] > '9'; d++ {
		if s.word(d.String()) || s.word(d.String()[:3]) {
			s.skip(", ")
			break
		}
	}
	year, month, day, err := s.day(order)
	if errors.Is(err, errShortYear) && s.word(":") { // Jan 31 10:00:00 2020
		return Moment{}, errClock
	}
	if s != "" && !s.word("T") && s.skip(", ") == "" {
		return Moment{}, ErrNoDate
	}
	if err != nil {
		return Moment{}, err
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if midnight.Day() != day || int(midnight.Month()) != month {
		return Moment{}, errNoSuchDay
	}
	if s == "" {
		return Moment{Unix: float64(midnight.Unix())}, nil
	}
	clock, ok := s.clock()
	offset, zoned := 0, s != ""
	if ok && zoned {
		offset, ok = s.zone()
	}
	if !ok || clock.Seconds() > secondsInADay {
		return Moment{}, errClock
	}
	return Moment{float64(midnight.Unix()-int64(offset)) + clock.Seconds(), float64(offset), zoned}, nil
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

// zone takes the rest of a cell, and returns how many seconds its zone is ahead of UTC.
func (s *scanner) zone() (offset int, ok bool) {
	s.skip(" ")
	named := s.word("Z") || s.word("UTC") || s.word("GMT")
	if named && s.isZoneName() {
		return 0, true
	}
	sign := s.sign()
	hours, length := s.digits()
	minutes := 0
	switch {
	case length == 4:
		hours, minutes, length = hours/100, hours%100, 2
	case s.word(":"):
		minutes, length = s.digits()
	case named && length == 1: // UTC+2
		length = 2
	}
	return sign * (3600*hours + 60*minutes), sign != 0 && length == 2 && hours < 24 && minutes < 60 && s.isZoneName()
}

// isZoneName reports whether the rest is nothing, or only names the zone whose offset came
// before it. Go prints " CET" or " -03", and perhaps a monotonic clock; Java prints
// "[Europe/Paris]", and JavaScript " (Central European Time)".
func (s scanner) isZoneName() bool {
	rest, _, _ := strings.Cut(string(s), " m=")
	name, spaced := strings.CutPrefix(rest, " ")
	if len(name) < 3 {
		return rest == ""
	}
	if first, last := name[0], name[len(name)-1]; first == '[' && last == ']' || first == '(' && last == ')' {
		return true
	}
	letters := !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return spaced && len(name) <= 5 && (letters || IsFloat(name) && name[0] < '0')
}
