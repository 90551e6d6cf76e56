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
	npzFeatures = regexp.MustCompile(`(?i)^((train|test|val)_)?(x|data|features|images|embeddings)(_(train|test|val))?$`)
	npzLabels   = regexp.MustCompile(`(?i)^((train|test|val)_)?(y|labels?|targets?)(_(train|test|val))?$`)
	npzPart     = regexp.MustCompile(`(?i)^(train|test|val)_|_(train|test|val)$`)
)

// archive is an npz file: a zip of npy files.
type archive struct {
	in      *input
	size    int64
	keys    []string
	members map[string]*zip.File
}

func openArchive(in *input) (*archive, error) {
	file, err := in.rest(0, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(file, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s: not an npz file, or one that is cut short: %w", in.name, err)
	} else if err != nil {
		return nil, inFile(in.name, err)
	}
	a := &archive{in: in, size: file.Size(), members: map[string]*zip.File{}}
	for _, f := range z.File {
		if key, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			a.members[key] = f
		}
	}
	a.keys = slices.Sorted(maps.Keys(a.members))
	switch {
	case slices.ContainsFunc(z.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "xl/") }), strings.HasSuffix(strings.ToLower(in.name), ".xlsx"):
		return nil, fmt.Errorf("%s: an Excel workbook (xlsx) is not supported; save the sheet as CSV", in.name)
	case len(a.keys) == 0:
		return nil, fmt.Errorf("%s: a zip file with no arrays in it; unpack it, or export a spreadsheet as CSV", in.name)
	case a.members["format"] != nil && a.members["shape"] != nil && a.members["data"] != nil:
		return nil, fmt.Errorf("%s: holds a SciPy sparse matrix; save its toarray(), or write it as LIBSVM", in.name)
	}
	return a, nil
}

// open opens the array with the given key.
func (a *archive) open(key string) (*array, error) {
	f, name := a.members[key], fmt.Sprintf("%s[%s]", a.in.name, key)
	if f.UncompressedSize64 > uint64(a.size)*maxInflation || f.Method == zip.Store && f.UncompressedSize64 > uint64(a.size) {
		return nil, inFile(name, errTruncated)
	}
	r, err := f.Open()
	if err != nil {
		return nil, inFile(name, err)
	}
	o, size := a.in.opener, int64(f.UncompressedSize64)
	o.closers = append(o.closers, r)
	return openNPY(&input{Reader: bufio.NewReaderSize(r, bufferSize), name: name, size: size, most: size, opener: o})
}

// partOf returns "train", "test" or "val" for a key that names a part of the data, and otherwise "".
func partOf(key string) string { return strings.ToLower(strings.Trim(npzPart.FindString(key), "_")) }

// choosePart drops the keys of all parts but one, if there are several: that of the labels that
// are named, or else the training rows to make a model and the test rows to apply one.
func (a *archive) choosePart(opt Options) (chosen bool) {
	part := "train"
	if opt.forModel() {
		part = "test"
	}
	part = cmp.Or(partOf(opt.LabelColumn), part)
	keys := filter(a.keys, func(key string) bool { return partOf(key) == part || partOf(key) == "" })
	if chosen = len(keys) < len(a.keys) && slices.ContainsFunc(keys, npzPart.MatchString); chosen {
		a.keys = keys
	}
	return chosen
}

// filter returns the elements of s for which keep is true.
func filter(s []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(s), func(e string) bool { return !keep(e) })
}

// openNPZ opens the features of an npz file, and its labels if it has them.
// A name in opt.LabelColumn is the key of the labels.
func openNPZ(in *input, opt Options) (*content, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	chosen := a.choosePart(opt)
	labelKeys, labelName := filter(a.keys, npzLabels.MatchString), ""
	if opt.LabelColumn == "" && slices.Contains(a.keys, opt.Schema.Label) {
		opt.LabelColumn = opt.Schema.Label
	}
	switch key := opt.labelName(); {
	case key != "" && a.members[key] != nil:
		labelKeys, labelName, opt.LabelColumn = []string{key}, key, ""
	case key != "" && key == opt.Schema.Label:
		opt.LabelColumn = ""
	case key != "":
		return nil, fmt.Errorf("%s: no array is named %q; it has %s", in.name, key, list(a.keys))
	}

	keys := filter(a.keys, func(key string) bool { return !slices.Contains(labelKeys, key) })
	if len(keys) > 1 {
		keys = filter(keys, npzFeatures.MatchString)
	}
	if len(keys) != 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the features; save them as X and the labels as y, or name the labels with --label-column", in.name, list(a.keys))
	}
	if chosen {
		opt.note("%s: took %s", in.name, strings.Join(append(keys, labelKeys...), " and "))
	}
	features, err := a.open(keys[0])
	if err != nil {
		return nil, err
	}
	data, err := features.content(opt)
	if err != nil || opt.LabelColumn != "" || len(labelKeys) == 0 {
		return data, err
	}

	if len(labelKeys) > 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the labels; name one with --label-column", in.name, list(labelKeys))
	}
	labels, err := a.open(labelKeys[0])
	if err != nil {
		return nil, err
	}
	data.schema.Label = cmp.Or(labelName, data.schema.Label)
	data.labels, err = labels.labelList(opt)
	return data, err
}

// openNPZLabels opens the labels of an npz file that is given as a label file.
func openNPZLabels(in *input, opt Options) (*array, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	a.choosePart(opt)
	keys := a.keys
	if len(keys) > 1 {
		keys = filter(keys, npzLabels.MatchString)
	}
	if len(keys) != 1 {
		return nil, fmt.Errorf("%s: cannot tell which of %s holds the labels; save them alone, or as y", in.name, list(a.keys))
	}
	return a.open(keys[0])
}
