package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// parseRow reads a line of the form "id,x,y,…" into dst.
func parseRow(dst []float, line string) (id string, err error) {
	cells := strings.Split(line, ",")
	id, cells = strings.TrimSpace(cells[0]), cells[1:]
	if id == "" || strings.ContainsFunc(id, unicode.IsSpace) {
		return "", fmt.Errorf("line %.80q: want an ID without spaces before the first comma", line)
	}
	if len(cells) != len(dst) {
		return "", badRow(id, -1, fmt.Errorf("%d features, want %d", len(cells), len(dst)))
	}
	for col, cell := range cells {
		v, err := strconv.ParseFloat(strings.TrimSpace(cell), floatBits)
		if err != nil {
			return "", badRow(id, col, fmt.Errorf("%.80q: %w", cell, errors.Unwrap(err)))
		}
		dst[col] = float(v)
	}
	return id, nil
}

// badRow names a row by its ID and, unless col is negative, a feature counted from 1.
func badRow(id string, col int, err error) error {
	if col < 0 {
		return fmt.Errorf("row %.80q: %w", id, err)
	}
	return fmt.Errorf("row %.80q, feature %d: %w", id, col+1, err)
}

// formatCode returns a line of LIBSVM, with the ID for a label: anchors ascend
// from 1, and zeros are left out.
func formatCode(id string, index []int32, weight []float) string {
	type entry struct {
		anchor int
		weight float
	}
	entries := make([]entry, 0, len(weight))
	for anchor, w := range weight {
		if index != nil { // the code is sparse
			anchor = int(index[anchor])
		}
		if w != 0 {
			entries = append(entries, entry{anchor, w})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.anchor, b.anchor) })

	line := []byte(id)
	for _, e := range entries {
		line = fmt.Appendf(line, " %d:%s", e.anchor+1, strconv.FormatFloat(float64(e.weight), 'g', -1, floatBits))
	}
	return string(line)
}
