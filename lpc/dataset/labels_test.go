package dataset

import (
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/column"
)

func TestFindLabel(t *testing.T) {
	labels := []string{"7", "7.0", "yes", "a", "caf\u00e9", "9007199254740993", "+1"}
	for label, want := range map[string]int{
		"7.0": 1, "07": 0, "1": 6, "Yes.": 2, "a.": 3, "CAFE\u0301": 4,
		"A": -1, "no": -1, "9007199254740992": -1,
	} {
		if got := FindLabel(labels, label); got != want {
			t.Errorf("%q: got %d, want %d", label, got, want)
		}
	}
}

func TestClassesThatLookMissingAreLiteral(t *testing.T) {
	for classes, want := range map[string][]string{
		"NA a": {"NA", "None", "1"}, "None 1": {"NA", "None", "1"}, "None a": {"", "", "1"}, "0 1": {"", "", "1"},
	} {
		opt := Options{Schema: column.Schema{Dim: 1}, Classes: strings.Fields(classes), LabelColumn: "last"}
		got, err := readAll(write(t, "a", "5,NA\n6,None\n7,1\n"), opt)
		if err != nil || !slices.Equal(got.Labels, want) {
			t.Errorf("%s: got %q and %v, want %q", classes, got.Labels, err, want)
		}
	}
}

func TestFractional(t *testing.T) {
	for label, want := range map[string]bool{"0.5": true, "$2": true, "1,5": true, "2.0": false, "v1.5": false, "": false} {
		if got := (&Table[float32]{Labels: []string{"1", label}}).Fractional(); got != want {
			t.Errorf("%q: got %v", label, got)
		}
	}
}
