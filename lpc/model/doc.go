// Package model joins stages of preprocessing, a coder and a linear head in one
// immutable value, which can be saved as one file with its settings and names.
//
// [Train] makes a [Model] that predicts a label or a number, choosing its settings
// on rows that it holds out. [Fit] makes one that only encodes. [Model.Save] and [Load]
// write and read either, so a service can embed what the lpc command made:
//
//	//go:embed digits.lpc
//	var file []byte
//
//	m, err := model.Load[float32](bytes.NewReader(file))
//	label, err := m.Predict(x)
//
// A model takes rows as they were given in training, and [Model.Parse] makes one of
// a table's text. It serves any number of goroutines, and keeps scratch space for as
// many as the cores can run, so that once it is warm predictions do not allocate.
// Bad data gives the errors of package lpc.
package model
