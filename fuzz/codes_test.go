package fuzz

import (
	"errors"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

var codes = property.Property{
	Single: codesAreRight[float32], Double: codesAreRight[float64],
	Cases: 1500, Guards: judgeGuards,
}

func TestCodes(t *testing.T) { codes.Check(t) }
func FuzzCodes(f *testing.F) { codes.Fuzz(f) }

// A finite row gets a right code or a typed error, alone and in a batch. In a
// batch its bits do not depend on its place or on the rows beside it.
func codesAreRight[T kernel.Float](c *property.Case) {
	r := drawRecipe[T](c, true)
	coder := r.build(c)
	if coder == nil {
		return
	}
	batch := encodeBatch(c, coder, r.rows)
	reversed := make([]int, r.rows.Rows)
	for i := range reversed {
		reversed[i] = len(reversed) - 1 - i
	}
	others := encodeBatch(c, coder, r.rows.Select(reversed[:c.Between("rows again", 1, len(reversed))]))
	for i, other := range others {
		if code := batch[reversed[i]]; !slices.Equal(code.index, other.index) || !slices.Equal(code.weight, other.weight) {
			c.Fatalf("row %d has the code %v, but %v among other rows", reversed[i], code, other)
		}
	}

	j, one := newJudge(c, coder), coder.NewCodes(1)
	for i, inBatch := range batch {
		var alone code
		if err := coder.Encode(one, r.rows.Row(i)); err == nil {
			alone = copyCode(one, 0)
		} else {
			refusedRow(c, err)
		}
		j.check(widen(r.rows.Row(i)), inBatch, alone)
	}
}

// build returns the coder, or nil if the recipe is beyond the stated limits.
func (r recipe[T]) build(c *property.Case) *scheme.Coder[T] {
	coder, err := scheme.New(r.name, r.anchors, r.params)
	if !c.Guard("coder built", err == nil) && check.Spread(r.anchors) == nil && r.params.Check(r.name, r.anchors.Rows) == nil {
		must(c, err)
	}
	return coder
}

// A code is that of one row. It has no weights if the row was refused.
type code struct {
	index  []int32
	weight []float64
}

func copyCode[T kernel.Float](codes *lpc.Codes[T], i int) code {
	index, weight := codes.Row(i)
	return code{slices.Clone(index), widen(weight)}
}

// encodeBatch encodes all the rows, going on after any that is refused.
func encodeBatch[T kernel.Float](c *property.Case, coder lpc.Coder[T], rows blas.Matrix[T]) (all []code) {
	for dst := coder.NewCodes(rows.Rows); len(all) < rows.Rows; {
		good := rows.Rows - len(all)
		err := coder.EncodeBatch(dst, rows.Slice(len(all), rows.Rows))
		if err != nil {
			good = refusedRow(c, err)
		}
		for i := range good {
			all = append(all, copyCode(dst, i))
		}
		if err != nil {
			all = append(all, code{})
		}
	}
	return all
}

// refusedRow returns the row that err names. A finite row can only be out of range.
func refusedRow(c *property.Case, err error) int {
	e, ok := errors.AsType[*lpc.RowError](err)
	if !ok || !errors.Is(err, lpc.ErrRange) {
		c.Fatalf("the error %q is not a RowError with ErrRange", err)
	}
	return e.Row
}
