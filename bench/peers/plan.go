package main

import "fmt"

func allTables() []table {
	return []table{
		{"main", "Float32 on one core unless stated. Shapes are (D, M, s); times are for one row, query, system or fit.", contestColumns, mainRows()},
		{"kernels", "Kernels, on operands in cache.", kernelColumns, append(kernelRows[float32](), kernelRows[float64]()...)},
		{"cliffs", "Awkward shapes beside round ones. The ratio is that of our two times for a row.", cliffColumns, cliffRows()},
		{"scale", "Growth with the rows and the anchors.", contestColumns[:4], scaleRows()},
		{"search", "Search among 60000 × 384 rows of MNIST under a random projection, against Faiss's flat index.", contestColumns[:4], searchRows()},
		{"adapter", "The adapter for gonum, on one core. Times are for one call.", adapterColumns, adapterRows()},
	}
}

func mainRows() []row {
	rows := []row{
		batchRow[float32]("LPC-S batch", usps.shape()),
		batchRow[float32]("LPC-S batch", mnist.shape()),
		batchRow[float32]("LPC-S batch", sift.shape()),
		batchRow[float32]("LPC-S batch", letter.shape()),
		pipelineRow(letter.shape()),
		batchRow[float64]("float64 LPC-S", usps.shape()),
		batchRow[float64]("float64 LPC-S", mnist.shape()),
		batchRow[float32]("Full LPC", usps.shape().withNearest(allAnchors)),
		oneRowRow(usps.shape()),
		oneRowRow(sift.shape()),
		oneRowRow(letter.shape()),
		predictRow("magic", "numeric/magic.npz", ""),
		predictRow("Letter", letter.File, letter.LabelColumn),
		workersRow(mnist.shape()),
		contestRow("Batched Cholesky solve, 10×10", asSpeed, func(*lab) (contest, error) {
			return choleskyContest(systems, 10), nil
		}),
	}
	for _, set := range []corpus{usps, mnist, sift, letter} {
		rows = append(rows, flatRow(set.shape().withNearest(neighbors)))
	}
	rows = append(rows, treeRow(65536), choiceRow())
	for _, dim := range []int{16, 128, 256, 784} {
		rows = append(rows, contestRow(fmt.Sprintf("One distance, D = %d", dim), asCost, func(*lab) (contest, error) {
			return distanceContest(dim), nil
		}))
	}
	return append(rows, kmeansRow(mnist))
}
