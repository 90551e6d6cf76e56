package codefile

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/localcode/localcode/internal/kernel"
)

// maxLabels bounds the distinct labels that are remembered.
const maxLabels = 1 << 16

var (
	numeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)
	// LIBSVM's own tools pass over a comment only if it has no colon.
	commentEscaper = strings.NewReplacer("%", "%25", ":", "%3A", "\n", "%0A", "\r", "%0D")
)

// spelling is what a label puts before and after a row's entries.
type spelling struct{ number, comment string }

// libsvm writes lines of the form "label index:weight …".
type libsvm[T kernel.Float] struct {
	out       *bufio.Writer
	line      []byte
	spellings map[string]spelling
	owners    map[string]string // the label behind each number
}

func newLIBSVM[T kernel.Float](dst io.Writer) *libsvm[T] {
	return &libsvm[T]{
		out:       bufio.NewWriterSize(dst, bufferSize),
		spellings: map[string]spelling{"": {number: "0"}},
		owners:    map[string]string{},
	}
}

// spell returns the spelling of label. The format has only numeric labels, so
// a word becomes a number and follows the row as a comment. The number depends
// on the word alone: counting words as they appear would number a training
// file and its test file differently.
func (s *libsvm[T]) spell(label string) (spelling, error) {
	sp, ok := s.spellings[label]
	if ok {
		return sp, nil
	}
	sp.number = label
	if !numeral.MatchString(label) {
		// Ten digits stand apart from real labels, and still fit a C int.
		number := 1e9 + crc32.ChecksumIEEE([]byte(label))%1e9
		sp = spelling{fmt.Sprint(number), " # " + commentEscaper.Replace(label)}
	}
	if owner, taken := s.owners[sp.number]; taken {
		return sp, fmt.Errorf("the labels %q and %q would both be written as %s; rename one", owner, label, sp.number)
	}
	if len(s.owners) < maxLabels {
		s.spellings[label], s.owners[sp.number] = sp, label
	} else if sp.comment != "" {
		return sp, fmt.Errorf("more than %d distinct labels, with words among them; write .npz instead", maxLabels)
	}
	return sp, nil
}

func (s *libsvm[T]) write(row []entry[T], label string) error {
	sp, err := s.spell(label)
	if err != nil {
		return err
	}
	b := s.line[:0]
	b = append(b, sp.number...)
	for _, e := range row {
		b = strconv.AppendInt(append(b, ' '), int64(e.anchor)+1, 10)
		b = strconv.AppendFloat(append(b, ':'), float64(e.weight), 'g', -1, kernel.Bits[T]())
	}
	b = append(b, sp.comment...)
	b = append(b, '\n')
	s.line = b
	_, err = s.out.Write(b)
	return err
}

func (s *libsvm[T]) finish(int64) error { return s.out.Flush() }
