package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// syntheticLab returns a lab whose USPS is small and random.
func syntheticLab(t *testing.T) *lab {
	l := newLab(supportedLevels()[0], 0, "")
	t.Cleanup(l.close)
	l.data.rows[excerpt{usps, batchRows}] = normal[float32](1, 200, usps.Dim)
	return l
}

func TestRowsFillTheirColumns(t *testing.T) {
	l := syntheticLab(t)
	tables := selectRows(allTables(), regexp.MustCompile(`batch, USPS|one row, USPS|Dot.,.*float64|stride 259|Sdot`))
	if len(tables) != 4 {
		t.Fatalf("selected %d tables, want 4", len(tables))
	}
	for _, table := range tables {
		for _, r := range table.rows {
			cells := testkit.Must(r.measure(l))[0]
			full := len(cells) == len(table.columns) && !slices.Contains(cells, "")
			if cells[0] != r.work || l.level.vectorBits > 0 && !full {
				t.Errorf("%s: got %q under %q", r.work, cells, table.columns)
			}
		}
	}
}

func TestGridCoversEveryShape(t *testing.T) {
	var out strings.Builder
	printGrid(&out, testkit.Must(measureGrid(0, []int{2, 5}, []int{32, 100})))
	for _, want := range []string{"| normal | 2 | 32 |", "| normal | 5 | 100 |", "| near a surface | 2 | 100 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestMissingFaissKeepsItsRow(t *testing.T) {
	for _, variable := range []string{"PATH", "LPC_FAISS"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv("LPC_FAISS", "")
			t.Setenv(variable, t.TempDir())
			var out strings.Builder
			err := printTables(&out, syntheticLab(t), selectRows(allTables(), regexp.MustCompile("nearest, USPS|D = 16$")))
			if !errors.Is(err, errNoFaiss) {
				t.Errorf("got the error %v", err)
			}
			for _, want := range []string{"not run: found no Faiss: install", "vek32.Distance"} {
				if !strings.Contains(out.String(), want) {
					t.Errorf("no %q in\n%s", want, &out)
				}
			}
		})
	}
}

func TestLevelReplacesInheritedSettings(t *testing.T) {
	inherited := []string{"LPC_DATA=data", "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512", "FAISS_OPT_LEVEL=AVX2", "LOCALCODE_KERNEL=portable"}
	env := level{name: "avx512", vectorBits: 512, coreType: "SkylakeX"}.environment(inherited)
	for _, want := range []string{inherited[0], "OPENBLAS_CORETYPE=SkylakeX", "LOCALCODE_KERNEL=avx512", "OPENBLAS_NUM_THREADS=1"} {
		if !slices.Contains(env, want) {
			t.Errorf("%q lacks %s", env, want)
		}
	}
	for _, unwanted := range inherited[1:] {
		if slices.Contains(env, unwanted) {
			t.Errorf("%s was kept", unwanted)
		}
	}
}
