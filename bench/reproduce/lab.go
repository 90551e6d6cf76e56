package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/localcode/localcode/bench/internal/preprocess"
	"github.com/localcode/localcode/testkit"
)

// A source is a public data set, by its paths within the data folder.
type source struct {
	name        string
	train, test file // with no test file, there is no standard split
}

var (
	usps = source{
		name:  "USPS",
		train: file{path: "usps/zip.train.gz", labelColumn: "first"},
		test:  file{path: "usps/zip.test.gz", labelColumn: "first"},
	}
	mnist = source{
		name:  "MNIST",
		train: file{path: "mnist/train-images-idx3-ubyte.gz", labelFile: "mnist/train-labels-idx1-ubyte.gz"},
		test:  file{path: "mnist/t10k-images-idx3-ubyte.gz", labelFile: "mnist/t10k-labels-idx1-ubyte.gz"},
	}
	chars74K = source{
		name:  "Chars74K",
		train: file{path: "chars74k/images.npy", labelFile: "chars74k/labels.npy"},
	}
)

// A lab gives the sections their data, and lets them share their results.
type lab struct {
	plan
	folder  string // if empty, the embedded digits stand in for every source
	studies map[source]*study
}

// study returns the trials on a source's standard split, or else on random
// splits that train on nine tenths of each class.
func (l *lab) study(ctx context.Context, src source) (*study, error) {
	if s, ok := l.studies[src]; ok {
		return s, nil
	}
	s, err := l.newStudy(ctx, src)
	if err == nil {
		l.studies[src] = s
	}
	return s, err
}

func (l *lab) newStudy(ctx context.Context, src source) (*study, error) {
	if l.folder == "" {
		src = source{name: fmt.Sprintf("UCI digits (standing in for %s)", src.name)}
	}
	names := classNames{}
	train, err := l.load(ctx, src.train, names)
	if err != nil {
		return nil, err
	}
	if src.test == (file{}) {
		return randomSplits(src.name, train, 0.9, l.protocol)
	}
	test, err := l.load(ctx, src.test, names)
	if err != nil {
		return nil, err
	}
	return standardSplit(src.name, train, test, l.protocol), nil
}

// load reads a file and preprocesses it as the paper does.
func (l *lab) load(ctx context.Context, f file, names classNames) (examples, error) {
	read := testkit.Digits
	if l.folder != "" {
		if f.path = filepath.Join(l.folder, f.path); f.labelFile != "" {
			f.labelFile = filepath.Join(l.folder, f.labelFile)
		}
		read = f.read
	}
	rows, labels, err := read(ctx)
	if err != nil {
		return examples{}, err
	}
	ex := subsample(examples{Rows: rows, Labels: names.number(labels)}, l.maxRows, l.firstSeed)
	preprocess.Center(ex.Rows)
	preprocess.Normalize(ex.Rows)
	return ex, nil
}
