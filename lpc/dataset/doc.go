// Package dataset reads rows and labels from the files in which people keep them: tables
// of text, npy and npz, LIBSVM, IDX, fvecs and bvecs, plain or compressed. The lpc command
// reads with it, by the rules in docs/data-files.md.
//
// [Read] returns a whole file as a [Table]. It finds the header, and gives each column a
// kind: number, category, date, time or left out. Train with the table's schema, and the
// model keeps it. Later files are read by that schema: their separator and header are found
// again, but no column changes its kind.
//
//	t, err := dataset.Read[float32](ctx, "train.csv", dataset.Options{LabelColumn: "kind"})
//	m, _, err := model.Train(ctx, model.Data[float32]{Rows: t.Rows, Labels: t.Labels, Schema: t.Schema}, model.Options{})
//	test, err := dataset.Read[float32](ctx, "test.csv", dataset.Options{Schema: m.Schema()})
//
// [Open] and [Stream] read in constant memory. Three kinds of input cannot be read in one
// pass: npz, npy in Fortran order, and LIBSVM of unknown dimension. When they are
// compressed or come from a pipe, Open copies them to a scratch file.
//
// A file that can be read in two ways is refused, with its position and the fix. Messages
// name the command's flags, each of which is a field of [Options].
package dataset
