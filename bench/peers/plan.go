package main

import "fmt"

func allTables() []table {
	return []table{
		{"targets", "Float32 on one core unless stated. Shapes are (D, M, s); times are for one row, query, system or fit.", contestColumns, targetRows()},
		{"kernels", "Kernels, on operands in cache.", kernelColumns, append(kernelRows[float32](), kernelRows[float64]()...)},
		{"cliffs", "Awkward shapes beside round ones. The ratio is that of our two times for a row.", cliffColumns, cliffRows()},
		{"scale", "Growth with the rows and the anchors.", contestColumns[:6], scaleRows()},
		{"search", "Search among 60000 × 384 rows of MNIST under a random projection, against Faiss's flat index.", contestColumns[:6], searchRows()},
		{"adapter", "The adapter for gonum, on one core. Times are for one call.", adapterColumns, adapterRows()},
	}
}

func targetRows() []row {
	rows := []row{
		batchRow[float32]("LPC-S batch", usps.shape(), atMost(1)),
		batchRow[float32]("LPC-S batch", mnist.shape(), atMost(0.9)),
		batchRow[float32]("LPC-S batch", sift.shape(), atMost(0.7)),
		batchRow[float32]("LPC-S batch", letter.shape(), atMost(2.3)),
		pipelineRow(letter.shape(), atLeast(0)),
		batchRow[float64]("float64 LPC-S", usps.shape(), atMost(1.25)),
		batchRow[float64]("float64 LPC-S", mnist.shape(), atMost(1.25)),
		batchRow[float32]("Full LPC", usps.shape().withNearest(allAnchors), atMost(1.1)),
		oneRowRow(usps.shape(), atMost(1.7)),
		oneRowRow(sift.shape(), atMost(1.7)),
		oneRowRow(letter.shape(), atMost(3)),
		predictRow("magic", "numeric/magic.npz", "", atLeast(6)),
		predictRow("Letter", letter.File, letter.LabelColumn, atLeast(200)),
		workersRow(mnist.shape(), atLeast(1.8)),
		contestRow("Batched Cholesky solve, 10×10", atLeast(10), func(*lab) (contest, error) {
			return choleskyContest(systems, 10), nil
		}),
	}
	for _, set := range []corpus{usps, mnist, sift, letter} {
		rows = append(rows, flatRow(set.shape().withNearest(neighbors), atLeast(1.3)))
	}
	rows = append(rows, treeRow(65536, atLeast(8)), choiceRow(atMost(1.3)))
	for _, dim := range []int{16, 128, 256, 784} {
		rows = append(rows, contestRow(fmt.Sprintf("One distance, D = %d", dim), atMost(1), func(*lab) (contest, error) {
			return distanceContest(dim), nil
		}))
	}
	return append(rows, kmeansRow(mnist, atMost(1), atMost(1.01)))
}
