package datafile

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return strings.Fields("npy npz csv tsv semicolon space libsvm idx fvecs bvecs")
}

// foreign maps the signatures of files that are brought by mistake to advice.
var foreign = map[string]string{
	"BZh91AY&SY":       "bzip2 is not supported; decompress it first",
	"\xfd7zXZ\x00":     "xz is not supported; decompress it first",
	"\x28\xb5\x2f\xfd": "Zstandard is not supported; decompress it first",
	"PAR1\x15":         "Parquet is not supported; export it as npy or CSV",
	"\x89HDF":          "HDF5 is not supported; export it as npy or CSV",
	"MATLAB 5.0 MAT":   "MAT-files are not supported; export it as npy or CSV",
}

// detect returns the format of in, or "" for text, whose own lines tell more
// about it than its extension does.
func detect(in *input) (string, error) {
	switch {
	case in.startsWith(npyMagic):
		return "npy", nil
	case in.startsWith("PK\x03\x04"), in.startsWith("PK\x05\x06"):
		return "npz", nil
	}
	if head, _ := in.Peek(4); isIDX(head) {
		return "idx", nil
	}
	for signature, advice := range foreign {
		if in.startsWith(signature) {
			return "", fmt.Errorf("%s: %s", in.name, advice)
		}
	}
	switch ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(in.name), ".gz")); ext {
	case ".npy", ".npz", ".fvecs", ".bvecs":
		return ext[1:], nil
	case ".svm", ".libsvm", ".svmlight":
		return "libsvm", nil
	}
	if head, _ := in.Peek(bufferSize); looksLikeLIBSVM(string(head)) {
		return "libsvm", nil
	}
	return "", nil
}

// openData reads as much of in as it takes to know its columns.
func openData(in *input, opt Options) (data *dataset, err error) {
	format := opt.Format
	if format == "" {
		if format, err = detect(in); err != nil {
			return nil, err
		}
	}
	var a *array
	switch format {
	case "npy":
		a, err = openNPY(in)
	case "idx":
		a, err = openIDX(in)
	case "fvecs":
		a, err = openVecs(in, dtype{kind: 'f', size: 4})
	case "bvecs":
		a, err = openVecs(in, dtype{kind: 'u', size: 1})
	case "npz":
		return openNPZ(in, opt)
	case "libsvm":
		return openLIBSVM(in, opt)
	default:
		return openTable(in, opt)
	}
	if err != nil {
		return nil, err
	}
	return a.dataset(opt)
}
