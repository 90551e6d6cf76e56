package cell

import (
	"errors"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/localcode/localcode/lpc/column"
)

// What can be wrong with a date or a time. Text that looks like a date never gives ErrNoDate.
var (
	ErrNoDate    = errors.New("not a date such as 2024-01-31")
	ErrOrder     = errors.New("a date in which either the day or the month may come first")
	errShortYear = errors.New("a date whose year has only two digits")
	errNoSuchDay = errors.New("not a day in the calendar, with day and month in the column's order")
	errClock     = errors.New("a date with a time or zone that is not like 13:05:00+01:00")
	errNoTime    = errors.New("not a time such as 13:05")
	errNotDaily  = errors.New("no time of day, as the column's others are; write it with hours, minutes and seconds")
)

const secondsPerDay = 24 * 3600

// A dateField is a day, a month or a year, and its number of digits. A month's name has the length −1.
type dateField struct{ n, length int }

func (p dateField) named() bool { return p.length < 0 }
func (p dateField) short() bool { return p.length == 1 || p.length == 2 }

func (s *scanner) dateField() dateField {
	if n, length := s.integer(); length > 0 {
		return dateField{n, length}
	}
	for m := time.January; m <= time.December; m++ {
		if s.word(m.String()) || s.word(m.String()[:3]) {
			return dateField{int(m), -1}
		}
	}
	return dateField{}
}

// A Timestamp is a date with its time of day.
type Timestamp struct {
	Unix   float64 // the instant, for which a cell without a zone is in UTC
	Offset float64 // the seconds by which its zone is ahead of UTC
	Zoned  bool    // the cell has a zone
}

// ParseDate reads a date, which may have a time of day and a zone. If the day and the month are
// numbers before the year, they are in the given order, or in the only one possible.
func ParseDate(text string, order column.Order) (Timestamp, error) {
	s := scanner(text)
	for d := time.Sunday; d <= time.Saturday && len(s) > 8 && s[0] > '9'; d++ {
		if s.word(d.String()) || s.word(d.String()[:3]) {
			s.skip(", ")
			break
		}
	}
	year, month, day, err := s.calendarDay(order)
	if errors.Is(err, errShortYear) && s.word(":") { // Jan 31 10:00:00 2020
		return Timestamp{}, errClock
	}
	if s != "" && !s.word("T") && s.skip(", ") == "" {
		return Timestamp{}, ErrNoDate
	}
	if err != nil {
		return Timestamp{}, err
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if midnight.Day() != day || int(midnight.Month()) != month {
		return Timestamp{}, errNoSuchDay
	}
	if s == "" {
		return Timestamp{Unix: float64(midnight.Unix())}, nil
	}
	clock, ok := s.clock()
	offset, zoned := 0, s != ""
	if ok && zoned {
		offset, ok = s.zone()
	}
	if !ok || clock.Seconds() > secondsPerDay {
		return Timestamp{}, errClock
	}
	return Timestamp{float64(midnight.Unix()-int64(offset)) + clock.Seconds(), float64(offset), zoned}, nil
}

// calendarDay takes a date without its time of day.
func (s *scanner) calendarDay(order column.Order) (year, month, day int, err error) {
	a := s.dateField()
	if a.length == 8 && strings.HasPrefix(string(*s), "T") { // 20240131T130500
		return a.n / 10000, a.n / 100 % 100, a.n % 100, nil
	}
	mark, b := s.skip("-/., "), s.dateField()
	second, c := s.skip("-/., "), s.dateField()
	punctuated := (mark == "-" || mark == "/" || mark == ".") && (second == mark || second == "")
	namesMonth := a.named() || b.named()
	if !namesMonth && !punctuated {
		return 0, 0, 0, ErrNoDate
	}
	dayAndMonth := a.short() && (b.short() || b.named()) || a.named() && b.short()
	twoDigitsEach := a.length+b.length == 4 && min(a.n, b.n) <= 12 && max(a.n, b.n) <= 31 // unlike version 1.2.10
	switch {
	case a.length == 4 && (b.short() || b.named()) && c.short(): // 2024-01-31
		return a.n, b.n, c.n, nil
	case a.length == 4 && b.length == 2 && mark == "-" && second == "" && 1 <= b.n && b.n <= 12: // 2024-01
		return a.n, b.n, 1, nil
	case a.named() && b.length == 4 && second == "": // Jan 2024
		return b.n, a.n, 1, nil
	case dayAndMonth && c.length == 2 && (mark == "/" || namesMonth || twoDigitsEach):
		return 0, 0, 0, errShortYear
	case !dayAndMonth || c.length != 4:
		return 0, 0, 0, ErrNoDate
	case a.named(), !b.named() && (order == column.MonthFirst || order == "" && b.n > 12):
		return c.n, a.n, b.n, nil
	case b.named(), order == column.DayFirst, a.n > 12, a.n == b.n:
		return c.n, b.n, a.n, nil
	}
	return 0, 0, 0, ErrOrder
}

// zone takes the rest of a cell, and returns how many seconds its zone is ahead of UTC.
func (s *scanner) zone() (offset int, ok bool) {
	s.skip(" ")
	named := s.word("Z") || s.word("UTC") || s.word("GMT")
	if named && s.isZoneName() {
		return 0, true
	}
	sign := s.sign()
	hours, length := s.integer()
	minutes := 0
	switch {
	case length == 4:
		hours, minutes, length = hours/100, hours%100, 2
	case s.word(":"):
		minutes, length = s.integer()
	case named && length == 1: // UTC+2
		length = 2
	}
	ok = sign != 0 && length == 2 && hours < 24 && minutes < 60 && s.isZoneName()
	return sign * (3600*hours + 60*minutes), ok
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

// A Clock is a time of day or a duration.
type Clock struct {
	whole    int // seconds
	fraction float64

	// Short says that it has two parts and no AM or PM, so that it may start with minutes.
	Short bool
	// Minutes says that it must: it is short, and has a fraction or is past 24:00.
	Minutes bool
}

// Seconds returns the length of c, if it starts with hours.
func (c Clock) Seconds() float64 { return c.fraction + float64(c.whole) }

// ParseClock reads a time such as 13:05, 1:05:30 PM or 59:59.5.
func ParseClock(text string) (c Clock, ok bool) {
	s := scanner(text)
	c, ok = s.clock()
	return c, ok && s == "" && strings.Contains(text, ":")
}

// ParseSeconds returns the seconds in a time, in a column with some notation.
func ParseSeconds(text string, n column.Notation) (float64, error) {
	switch c, ok := ParseClock(text); {
	case !ok:
		return 0, ParseError(text, errNoTime)
	case c.Short && (n.Minutes || strings.ContainsAny(text, ".,")):
		return c.fraction + float64(c.whole/60), nil
	case c.Minutes:
		return 0, ParseError(text, errNotDaily)
	default:
		return c.Seconds(), nil
	}
}

// clock takes a time of day or a duration.
func (s *scanner) clock() (c Clock, ok bool) {
	hour, length := s.integer()
	var minute, second int
	if length == 6 { // ISO's form without colons
		hour, minute, second, ok = hour/10000, hour/100%100, hour%100, true
	} else if 0 < length && length <= 3 && s.word(":") {
		minute, length = s.integer()
		if c.Short = length != 2 || !s.word(":"); !c.Short {
			second, length = s.integer()
		}
		ok = length == 2
	}
	fractional := s.oneOf(".", ",") != ""
	if fractional {
		fraction, length := s.integer()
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
	c.Minutes = c.Short && (fractional || c.whole > secondsPerDay)
	return c, ok && minute < 60 && second <= 60
}
