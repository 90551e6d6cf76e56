package codefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/localcode/localcode/kernel"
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
	owners    map[int32]string // the label behind each class
	regress   bool             // the labels are targets, not classes
}

func newLIBSVM[T kernel.Float](dst io.Writer) *libsvm[T] {
	return &libsvm[T]{
		out:       bufio.NewWriterSize(dst, bufferSize),
		spellings: map[string]spelling{},
		owners:    map[int32]string{},
	}
}

// spell returns the spelling of label. LIBSVM's classes are 32-bit integers, so any
// other label becomes one and follows the row as a comment. The number depends
// on the label alone: counting them as they appear would number a training
// file and its test file differently.
func (s *libsvm[T]) spell(label string) (spelling, error) {
	sp, ok := s.spellings[label]
	if ok {
		return sp, nil
	}
	if sp.number = cmp.Or(label, "0"); s.regress {
		return sp, nil
	}
	class, _ := strconv.ParseFloat(sp.number, 64)
	if !numeral.MatchString(sp.number) || class != math.Trunc(class) || math.Abs(class) > math.MaxInt32 {
		// Ten digits stand apart from real labels, and still fit.
		class = float64(1e9 + crc32.ChecksumIEEE([]byte(label))%1e9)
		sp = spelling{strconv.Itoa(int(class)), " # " + commentEscaper.Replace(label)}
	}
	if owner, taken := s.owners[int32(class)]; taken && (owner == "" || label == "") {
		return sp, errors.New("a row without a label would be written as the class 0, which other rows have; " +
			"fill in the labels, or give --label-column none")
	} else if taken {
		return sp, fmt.Errorf("the labels %q and %q would both be written as the class %.0f; rename one",
			owner, label, class)
	}
	if len(s.owners) < maxLabels {
		s.spellings[label], s.owners[int32(class)] = sp, label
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
		if math.Abs(float64(e.weight)) < 0x1p-1022 { // LIBLINEAR rejects a subnormal number
			continue
		}
		b = strconv.AppendInt(append(b, ' '), int64(e.anchor)+1, 10)
		b = strconv.AppendFloat(append(b, ':'), float64(e.weight), 'g', -1, kernel.Bits[T]())
	}
	s.line = append(append(b, sp.comment...), '\n')
	_, err = s.out.Write(s.line)
	return err
}

func (s *libsvm[T]) finish(int64) error { return s.out.Flush() }
