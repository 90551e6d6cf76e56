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

func TestDate(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-31T00:00:00Z":    {"2024-01-31", "2024/1/31", "31.01.2024", "1/31/2024", "31 Jan 2024", "31-JAN-2024", "Wed, 31 Jan 2024", "Wednesday, January 31, 2024", "January 31, 2024", "1/31/2024 12:00 AM", "2024-01-30T24:00"},
		"2024-03-01T00:00:00Z":    {"2024-03", "Mar 2024", "2024-02-29T19:00-05:00"},
		"1969-05-05T13:05:00Z":    {"1969-05-05 13:05", "5/5/1969, 1:05 pm", "19690505T130500Z", "1969-05-05T18:35:00+0530", "1969-05-05 14:05:00 +01", "1969-05-05 13:05:00 UTC"},
		"2024-01-31T10:00:01.25Z": {"2024-01-31T10:00:01.250Z", "2024-01-31t10:00:01,25"},
	} {
		instant, _ := time.Parse(time.RFC3339, want)
		for _, text := range spellings {
			if got, err := Date(text, ""); err != nil || got != float64(instant.UnixMilli())/1000 {
				t.Errorf("%s: got %v and %v, want %s", text, got, err, want)
			}
		}
	}
	for want, spellings := range map[error][]string{
		ErrNoDate:    {"", "2024", "20240131", "1.2.10", "10-19", "2024-13", "may", "March on", "2024-01-31-001", "555-12-1234x", "1 2 2024", "2024.01"},
		ErrOrder:     {"01/02/2024", "1.2.2024 10:00"},
		errShortYear: {"1/31/24", "31-Jan-24", "31.01.24", "31-01-24"},
		errNoSuchDay: {"2023-02-29", "31/31/2024", "2024-00-10"},
		errClock:     {"2024-01-31 10:00 EST", "Wed Jan 31 10:00:00 2024", "2024-01-31 25:00", "2024-01-31 10:61", "2024-01-31 13:00 PM"},
	} {
		for _, text := range spellings {
			if _, err := Date(text, ""); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", text, err, want)
			}
		}
	}
}

// FuzzCell holds the short ways to what the standard library finds.
func FuzzCell(f *testing.F) {
	for _, text := range []string{"-0", "1.", "-.5", ".", "-", "123456789012.34", "0.1234567890123", "1e5", "2024-02-29T23:59:59.5+05:30", "0001-01-01", "Ａ  b."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseFloat(text, 64)
		if got, _, ok := Plain(text); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("got %v, want %v (%v)", got, want, err)
		}
		got, fault := Date(text, "")
		for _, layout := range []string{time.RFC3339Nano, time.DateOnly, time.DateTime} {
			instant, err := time.Parse(layout, text)
			if _, offset := instant.Zone(); err == nil && instant.Format(layout) == text && max(offset, -offset) < 24*3600 &&
				(fault != nil || math.Abs(got-float64(instant.UnixMilli())/1000) > 0.002) {
				t.Errorf("got %v and %v, want %v", got, fault, instant)
			}
		}
		if w := NewWords(column.Type{Words: []string{"other", text}}); w.Find(text) == 0 || len(text) < 100 && w.Find(text) == 2 && strings.Trim(text, "abcXYZ") == "" && w.Find(strings.ToUpper(text)) != 2 {
			t.Errorf("%q is not found", text)
		}
	})
}
