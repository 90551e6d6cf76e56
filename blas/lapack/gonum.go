package lapack

import (
	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Gonum is gonum's LAPACK with faster factorisations. Its zero value is ready,
// and safe for concurrent use.
//
// The methods declared here take gonum's arguments and store their results as
// it does, so either can use the other's factors. They leave queries for workspace
// and all misuse to gonum, whose panics they thus raise. All but Dgetrf leave it
// small matrices too.
type Gonum struct{ gonum.Implementation }

var _ lapack.Float64 = Gonum{}

// fastBLAS does our products. The routines that we borrow from gonum use the installed BLAS.
var fastBLAS blas.Gonum

// leastOrder caps the crossovers. It is a variable so that tests can lower it, and them with it.
var leastOrder = 48

var portable = kernel.Active() == kernel.Portable

func isTriangle(ul gblas.Uplo) bool { return ul == gblas.Upper || ul == gblas.Lower }
