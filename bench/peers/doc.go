// Peers measures localcode beside OpenBLAS, BLASFEO, Faiss, gonum, vek and leaves, and
// prints Markdown tables of the times and their ratios. It is a module of its own,
// so that its cgo and dependencies reach no user of the library.
//
//	export LPC_DATA=/path/to/data
//	go run -C bench/peers .                             # all rows, at each level
//	go run -C bench/peers . -list                       # the names of the rows
//	go run -C bench/peers . -level avx2 -run 'batch, usps' -time 3s
//	go run -C bench/peers . -run '^(search|kmeans)'
//	go run -C bench/peers . -run automatic -grid
//	go run -C bench/peers . -level avx2 -run ^sweep -plot "$PWD/sweep.svg"
//	go run -C bench/peers . -run 'sweep/dtrsm' -thin 1 -largest 300 -worst 50
//
// A row that cannot run says why, and makes the exit status 1.
//
// # What it needs
//
// A C compiler, OpenBLAS, and a Python that can import faiss. On Debian:
//
//	apt-get install libopenblas-dev pkg-config python3-faiss
//
// That Faiss is enough for the tests. For figures, install conda-forge's too,
// with SciPy for few columns and scikit-learn for k-means:
//
//	micromamba create -p DIR -c conda-forge faiss-cpu scipy scikit-learn \
//		'libblas=*=*openblas' 'libfaiss=*=*openblas*'
//	export LPC_FAISS=DIR/bin/python
//
// LPC_FAISS may list several interpreters, separated as in PATH. The default
// is every python3 on PATH that has Faiss. Each row takes the fastest.
//
// The rows for small Cholesky factorisations need BLASFEO:
//
//	micromamba create -p DIR -c conda-forge libblasfeo
//	export LPC_BLASFEO=DIR/lib/libblasfeo.so
//
// The rows for word vectors need those of spaCy, or any other npy of rows:
//
//	micromamba create -p DIR -c conda-forge spacy-model-en_core_web_md
//	export LPC_WORDS=$(find DIR -path '*/en_core_web_md*/vocab/vectors')
//
// The rows for leaves need a Python with LightGBM, to train its trees:
//
//	micromamba create -p DIR -c conda-forge lightgbm
//	export LPC_LIGHTGBM=DIR/bin/python
//
// # Method
//
// For each instruction-set level of the processor, the command runs itself
// again with our kernels, OpenBLAS and Faiss set to that level, and prints what
// each then chose. Ours goes through the public API, with its input checks.
//
// A peer enters in several variants, such as layouts and block sizes, and the
// table names the fastest. The sides then take turns in short rounds, in random
// order and with warm caches, and a ratio is the median of the rounds' ratios.
// Times are the thread's CPU time, which leaves out other programs' turns on
// the core. Only the row for two workers reads the wall clock. It needs two
// idle cores, and shows beside it how far two threads of pure arithmetic get.
//
// A row whose warm-up outlasts both ten seconds and -time has only that one
// round, and says so.
//
// A search has up to 512 queries, none of which is among the points. For one
// query at a time, each side cycles through them. A call from Python costs SciPy
// more than a small search does, so there its time in a batch counts if that is less.
//
// The sweep times each routine of the adapters in each of its forms, such as
// transposed or not, and fails if the sides' results differ. A tall or wide
// operand of order n has a short side of √n. The table and the plot give the
// geometric mean over the forms, and the list of worst points gives single forms.
// A time there is the least of many short turns, and OpenBLAS's is without the
// cost of one call to C. Where a routine overwrites its input, every side's time
// includes a copy. Gonum's own is left out of the orders that follow a call of
// 50 ms, and gets one core like the others.
//
// The peak is that of a loop of fused multiply-adds at the level's vector
// width, which takes its turn in the same rounds. An encode or a search counts
// as the 2·D·M operations of its product, so skipping work can exceed 100%.
package main
