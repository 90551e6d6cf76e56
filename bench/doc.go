// Package bench holds the benchmarks of localcode. Nothing imports it.
//
//	go test ./bench -bench .
//
// The names suit benchstat, and the unit to watch is ns/row. With LPC_DATA set
// to the folder of data sets, the rows are real ones. Without it they are
// synthetic rows of the same sizes, and the line "data: synthetic" keeps
// benchstat from mixing the two.
//
// The module in bench/peers measures the library beside OpenBLAS, Faiss, gonum and vek.
package bench
