package cell

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/localcode/localcode/lpc/column"
)

func TestParseDate(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-31T00:00:00Z": {"2024-01-31", "2024/1/31", "31.01.2024", "1/31/2024", "31 Jan 2024", "31-JAN-2024", "Wed, 31 Jan 2024", "Wednesday, January 31, 2024", "January 31, 2024", "1/31/2024 12:00 AM", "2024-01-30T24:00"},
		"2024-03-01T00:00:00Z": {"2024-03", "Mar 2024", "2024-02-29T19:00-05:00"},
		"1969-05-05T13:05:00Z": {"1969-05-05 13:05", "5/5/1969, 1:05 pm", "19690505T130500Z", "1969-05-05T18:35:00+0530", "1969-05-05 14:05:00 +01", "1969-05-05 13:05:00 UTC"},
		"2024-01-31T13:05:00Z": {
			"2024-01-31 13:05:00 +0000 UTC", "2024-01-31 14:05:00 +0100 CET m=+0.000012", "2024-01-31 10:05:00 -0300 -03", "2024-01-31 15:05 UTC+2",
			"2024-01-31T14:05+01:00[Europe/Paris]", "Wed Jan 31 2024 14:05:00 GMT+0100 (Central European Time)", "1/31/2024 2:05:00 PM +01:00",
		},
		"2024-01-31T10:00:01.25Z": {"2024-01-31T10:00:01.250Z", "2024-01-31t10:00:01,25"},
	} {
		instant, _ := time.Parse(time.RFC3339, want)
		for _, text := range spellings {
			if got, err := ParseDate(text, ""); err != nil || got.Unix != float64(instant.UnixMilli())/1000 {
				t.Errorf("%s: got %v and %v, want %s", text, got, err, want)
			}
		}
	}
	for want, spellings := range map[error][]string{
		ErrNoDate:    {"", "2024", "20240131", "1.2.10", "10-19", "2024-13", "may", "March on", "2024-01-31-001", "555-12-1234x", "1 2 2024", "2024.01"},
		ErrOrder:     {"01/02/2024", "1.2.2024 10:00"},
		errShortYear: {"1/31/24", "31-Jan-24", "31.01.24", "31-01-24"},
		errNoSuchDay: {"2023-02-29", "31/31/2024", "2024-00-10"},
		errClock:     {"2024-01-31 10:00 EST", "Wed Jan 31 10:00:00 2024", "2024-01-31 25:00", "2024-01-31 10:61", "2024-01-31 13:00 PM", "2024-01-31 10:00 +0100 PM", "2024-01-31 10:00 UTC 12"},
	} {
		for _, text := range spellings {
			if _, err := ParseDate(text, ""); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", text, err, want)
			}
		}
	}
}

func TestParseNumeral(t *testing.T) {
	for want, spellings := range map[float64][]string{
		1043.84: {"1043.84", "1,043.84", "1.043,84", "1 043,84", "1\u00a0043,84 €", "1'043.84", "$1,043.84", "R$ 1.043,84", "CHF 1’043.84", "1043.84EUR", "+1.04384E3"},
		-2.5:    {"−2.5", "–2,5", "-$2.50", "$-2.50", "($2.50)", "$(2.50)", "(2,5 €)", "-250%", "2,50-", "-25e−1", "-0x1.4p1"},
		1234567: {"1,234,567", "1.234.567", "12,34,567", "₹12,34,567.00"},
		0.123:   {"12.3%", "12,3 %", "%12,3", ",123", "0,123"},
	} {
		for _, text := range spellings {
			var x Numeral
			var ok bool
			if allocs := testing.AllocsPerRun(1, func() { x, ok = ParseNumeral(text) }); !ok || x.Value != want || x.Ambiguous || allocs > 0 {
				t.Errorf("%s: got %+v and %v with %v allocations, want %v", text, x, ok, allocs, want)
			}
		}
	}
	for _, text := range []string{
		"", "$", "%", "-", ".", "1,2,3", "1,23.5", "1,234,56", "1234,567.8", "0,123.4", "1.234.5", "1,234.567,8", "10.0.0.1", "12 34",
		"$5%", "$$5", "--5", "(5", "5)", "(-5)", "5 kg", "<1", "3+", "1_0", "1e", "A5", "$5-$9", "nan", "inform",
	} {
		if x, ok := ParseNumeral(text); ok {
			t.Errorf("%q is %+v", text, x)
		}
	}
}

// FuzzCell holds the fast paths to what the standard library finds.
func FuzzCell(f *testing.F) {
	for _, text := range []string{
		"-0", "1.", "-.5", ".", "-", "123456789012.34", "0.1234567890123", "1e5", "2024-02-29T23:59:59.5+05:30", "0001-01-01", "Ａ  b.",
		"$1,043.84", "(25.649 €)", "−12%", "59:59", "05:00.5", "2024-01-31 13:05:00 -0330 NST", "1e+05", `\N`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseFloat(text, 64)
		if got, _, ok := ParseShort(text); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("got %v, want %v (%v)", got, want, err)
		}
		checkNumeral(t, text)
		if c, ok := ParseClock(text); ok && c.Short {
			if v, err := ParseSeconds(text, column.Notation{Minutes: true}); err != nil || v >= 60*1000 {
				t.Errorf("as minutes it is %v (%v)", v, err)
			}
		}
		got, fault := ParseDate(text, "")
		for _, layout := range []string{time.RFC3339Nano, time.DateOnly, time.DateTime, "2006-01-02 15:04:05 -0700 UTC"} {
			instant, err := time.Parse(layout, text)
			if _, offset := instant.Zone(); err == nil && instant.Format(layout) == text && max(offset, -offset) < 24*3600 &&
				(fault != nil || got.Offset != float64(offset) || math.Abs(got.Unix-float64(instant.UnixMilli())/1000) > 0.002) {
				t.Errorf("got %v and %v, want %v", got, fault, instant)
			}
		}
		if w := NewVocabulary(column.Type{Words: []string{"other", text}}, true); w.Find(text) == 0 || len(text) < 100 && w.Find(text) == 2 && strings.Trim(text, "abcXYZ") == "" && w.Find(strings.ToUpper(text)) != 2 {
			t.Errorf("%q is not found", text)
		}
	})
}

// checkNumeral holds a number to the one that is left without its separators and signs.
func checkNumeral(t *testing.T, text string) {
	x, ok := ParseNumeral(text)
	if want, plain := ParseFloat(text); plain && (!ok || math.Float64bits(x.Value) != math.Float64bits(want)) {
		t.Errorf("got %+v and %v, want %v", x, ok, want)
	}
	if !ok || x.Boolean || strings.ContainsAny(text, "eExXiI") {
		return
	}
	for _, decimal := range []column.Mark{column.Point, column.Comma} {
		x := x.With(decimal)
		want, _ := strconv.ParseFloat(strings.Map(func(r rune) rune {
			switch {
			case '0' <= r && r <= '9':
				return r
			case x.Decimal != "" && markOf(string(r)) == x.Decimal:
				return '.'
			}
			return -1
		}, text), 64)
		if x.Unit == "%" {
			want /= 100
		}
		if math.Abs(math.Abs(x.Value)-want) > 1e-15*want+1e-300 && want < 1e300 {
			t.Errorf("got %+v, want ±%v", x, want)
		}
		if v, err := parseNumber(text, x.Notation); err == nil && v != x.Value || err != nil && InRange(x.Value) == nil {
			t.Errorf("in its own notation %+v it is %v (%v)", x, v, err)
		}
	}
}
