// Command timings turns benchmark results into the paper's Tables III and IV,
// as Markdown:
//
//	go test ./bench -cpu 1 -bench Table | go run ./bench/timings
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"gonum.org/v1/gonum/stat"
)

func main() {
	results, err := read(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(tableIII(results), tableIV(results))
}

// A result is one line of benchmark output.
type result struct {
	keys         map[string]string // from the name's key=value parts
	perRow, rows float64
}

func read(r io.Reader) (results []result, err error) {
	lines := benchfmt.NewReader(r, "input")
	for lines.Scan() {
		line, ok := lines.Result().(*benchfmt.Result)
		if !ok || !strings.HasPrefix(line.Name.String(), "Table") {
			continue
		}
		res := result{keys: map[string]string{}}
		_, parts := line.Name.Parts()
		for _, part := range parts {
			key, value, _ := strings.Cut(strings.TrimPrefix(string(part), "/"), "=")
			res.keys[key] = value
		}
		res.perRow, _ = line.Value("sec/row")
		res.rows, _ = line.Value("rows")
		results = append(results, res)
	}
	if lines.Err() == nil && results == nil {
		return nil, errors.New("the input has no results of BenchmarkTableIII or BenchmarkTableIV")
	}
	return results, lines.Err()
}

// An order is the cost of a row, and its greatest exponents of D, M and s.
type order struct {
	formula   string
	exponents [3]string
}

func expected(scheme string) order {
	switch scheme {
	case "lgc", "lsc", "inverse", "gocc", "cocc", "lpc":
		return order{"MD", [3]string{"1", "1"}}
	case "lgc-nearest", "lsc-nearest":
		return order{"MD + Ms", [3]string{"1", "1", "1"}}
	case "llc":
		return order{"MD + M³", [3]string{"1", "3"}}
	case "llc-literal", "lpc-literal":
		return order{"M²D + M³", [3]string{"1", "3"}}
	case "lpcs", "llc-nearest":
		return order{"MD + s³", [3]string{"1", "1", "3"}}
	case "lpcs-literal":
		return order{"MD + s²D + s³", [3]string{"1", "1", "3"}}
	}
	return order{"MD, and a lasso", [3]string{"1", "–"}}
}

// tableIII fits time ∝ sizeᵉ to each sweep.
func tableIII(results []result) string {
	var text strings.Builder
	for _, scheme := range schemes(results, "sweep") {
		want := expected(scheme)
		fmt.Fprintf(&text, "| %s | %s |", scheme, want.formula)
		for i, size := range []string{"D", "M", "s"} {
			var x, y []float64
			for _, r := range matching(results, "scheme", scheme, "sweep", size) {
				if v, err := strconv.ParseFloat(r.keys[size], 64); err == nil {
					x, y = append(x, math.Log(v)), append(y, math.Log(r.perRow))
				}
			}
			if _, slope := stat.LinearRegression(x, y, nil, false); !math.IsNaN(slope) {
				fmt.Fprintf(&text, " %.1f (%s)", slope, want.exponents[i])
			}
			text.WriteString(" |")
		}
		text.WriteString("\n")
	}
	return headed("| Scheme | Cost of a row | Exponent of D | of M | of s |\n|---|---|---|---|---|\n", text.String())
}

func tableIV(results []result) string {
	var text strings.Builder
	for _, scheme := range schemes(results, "stage") {
		fmt.Fprintf(&text, "| %s |", scheme)
		for _, data := range []string{"usps", "mnist"} {
			for _, stage := range []string{"train", "test"} {
				var times []float64
				for _, r := range matching(results, "scheme", scheme, "data", data, "stage", stage) {
					if times = append(times, r.perRow*1e6); stage == "train" {
						times[len(times)-1] = r.perRow * r.rows
					}
				}
				if slices.Sort(times); times != nil {
					fmt.Fprintf(&text, " %s", threeFigures(times[len(times)/2]))
				}
				text.WriteString(" |")
			}
		}
		text.WriteString("\n")
	}
	return headed("| Scheme | USPS training, s | USPS test, µs a row | MNIST training, s | MNIST test, µs a row |\n|---|---|---|---|---|\n", text.String())
}

func threeFigures(v float64) string {
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(v)))), 64)
}

func headed(head, rows string) string {
	if rows == "" {
		return ""
	}
	return head + rows + "\n"
}

// schemes returns those of the results that have a key, as they first appear.
func schemes(results []result, key string) (names []string) {
	for _, r := range results {
		if r.keys[key] != "" && !slices.Contains(names, r.keys["scheme"]) {
			names = append(names, r.keys["scheme"])
		}
	}
	return names
}

// matching returns the results that have the given keys and values.
func matching(results []result, pairs ...string) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if r.keys[pair[0]] != pair[1] {
				return true
			}
		}
		return false
	})
}
