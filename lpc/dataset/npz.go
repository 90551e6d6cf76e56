package dataset

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Customary keys, as in X, y, x_train or test_labels.
var (
	featureKey = regexp.MustCompile(`(?i)^((train|test|val)_)?(x|data|features|images|embeddings)(_(train|test|val))?$`)
	labelKey   = regexp.MustCompile(`(?i)^((train|test|val)_)?(y|labels?|targets?)(_(train|test|val))?$`)
	splitKey   = regexp.MustCompile(`(?i)^(train|test|val)_|_(train|test|val)$`)
)

// An npzArchive is an npz file: a zip of npy files.
type npzArchive struct {
	in      *input
	size    uint64
	keys    []string
	members map[string]*zip.File
}

func openArchive(in *input) (*npzArchive, error) {
	file, err := in.randomAccess(0, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(file, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s: not an npz file, or one that is cut short: %w", in.name, err)
	} else if err != nil {
		return nil, inFile(in.name, err)
	}
	a := &npzArchive{in: in, size: uint64(file.Size()), members: map[string]*zip.File{}}
	for _, f := range z.File {
		if key, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			a.members[key] = f
		}
	}
	a.keys = slices.Sorted(maps.Keys(a.members))
	inWorkbook := func(f *zip.File) bool { return strings.HasPrefix(f.Name, "xl/") }
	switch {
	case slices.ContainsFunc(z.File, inWorkbook), strings.HasSuffix(strings.ToLower(in.name), ".xlsx"):
		return nil, fmt.Errorf("%s: an Excel workbook (xlsx) is not supported; save the sheet as CSV", in.name)
	case len(a.keys) == 0:
		return nil, fmt.Errorf("%s: a zip file with no arrays in it; unpack it, or export a spreadsheet as CSV",
			in.name)
	case a.members["format"] != nil && a.members["shape"] != nil && a.members["data"] != nil:
		return nil, fmt.Errorf("%s: holds a SciPy sparse matrix; save its toarray(), or write it as LIBSVM", in.name)
	}
	return a, nil
}

// open opens the array with the given key.
func (a *npzArchive) open(key string) (*arrayReader, error) {
	f, name := a.members[key], fmt.Sprintf("%s[%s]", a.in.name, key)
	size := f.UncompressedSize64
	if size > a.size*maxInflation || f.Method == zip.Store && size > a.size {
		return nil, inFile(name, errTruncated)
	}
	r, err := f.Open()
	if err != nil {
		return nil, inFile(name, err)
	}
	a.in.opener.closers = append(a.in.opener.closers, r)
	return openNPY(&input{
		Reader: bufio.NewReaderSize(r, bufferSize),
		name:   name, size: int64(size), maxSize: int64(size), raw: &byteCounter{}, opener: a.in.opener,
	})
}

// splitOf returns "train", "test" or "val" for a key that names a split of the data, and otherwise "".
func splitOf(key string) string { return strings.ToLower(strings.Trim(splitKey.FindString(key), "_")) }

// chooseSplit drops the keys of all splits but one, if there are several: that of the labels that
// are named, or else the training rows to make a model, and so for validation, and the test rows to apply one.
func (a *npzArchive) chooseSplit(opt Options) (chosen bool) {
	split := "train"
	if opt.training != nil {
		split = "val"
	} else if opt.forModel() {
		split = "test"
	}
	split = cmp.Or(splitOf(opt.LabelColumn), split)
	keys := filter(a.keys, func(key string) bool { return splitOf(key) == split || splitOf(key) == "" })
	if chosen = len(keys) < len(a.keys) && slices.ContainsFunc(keys, splitKey.MatchString); chosen {
		a.keys = keys
	}
	return chosen
}

// customary returns the only key, or else those that match a pattern.
func customary(keys []string, pattern *regexp.Regexp) []string {
	return filter(keys, func(key string) bool { return len(keys) == 1 || pattern.MatchString(key) })
}

// openNPZ opens the features of an npz file, and its labels if it has them.
// A name in opt.LabelColumn is the key of the labels.
func openNPZ(in *input, opt Options) (*dataFile, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	chosen := a.chooseSplit(opt)
	labelKeys, labelName := filter(a.keys, labelKey.MatchString), ""
	if opt.LabelColumn == "" && slices.Contains(a.keys, opt.Schema.Label) {
		opt.LabelColumn = opt.Schema.Label
	}
	switch key := opt.labelName(); {
	case key != "" && a.members[key] != nil:
		labelKeys, labelName, opt.LabelColumn = []string{key}, key, ""
	case key != "" && key == opt.Schema.Label:
		opt.LabelColumn = ""
	case key != "":
		return nil, fmt.Errorf("%s: no array is named %q; it has %s", in.name, key, quoteNames(a.keys))
	}

	keys := filter(a.keys, func(key string) bool { return !slices.Contains(labelKeys, key) })
	if keys = customary(keys, featureKey); len(keys) != 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the features; "+
			"save them as X and the labels as y, or name the labels with Options.LabelColumn",
			in.name, quoteNames(a.keys))
	}
	if chosen {
		opt.note("%s: took %s", in.name, strings.Join(append(keys, labelKeys...), " and "))
	}
	features, err := a.open(keys[0])
	if err != nil {
		return nil, err
	}
	data, err := features.asFeatures(opt)
	if err != nil || opt.LabelColumn != "" || len(labelKeys) == 0 {
		return data, err
	}

	if len(labelKeys) > 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the labels; name one with Options.LabelColumn",
			in.name, quoteNames(labelKeys))
	}
	labels, err := a.open(labelKeys[0])
	if err != nil {
		return nil, err
	}
	data.schema.Label = cmp.Or(labelName, data.schema.Label)
	data.labels, err = labels.asLabels(opt)
	return data, err
}

// openNPZLabels opens the labels of an npz file that is given as a label file.
func openNPZLabels(in *input, opt Options) (*arrayReader, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	a.chooseSplit(opt)
	keys := customary(a.keys, labelKey)
	if len(keys) != 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the labels; save them alone, or as y",
			in.name, quoteNames(a.keys))
	}
	return a.open(keys[0])
}
