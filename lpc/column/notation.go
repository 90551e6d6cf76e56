package column

import "slices"

// A Notation is how the cells of a column were written in training. It settles a later cell
// that has two readings, even if that cell comes alone.
type Notation struct {
	// Of a Number.
	Decimal   Mark   // the decimal mark, or "" if no cell showed it
	Thousands bool   // the other mark parted thousands
	Unit      string // "%", a currency such as "$", or ""
	Boolean   bool   // cells were True or False, so t, f, yes and no are read too

	Minutes bool // of a Time: 59:59 is minutes and seconds, and not hours and minutes
	Zone    Zone // of a Date
}

// A Mark is a decimal mark.
type Mark string

// The decimal marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

// A Zone says what becomes of the offset in a date such as 2024-01-31 13:05+01:00.
type Zone string

// The zones.
const (
	// UTC is for a column that was written in UTC. The value is the instant, and gives
	// the hour and the weekday in UTC.
	UTC Zone = ""
	// Local is for a column that had no zones. The value is the time as it is written,
	// whatever its offset.
	Local Zone = "local"
	// Offset is for a column that had offsets. The value is the instant, and the row has
	// the offset as well, to give the hour and the weekday as written: see [Schema.Offsets].
	Offset Zone = "offset"
)

func (n Notation) valid() bool {
	marked := n.Decimal == Point || n.Decimal == Comma
	return (marked || n.Decimal == "" && !n.Thousands) && slices.Contains([]Zone{UTC, Local, Offset}, n.Zone)
}
