package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/model"
)

var errCell = errors.New("column")

// A rowReader turns the body of a request into a row for a model.
type rowReader struct {
	model  *model.Model[float64]
	schema column.Schema
}

// read takes an object of cells by name, alone or under "row", or a list of them in order under "row".
func (r rowReader) read(body io.Reader) ([]float64, []word, error) {
	text, err := io.ReadAll(body)
	var object map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errRequest, err)
	}
	var values []json.RawMessage
	switch row := string(object["row"]); {
	case strings.HasPrefix(row, "["):
		err = json.Unmarshal(object["row"], &values)
	case strings.HasPrefix(row, "{"):
		var inner map[string]json.RawMessage
		if err = json.Unmarshal(object["row"], &inner); err == nil {
			values, err = r.inOrder(inner)
		}
	default:
		values, err = r.inOrder(object)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.parse(values)
}

// inOrder matches names in any letter case. An absent one is more likely a typo than a gap, which is null.
func (r rowReader) inOrder(object map[string]json.RawMessage) ([]json.RawMessage, error) {
	if r.schema.Names == nil {
		return nil, fmt.Errorf("%w: the model's columns have no names", errRequest)
	}
	folded := make(map[string]json.RawMessage, len(object))
	for name, value := range object {
		if _, twice := folded[strings.ToLower(name)]; twice {
			value = nil // only the exact names can tell them apart
		}
		folded[strings.ToLower(name)] = value
	}
	values := make([]json.RawMessage, r.schema.Dim)
	for j, name := range r.schema.Names {
		if values[j] = object[name]; values[j] == nil {
			values[j] = folded[strings.ToLower(name)]
		}
		if values[j] == nil && r.schema.Kind(j) != column.LeftOut {
			return nil, fmt.Errorf("%w %q is absent; send null for a gap", errCell, name)
		}
	}
	return values, nil
}

// parse reads each value as the text of a cell. A number, true, false and null are that already.
func (r rowReader) parse(values []json.RawMessage) ([]float64, []word, error) {
	cells := make([]string, len(values))
	for j, value := range values {
		if json.Unmarshal(value, &cells[j]) != nil || string(value) == "null" {
			cells[j] = string(value)
			// In JSON, the point in 25.649 is a decimal one, whatever the mark was in training.
			if r.schema.Notation(j).Decimal == column.Comma {
				cells[j] = strings.Replace(cells[j], ".", ",", 1)
			}
		}
		if j < r.schema.Dim && r.schema.Kind(j) != column.LeftOut && (value[0] == '[' || value[0] == '{') {
			return nil, nil, fmt.Errorf("%w %d holds a list or an object", errCell, j)
		}
	}
	row := make([]float64, r.model.Dim())
	err := r.model.Parse(row, cells)
	if e, ok := errors.AsType[*lpc.RowError](err); ok && e.Col >= 0 && r.schema.Names != nil {
		return nil, nil, fmt.Errorf("%w %q: %w", errCell, r.schema.Names[e.Col], e.Err)
	} else if err != nil {
		return nil, nil, err
	}
	return row, r.unseen(row, cells), nil
}

// A word is the text of a cell, and the name of its column, or else that column's number from 0.
type word struct {
	Column string `json:"column"`
	Word   string `json:"word"`
}

// unseen returns the words that the model does not know. It takes them all for one rare word,
// whose value is 0, so without this a misspelling would pass unnoticed.
func (r rowReader) unseen(row []float64, cells []string) (words []word) {
	for j, text := range cells {
		if r.schema.Kind(j) != column.Category || row[j] != 0 {
			continue
		}
		name := strconv.Itoa(j)
		if r.schema.Names != nil {
			name = r.schema.Names[j]
		}
		words = append(words, word{name, text})
	}
	return words
}
