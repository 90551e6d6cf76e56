package main

import (
	"fmt"
	"strconv"

	"github.com/localcode/localcode/lpc/dataset"
)

// A confusionCounter counts predictions by their true class.
type confusionCounter struct {
	labels        []string // the model's, and then any others that the data has
	known         int      // how many are the model's
	spellingNotes []string // a note on each word that counts as another
	class         map[string]int
	counts        map[[2]int]int // by true and predicted class
}

// maxUnknown bounds the memory that a wrong label column can take.
const maxUnknown = 1000

func newConfusionCounter(labels []string) *confusionCounter {
	t := &confusionCounter{labels: labels, known: len(labels), class: map[string]int{}, counts: map[[2]int]int{}}
	for class, label := range labels {
		t.class[label] = class
	}
	return t
}

func (t *confusionCounter) add(truth, predicted []string) error {
	for i, label := range truth {
		class, seen := t.class[label]
		if !seen {
			if class = dataset.FindLabel(t.labels[:t.known], label); class < 0 {
				class, t.labels = len(t.labels), append(t.labels, label)
			} else if _, err := strconv.ParseFloat(label, 64); err != nil {
				t.spellingNotes = append(t.spellingNotes, fmt.Sprintf("the label %q counts as the model's %q, "+
					"from which it differs only in a full stop, letter case or spacing", label, t.labels[class]))
			}
			if t.class[label] = class; len(t.class) > t.known+maxUnknown {
				return fmt.Errorf("the data has over %d labels that the model has never seen, such as %q; "+
					"check the label flags", maxUnknown, label)
			}
		}
		t.counts[[2]int{class, t.class[predicted[i]]}]++
	}
	return nil
}

// An evaluation is what lpc eval reports.
type evaluation struct {
	Error     float64       `json:"error"`
	Errors    int           `json:"errors"`
	Rows      int           `json:"rows"`
	Classes   []classResult `json:"classes"`
	Confusion [][]int       `json:"confusion"` // nil past maxConfusion
}

// maxConfusion is the most classes that get a confusion matrix, whose size is their square.
const maxConfusion = 4096

type classResult struct {
	Label     string   `json:"label"`
	Rows      int      `json:"rows"`
	Errors    int      `json:"errors"`
	Recall    *float64 `json:"recall"`    // nil if no row has the label
	Precision *float64 `json:"precision"` // nil if it was never predicted
}

func (t *confusionCounter) evaluation() (e evaluation) {
	rows, predictions := make([]int, len(t.labels)), make([]int, len(t.labels))
	for pair, count := range t.counts {
		rows[pair[0]] += count
		predictions[pair[1]] += count
	}
	for class, label := range t.labels {
		right := t.counts[[2]int{class, class}]
		e.Rows, e.Errors = e.Rows+rows[class], e.Errors+rows[class]-right
		e.Classes = append(e.Classes, classResult{
			Label: label, Rows: rows[class], Errors: rows[class] - right,
			Recall: share(right, rows[class]), Precision: share(right, predictions[class]),
		})
	}
	e.Error = float64(e.Errors) / float64(e.Rows)
	if len(t.labels) <= maxConfusion {
		e.Confusion = t.confusion()
	}
	return e
}

func (t *confusionCounter) confusion() (counts [][]int) {
	for range t.labels {
		counts = append(counts, make([]int, len(t.labels)))
	}
	for pair, count := range t.counts {
		counts[pair[0]][pair[1]] = count
	}
	return counts
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
