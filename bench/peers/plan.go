package main

import "fmt"

func allTables() []table {
	brief := contestColumns[:4]
	return []table{
		{"main", "Float32 on one core unless stated. Shapes are (D, M, s); times are for one row, query, system or fit.", contestColumns, mainRows()},
		{"kernels", "Kernels, on operands in cache.", kernelColumns, append(kernelRows[float32](), kernelRows[float64]()...)},
		{"cliffs", "Awkward shapes beside round ones. The ratio is that of our two times for a row.", cliffColumns, cliffRows()},
		{"scale", "Growth with the rows and the anchors.", brief, scaleRows()},
		{"search", "Exact search against Faiss's flat index. Times are for one query.", brief, searchRows()},
		{"search-few", "Few columns, against the faster of Faiss and SciPy's k-d tree.", brief, fewColumnRows()},
		{"search-million", "A million points, against Faiss's flat index.", brief, millionRows()},
		{"search-metric", "Cosines and inner products, against Faiss's `IndexFlatIP`.", brief, metricRows()},
		{"search-build", "The time of `knn.New`, and the memory of its index.", brief, buildRows()},
		{"kmeans", "At most 25 iterations on all rows, against Faiss and scikit-learn.", contestColumns, kmeansRows()},
		{"pairwise", "All the distances between two sets. Times are for one row of them.", brief, pairwiseRows()},
		{"potrf", "One Cholesky factorisation, against BLASFEO with its packing.", potrfColumns, append(potrfRows[float32](), potrfRows[float64]()...)},
		{"batch", "A factorisation and a solve, against a loop of BLASFEO with its packing. Times are for one system.", contestColumns,
			append(batchSolveRows[float32](), batchSolveRows[float64]()...)},
		{"mat", "Gonum's `mat` with both adapters, against OpenBLAS's LAPACK.", brief, factorRows()},
		{"sweep", "The adapters' speed over OpenBLAS's and over gonum's own, by order.", sweepColumns(), sweepRows()},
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
	return append(rows, kmeansRow(images, mnist.Anchors))
}
