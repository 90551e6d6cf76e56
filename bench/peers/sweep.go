package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
)

// A routine is one that the adapters speed up.
type routine struct {
	name     string
	outlines []outline
	forms    func(rows, cols int) []form
}

// A form is one choice of a routine's flags, at one size.
type form struct {
	name      string
	tolerance float64 // between the sides' results, relative to the largest element
	sides     func() [3]side
}

// The sides of a form, in order. Gonum starts goroutines even on one core.
var (
	sweepSides  = [3]string{"ours", "OpenBLAS", "gonum"}
	sweepClocks = [3]clock{cpuClock, cpuClock, processClock}
)

// An outline is the shape of a routine's general operand.
type outline string

const (
	square outline = "square"
	tall   outline = "tall"
	wide   outline = "wide"
)

var (
	allShapes  = []outline{square, tall, wide}
	onlySquare = allShapes[:1]
)

// size returns the sides at an order. The short one is thin, or the order's root if that is 0.
func (o outline) size(order, thin int) (rows, cols int) {
	short := min(order, cmp.Or(max(thin, 0), int(math.Round(math.Sqrt(float64(order))))))
	switch o {
	case tall:
		return order, short
	case wide:
		return short, order
	}
	return order, order
}

var (
	sweepOrders  = []int{4, 7, 10, 16, 25, 32, 50, 64, 100, 128, 200, 300, 512, 1000, 2048}
	tabledOrders = []int{4, 16, 32, 64, 128, 300, 1000, 2048}
)

type sweepOptions struct {
	largest int // order
	thin    int // see [outline.size]
}

func (s sweepOptions) orders() []int {
	return slices.DeleteFunc(slices.Clone(sweepOrders), func(order int) bool { return order > s.largest })
}

// A point is the times of a form.
type point struct {
	routine, form     string
	outline           outline
	order, rows, cols int
	nanos             [3]float64 // NaN for a side that was left out
}

// speed returns ours over a side's.
func (p point) speed(over int) float64 { return p.nanos[over] / p.nanos[0] }

// meanSpeed is the geometric mean over the forms, or NaN if there is none.
func meanSpeed(points []point, routine string, o outline, order, over int) float64 {
	var sum, count float64
	for _, p := range points {
		if p.routine == routine && p.outline == o && p.order == order {
			sum, count = sum+math.Log(p.speed(over)), count+1
		}
	}
	return math.Exp(sum / count)
}

func sweepColumns() line {
	columns := line{"Routine"}
	for _, order := range tabledOrders {
		columns = append(columns, strconv.Itoa(order))
	}
	return columns
}

func sweepRoutines() []routine { return append(lapackRoutines(), blasRoutines()...) }

func sweepRows() (rows []row) {
	for _, r := range sweepRoutines() {
		for _, o := range r.outlines {
			work := fmt.Sprintf("%s, %s", r.name, o)
			rows = append(rows, row{work, func(l *lab) ([]line, error) {
				points, err := r.sweep(o, l.sweep.orders(), l.sweep.thin, l.budget/100)
				l.points = append(l.points, points...)
				cells := line{work}
				for _, order := range tabledOrders {
					open, plain := meanSpeed(points, r.name, o, order, 1), meanSpeed(points, r.name, o, order, 2)
					cells = append(cells, multiple(open)+" / "+multiple(plain))
				}
				return []line{cells}, err
			}})
		}
	}
	return rows
}

func multiple(speed float64) string {
	switch {
	case math.IsNaN(speed):
		return "–"
	case speed < 9.995:
		return fmt.Sprintf("%.2f", speed)
	}
	return fmt.Sprintf("%.0f", speed)
}

// sweep measures every form at each order, for so long each.
func (r routine) sweep(o outline, orders []int, thin int, budget time.Duration) (points []point, err error) {
	const slowCall = 50 * time.Millisecond // after which gonum's next would take up to half a second
	cgo := local[float64]("an empty call to C", 1, nil, emptyCall)
	for _, order := range orders {
		count := len(sweepSides)
		if slices.ContainsFunc(points, func(p point) bool { return p.nanos[2] > float64(slowCall) }) {
			count--
		}
		rows, cols := o.size(order, thin)
		for _, f := range r.forms(rows, cols) {
			all := f.sides()
			sides := all[:count]
			nanos, err := leastTimes(budget, append([]side{cgo}, sides...), func() error {
				return sameAnswers(sides, f.tolerance)
			})
			if err != nil {
				return points, fmt.Errorf("%d×%d %s: %w", rows, cols, f.name, err)
			}
			p := point{r.name, f.name, o, order, rows, cols, [3]float64{2: math.NaN()}}
			copy(p.nanos[:], nanos[1:])
			p.nanos[1] = max(p.nanos[1]-nanos[0], 1)
			points = append(points, p)
		}
	}
	return points, nil
}

// leastTimes returns each side's least time for a run. It calls check once each has run once.
func leastTimes(budget time.Duration, sides []side, check func() error) (nanos []float64, err error) {
	const (
		shortTurn = 50 * time.Microsecond
		longRound = 250 * time.Millisecond // which gains little from a warm cache, and so is not repeated
	)
	var records []*record
	for _, s := range sides {
		records = append(records, &record{side: s, times: 1})
	}
	start := time.Now()
	if err := takeTurns(records); err != nil {
		return nil, err
	}
	again := time.Since(start) < longRound
	if err := check(); err != nil {
		return nil, err
	}
	for i := 0; again && i < len(records); i++ {
		if err := records[i].calibrate(shortTurn); err != nil {
			return nil, err
		}
	}
	for start := time.Now(); again; again = time.Since(start) < budget {
		if err := takeTurns(records); err != nil {
			return nil, err
		}
	}
	for _, r := range records {
		nanos = append(nanos, slices.Min(r.nanos))
	}
	return nanos, nil
}

// sameAnswers reports a side whose result is not that of the first.
func sameAnswers(sides []side, tolerance float64) error {
	ours, err := sides[0].answer()
	if err != nil {
		return err
	}
	for _, s := range sides[1:] {
		theirs, err := s.answer()
		if err != nil {
			return err
		}
		var largest, apart float64
		for i, v := range theirs {
			largest, apart = max(largest, math.Abs(v), math.Abs(ours[i])), max(apart, math.Abs(v-ours[i]))
		}
		if !(apart < tolerance*largest) {
			return fmt.Errorf("%s differs from ours by %.2g, in elements of up to %.2g", s.name, apart, largest)
		}
	}
	return nil
}

// printWorst lists the n points at which we fare worst against each peer.
func printWorst(w io.Writer, points []point, n int) {
	for over := 1; over < len(sweepSides) && len(points) > 0 && n > 0; over++ {
		worst := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return math.IsNaN(p.speed(over)) })
		slices.SortFunc(worst, func(a, b point) int { return cmp.Compare(a.speed(over), b.speed(over)) })
		t := table{
			caption: fmt.Sprintf("The worst of %d points against %s.", len(worst), sweepSides[over]),
			columns: line{"Routine", "Size", "Form", "Ours", "Peer", "Ratio"},
		}
		t.printHead(w)
		for _, p := range worst[:min(n, len(worst))] {
			size := fmt.Sprintf("%d×%d", p.rows, p.cols)
			ours, peer := duration(p.nanos[0]), duration(p.nanos[over])
			t.printLine(w, line{p.routine, size, p.form, ours, peer, asSpeed(1 / p.speed(over))})
		}
		fmt.Fprintln(w)
	}
}
