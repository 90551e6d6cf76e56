// Package model joins preprocessing and a coder in one immutable value, which
// can be saved as one file.
//
// [Fit] makes a [Model] from rows. [Model.Save] and [Load] write and read it,
// so a service can embed what the lpc command made:
//
//	//go:embed digits.lpc
//	var file []byte
//
//	m, err := model.Load[float32](bytes.NewReader(file))
//
// A model takes rows as they were given to Fit, and serves any number of
// goroutines. Bad data gives the errors of package lpc.
package model
