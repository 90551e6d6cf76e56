// Package datafile streams rows of features, and their labels, from the files
// in which people keep them: npy and npz, delimited text, LIBSVM, IDX, fvecs
// and bvecs, gzipped or not.
//
// [Open] settles the format, the header and the label column. [Reader.Next]
// then returns one row at a time, and [Append] gathers many. A file that can
// be read in two ways is refused with a message that gives the position and
// the fix, in terms of the lpc command's flags. The rules are in
// docs/data-files.md.
//
// Memory does not grow with the rows. Three kinds of input cannot be read in
// one pass: npz, npy in Fortran order, and LIBSVM of unknown dimension. When
// they are compressed or come from a pipe, Open copies them to a scratch file.
package datafile
