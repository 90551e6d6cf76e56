package dataset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return strings.Fields("npy npz csv tsv semicolon pipe space libsvm idx fvecs bvecs")
}

// unsupportedMagic maps the starts of files that are brought by mistake to advice.
var unsupportedMagic = map[string]string{
	"\xfd7zXZ\x00":     "xz is not supported; decompress it first",
	"\x28\xb5\x2f\xfd": "Zstandard is not supported; decompress it first",
	"PAR1\x15":         "Parquet is not supported; export it as npy or CSV",
	"ARROW1\x00":       "Arrow and Feather are not supported; export it as npy or CSV",
	"\x89HDF":          "HDF5 is not supported; export it as npy or CSV",
	"MATLAB 5.0 MAT":   "MAT-files are not supported; export it as npy or CSV",
	"\xd0\xcf\x11\xe0": "an Excel workbook (xls) is not supported; save the sheet as CSV",
}

// unsupportedText matches a line of a text that is no table, with a group for each piece of advice.
var (
	unsupportedText = regexp.MustCompile(`(?i)^\s*(?:(@relation\s)|(version https://git-lfs\.)|` +
		`(<!doctype |<html|<\?xml )|(\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[\s*(?:$|\[)))`)
	unsupportedAdvice = []string{
		"ARFF is not supported; convert it to CSV",
		"this is a Git LFS pointer, not the data; fetch that with git lfs pull",
		"this is HTML or XML, not a table; if it was downloaded, get the raw file",
		"JSON is not supported; export it as CSV",
	}
)

// detectFormat returns the format of in, or "" for text, whose own lines tell more
// about it than its extension does.
func detectFormat(in *input) (string, error) {
	switch {
	case in.startsWith(npyMagic):
		return "npy", nil
	case in.startsWith("PK\x03\x04"), in.startsWith("PK\x05\x06"):
		return "npz", nil
	case isIDX(in):
		return "idx", nil
	}
	for signature, advice := range unsupportedMagic {
		if in.startsWith(signature) {
			return "", fmt.Errorf("%s: %s", in.name, advice)
		}
	}
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(in.name), ".gz"), ".bz2")
	switch ext := filepath.Ext(name); ext {
	case ".npy", ".npz", ".fvecs", ".bvecs":
		return ext[1:], nil
	case ".svm", ".libsvm", ".svmlight":
		return "libsvm", nil
	}
	return "", nil
}

// openData reads as much of in as it takes to know its columns.
func openData(in *input, opt Options) (data *dataFile, err error) {
	format := opt.Format
	if format == "" {
		if format, err = detectFormat(in); err != nil {
			return nil, err
		}
	}
	if format == "npz" {
		return openNPZ(in, opt)
	}
	open, isArray := arrayFormats[format]
	if !isArray {
		return openLines(in, format, opt)
	}
	a, err := open(in)
	if err != nil {
		return nil, err
	}
	return a.asFeatures(opt)
}

// arrayFormats maps each format that holds one array to the function that opens it.
var arrayFormats = map[string]func(*input) (*arrayReader, error){
	"npy":   openNPY,
	"idx":   openIDX,
	"fvecs": func(in *input) (*arrayReader, error) { return openVecs(in, dtype{kind: 'f', size: 4}) },
	"bvecs": func(in *input) (*arrayReader, error) { return openVecs(in, dtype{kind: 'u', size: 1}) },
}

// openLines opens a table or LIBSVM, which is told by its first lines unless the format is known.
func openLines(in *input, format string, opt Options) (*dataFile, error) {
	enough := func(line) bool { return false }
	if opt.Live {
		isRow := newRowTest(opt)
		enough = func(l line) bool { return format == "libsvm" || isLIBSVM([]line{l}) || isRow(l) }
	}
	text := newLineReader(in.name, in.Reader, opt.encoding())
	if err := text.sample(enough); err != nil {
		return nil, err
	}
	isContent := func(l line) bool { return !l.blank() && !strings.HasPrefix(l.text, "%") } // ARFF's comments start so
	if i := slices.IndexFunc(text.ahead, isContent); i >= 0 && format == "" {
		if m := unsupportedText.FindStringSubmatch(text.ahead[i].text); m != nil {
			group := slices.IndexFunc(m[1:], func(text string) bool { return text != "" })
			return nil, fmt.Errorf("%s: %s", in.name, unsupportedAdvice[group])
		}
	}
	if format == "libsvm" || format == "" && isLIBSVM(text.ahead) {
		return openLIBSVM(in, text, opt)
	}
	return openDelimited(in, text, opt)
}

// newRowTest returns a test for a line that is plainly a row for a model, so that a pipe need not give
// more before it is answered. It must see the lines in order.
func newRowTest(opt Options) func(line) bool {
	s, isNamed, pastHeader := opt.Schema, matchesNames(opt), false
	used, numeric := s.Used(), numericCount(s)
	return func(l line) bool {
		sep := detectSeparator([]line{l}, isNamed)
		records, malformed := splitAll([]line{l}, sep)
		if len(records) == 0 {
			return pastHeader && malformed > 0 // a quoted cell goes on
		}
		cells := trimmed(records[0].cells)
		isAmbiguous := func(text string) bool {
			x, _ := cell.ParseNumeral(text)
			decides := func(n column.Notation) bool { return n.Thousands || n.Decimal == x.Decimal }
			return x.Ambiguous && !isUsualMark(x.Decimal, sep) && !slices.ContainsFunc(s.Notations, decides)
		}
		words, numbers := countKinds(cells)[wordCell], filter(cells, isNumber)
		// Pandas names columns 0, 1, 2 and so on, and a column of labels beside them 0 again.
		numbered := len(numbers) >= 2 && countsFrom(numbers[:2], 0) &&
			(len(numbers) == 2 || numbers[2] == "2" || numbers[2] == "0")
		switch {
		case opt.Format == "" && opt.Decimal == "" && slices.ContainsFunc(cells, isAmbiguous):
			return false
		case pastHeader, opt.noHeader():
			return true
		case isNamed(records[0]), opt.Header != nil, numbered:
			pastHeader = true
			return false
		}
		mayBeTitle := sep == space && words > 0 && s.Names != nil
		return len(cells) >= used && len(cells)-words >= numeric && !mayBeTitle
	}
}
