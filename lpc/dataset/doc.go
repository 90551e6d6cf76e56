// Package dataset reads rows and labels from the files in which people keep them: tables
// of text, npy and npz, LIBSVM, IDX, fvecs and bvecs, plain or compressed. The lpc command
// reads with it, by the rules in docs/data-files.md.
//
// [Read] returns a whole file as a [Table]. It finds the header, and gives each column a
// kind: number, category, date, time or left out. Train with the table's schema, and the
// model keeps it. In a later file the schema fixes each column's kind and words. The format,
// separator, header and decimal marks are found anew.
//
//	t, err := dataset.Read[float32](ctx, "train.csv", dataset.Options{LabelColumn: "kind"})
//	data := model.Data[float32]{Rows: t.Rows, Labels: t.Labels, Schema: t.Schema}
//	m, _, err := model.Train(ctx, data, model.Options{})
//	test, err := dataset.Read[float32](ctx, "test.csv", dataset.Options{Schema: m.Schema(), Classes: m.Labels()})
//
// [Options].GroupColumn and WeightColumn fill the table's Groups and Weights, for those of model.Data.
// [Table.ValidationOptions] reads a second file, of rows to hold out.
//
// [Open] and [Stream] read in constant memory. Three kinds of input cannot be read in one
// pass: npz, npy in Fortran order, and LIBSVM of unknown dimension. When they are
// compressed or come from a pipe, Open copies them to a scratch file.
//
// A file that can be read in two ways is refused, with its position and the field of [Options] to set.
package dataset

// The route of a file, which reader.go drives and table.go gathers:
//
//  1. input.go decompresses it, and format.go picks its reader.
//  2. An array goes to array.go, by way of npy.go or npz.go, and LIBSVM to libsvm.go. A table goes
//     through lines.go and records.go to delimited.go, once separator.go and header.go have seen its start.
//  3. layout.go says which columns are features and which is the label. labels.go checks the labels, and
//     weights.go the weights and groups. validation.go ties a file of held-out rows to that of training.
//  4. decoder.go turns cells into values. notation.go follows how numbers, times and dates are written.
//  5. Without a model, infer.go guesses each column's kind from a sample, and finishes the schema after
//     the last row, with totals.go, categories.go and keys.go.
