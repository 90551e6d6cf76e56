package dataset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return strings.Fields("npy npz csv tsv semicolon pipe space libsvm idx fvecs bvecs")
}

// foreign maps the starts of files that are brought by mistake to advice.
var foreign = map[string]string{
	"\xfd7zXZ\x00":     "xz is not supported; decompress it first",
	"\x28\xb5\x2f\xfd": "Zstandard is not supported; decompress it first",
	"PAR1\x15":         "Parquet is not supported; export it as npy or CSV",
	"ARROW1\x00":       "Arrow and Feather are not supported; export it as npy or CSV",
	"\x89HDF":          "HDF5 is not supported; export it as npy or CSV",
	"MATLAB 5.0 MAT":   "MAT-files are not supported; export it as npy or CSV",
	"\xd0\xcf\x11\xe0": "an Excel workbook (xls) is not supported; save the sheet as CSV",
}

// foreignText matches a line of a text that is no table, with a group for each piece of advice.
var (
	foreignText   = regexp.MustCompile(`(?i)^\s*(?:(@relation\s)|(version https://git-lfs\.)|(<!doctype |<html|<\?xml )|(\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[\s*(?:$|\[)))`)
	foreignAdvice = []string{
		"ARFF is not supported; convert it to CSV",
		"this is a Git LFS pointer, not the data; fetch that with git lfs pull",
		"this is HTML or XML, not a table; if it was downloaded, get the raw file",
		"JSON is not supported; export it as CSV",
	}
)

// detect returns the format of in, or "" for text, whose own lines tell more
// about it than its extension does.
func detect(in *input) (string, error) {
	switch {
	case in.startsWith(npyMagic):
		return "npy", nil
	case in.startsWith("PK\x03\x04"), in.startsWith("PK\x05\x06"):
		return "npz", nil
	}
	if in.startsWith("\x00\x00") {
		if head, _ := in.Peek(4); isIDX(head) {
			return "idx", nil
		}
	}
	for signature, advice := range foreign {
		if in.startsWith(signature) {
			return "", fmt.Errorf("%s: %s", in.name, advice)
		}
	}
	switch ext := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(in.name), ".gz"), ".bz2")); ext {
	case ".npy", ".npz", ".fvecs", ".bvecs":
		return ext[1:], nil
	case ".svm", ".libsvm", ".svmlight":
		return "libsvm", nil
	}
	return "", nil
}

// openData reads as much of in as it takes to know its columns.
func openData(in *input, opt Options) (data *content, err error) {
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
	default:
		return openLines(in, format, opt)
	}
	if err != nil {
		return nil, err
	}
	return a.content(opt)
}

// openLines opens a table or LIBSVM, which is told by its first lines unless the format is known.
func openLines(in *input, format string, opt Options) (*content, error) {
	enough := func(line) bool { return false }
	if opt.Live {
		isRow := isRowFor(opt)
		enough = func(l line) bool { return format == "libsvm" || isLIBSVM([]line{l}) || isRow(l) }
	}
	text := newLines(in.name, in.Reader, opt.encoding())
	if err := text.sample(enough); err != nil {
		return nil, err
	}
	// ARFF's comments start with %.
	if i := slices.IndexFunc(text.ahead, func(l line) bool { return !l.blank() && !strings.HasPrefix(l.text, "%") }); i >= 0 && format == "" {
		if m := foreignText.FindStringSubmatch(text.ahead[i].text); m != nil {
			return nil, fmt.Errorf("%s: %s", in.name, foreignAdvice[slices.IndexFunc(m[1:], func(group string) bool { return group != "" })])
		}
	}
	if format == "libsvm" || format == "" && isLIBSVM(text.ahead) {
		return openLIBSVM(in, text, opt)
	}
	return openText(in, text, opt)
}
