package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/localcode/localcode/internal/measure"
	"github.com/localcode/localcode/lpc/dataset"
)

// A classIndex finds the class of each label in a file, in any spelling.
type classIndex struct {
	labels []string // the model's, and then any others that the data has
	known  int      // how many are the model's
	notes  []string // on each word that counts as another
	class  map[string]int
}

// maxUnknown bounds the memory that a wrong label column can take.
const maxUnknown = 1000

func newClassIndex(labels []string) *classIndex {
	x := &classIndex{class: map[string]int{}}
	for _, label := range labels {
		if _, seen := x.class[label]; !seen {
			x.class[label], x.labels = x.known, append(x.labels, label)
			x.known++
		}
	}
	return x
}

func (x *classIndex) find(label string) (int, error) {
	class, seen := x.class[label]
	if seen {
		return class, nil
	}
	if class = dataset.FindLabel(x.labels[:x.known], label); class < 0 {
		class, x.labels = len(x.labels), append(x.labels, label)
	} else if _, err := strconv.ParseFloat(label, 64); err != nil {
		x.notes = append(x.notes, fmt.Sprintf("the label %q counts as the model's %q, "+
			"from which it differs only in a full stop, letter case or spacing", label, x.labels[class]))
	}
	if x.class[label] = class; len(x.class) > x.known+maxUnknown {
		return 0, fmt.Errorf("the data has over %d labels that the model has never seen, such as %q; "+
			"check the label flags", maxUnknown, label)
	}
	return class, nil
}

// A confusionCounter sums up a classifier's predictions. Each row counts as its weight.
type confusionCounter struct {
	*classIndex
	rows, errors, predictions map[int]float64    // by class
	counts                    map[[2]int]float64 // by true and predicted class

	// These are of the rows whose labels the model knows.
	logLoss mean
	ranked  []measure.Ranked // if there are two classes, of which the second is positive
}

func newConfusionCounter(labels []string) *confusionCounter {
	return &confusionCounter{
		classIndex: newClassIndex(labels), counts: map[[2]int]float64{},
		rows: map[int]float64{}, errors: map[int]float64{}, predictions: map[int]float64{},
	}
}

func (t *confusionCounter) add(truth, predicted int, weight float64) {
	t.counts[[2]int{truth, predicted}] += weight
	t.rows[truth] += weight
	t.predictions[predicted] += weight
	if truth != predicted {
		t.errors[truth] += weight
	}
}

// An evaluation is what lpc eval reports of a classifier.
type evaluation struct {
	Error   float64  `json:"error"`
	Errors  float64  `json:"errors"`
	Rows    float64  `json:"rows"`
	LogLoss *float64 `json:"log_loss"` // nil if the model knows no row's label
	*Ranking
	Classes   []classResult `json:"classes"`
	Confusion [][]float64   `json:"confusion"` // nil past maxConfusion
}

// A Ranking tells how well a model of two classes orders the rows. It is exported so that JSON can embed it.
type Ranking struct {
	Positive         string   `json:"positive"`
	AUC              *float64 `json:"auc"` // nil, like the next, unless the rows have both classes
	AveragePrecision *float64 `json:"average_precision"`
}

const (
	maxConfusion    = 4096 // classes that get a confusion matrix, whose size is their square
	widestConfusion = 64   // and that get one in text
)

type classResult struct {
	Label            string   `json:"label"`
	Rows             float64  `json:"rows"`
	Errors           float64  `json:"errors"`
	Recall           *float64 `json:"recall"`    // nil if no row has the label
	Precision        *float64 `json:"precision"` // nil if it was never predicted
	AveragePrecision *float64 `json:"average_precision,omitempty"`
}

func (t *confusionCounter) evaluation() (e evaluation) {
	for class, label := range t.labels {
		right := t.counts[[2]int{class, class}]
		e.Rows, e.Errors = e.Rows+t.rows[class], e.Errors+t.errors[class]
		e.Classes = append(e.Classes, classResult{
			Label: label, Rows: t.rows[class], Errors: t.errors[class],
			Recall: share(right, t.rows[class]), Precision: share(right, t.predictions[class]),
		})
	}
	if e.Error = e.Errors / e.Rows; t.logLoss.weight > 0 {
		e.LogLoss = &t.logLoss.value
	}
	if t.known == 2 {
		e.Ranking = &Ranking{Positive: t.labels[1]}
		for _, class := range []int{1, 0} {
			if auc, precision, ok := measure.Ranking(t.ranked); ok {
				e.AUC, e.Classes[class].AveragePrecision = &auc, &precision
			}
			for i, r := range t.ranked { // the other class's turn
				t.ranked[i].Score, t.ranked[i].Positive = -r.Score, !r.Positive
			}
		}
		e.AveragePrecision = e.Classes[1].AveragePrecision
	}
	if len(t.labels) <= maxConfusion {
		for range t.labels {
			e.Confusion = append(e.Confusion, make([]float64, len(t.labels)))
		}
		for pair, count := range t.counts {
			e.Confusion[pair[0]][pair[1]] = count
		}
	}
	return e
}

func (e evaluation) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "error %.2f%% (%.10g of %.10g rows)\nlog loss %s",
		100*e.Error, e.Errors, e.Rows, orDash("%.4g", e.LogLoss))
	if e.Ranking != nil {
		fmt.Fprintf(&text, ", auc %s", orDash("%.4f", e.AUC))
		for _, class := range e.Classes[:2] {
			fmt.Fprintf(&text, "\naverage precision %s for %q", orDash("%.4f", class.AveragePrecision), class.Label)
		}
	}
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(w, "\n\nclass\trows\terrors\trecall\tprecision\t\n")
	for _, class := range e.Classes {
		fmt.Fprintf(w, "%s\t%.10g\t%.10g\t%s\t%s\t\n",
			printable(class.Label), class.Rows, class.Errors, percent(class.Recall), percent(class.Precision))
	}
	if len(e.Classes) > widestConfusion {
		fmt.Fprintf(w, "\nThe confusion matrix is too wide to print; --json has it for up to %d classes.\n",
			maxConfusion)
	} else {
		fmt.Fprint(w, "\nconfusion matrix: a row for each true class, a column for each prediction\n\t")
		for _, class := range e.Classes {
			fmt.Fprintf(w, "%s\t", printable(class.Label))
		}
		for i, counts := range e.Confusion {
			fmt.Fprintf(w, "\n%s\t", printable(e.Classes[i].Label))
			for _, count := range counts {
				fmt.Fprintf(w, "%.10g\t", count)
			}
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // to a Builder
	return text.String()
}

func share(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(part / whole)
}
