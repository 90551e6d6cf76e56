package main

import (
	"errors"
	"testing"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func needBLASFEO(t *testing.T) {
	t.Helper()
	_, err := openBLASFEO()
	if errors.Is(err, errNoBLASFEO) {
		t.Skip(err)
	}
	testkit.NoError(t, err)
}

func TestBLASFEO(t *testing.T) {
	needBLASFEO(t)
	testkit.Both(t, testBLASFEO[float32], testBLASFEO[float64])
}

func testBLASFEO[T kernel.Float](t *testing.T) {
	for _, n := range []int{3, 4, 5, 10, 16, 17, 24, 50, 100} {
		tol := 100 * simd.MulError[T](n)
		agree(t, testkit.Must(potrfContest[T](n)), tol)
		a, b := definiteSystems[T](5, n)
		agree(t, contest{ours: batchSolve(a, b), peers: []side{testkit.Must(blasfeoSolveLoop(a, b))}}, tol)
	}
}
