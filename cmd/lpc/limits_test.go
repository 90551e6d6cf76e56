//go:build linux && !race

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/testkit"
)

// capped runs the command in 4 GiB of address space, of which Go reserves
// about a third at the start, and with files of up to 200 MiB. RLIMIT_DATA would
// not do: it misses memory that is mapped over a reservation.
func capped(t *testing.T, in io.Reader, line string) (status int, output string) {
	const script = `ulimit -v 4194304 && ulimit -f 409600 && exec "$0" ` // KiB, and blocks of 512 bytes
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script+line, testkit.Must(os.Executable()))
	cmd.Env, cmd.Stdin = append(os.Environ(), "LPC_TEST_MAIN=1", "GOMAXPROCS=2"), in
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	t.Logf("lpc %s\n%.300s", line, out)
	return cmd.ProcessState.ExitCode(), string(out)
}

// endless repeats a byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

// bomb returns gzip members that inflate to the head and 4096 MiB of a pattern.
func bomb(head, pattern string) string {
	deflate := func(text string) string {
		var b strings.Builder
		z := gzip.NewWriter(&b)
		testkit.Must(io.WriteString(z, text))
		_ = z.Close() // a Builder takes everything
		return b.String()
	}
	return deflate(head) + strings.Repeat(deflate(strings.Repeat(pattern, 1<<20/len(pattern))), 4096)
}

func npyHeader(descr, shape string) string {
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '"+descr+"', 'fortran_order': False, 'shape': ("+shape+"), }")
}

func modelHeader(version uint32, length uint64) string {
	order := binary.LittleEndian
	h := order.AppendUint64(order.AppendUint32(order.AppendUint32([]byte("\x89LPC\r\n\x1a\n"), version), 32), length)
	return string(order.AppendUint32(h, crc32.ChecksumIEEE(h)))
}

// counting returns n lines of the form "i mod classes, i".
func counting(n, classes int) string {
	var b bytes.Buffer
	for i := range n {
		fmt.Fprintf(&b, "c%d,%d.5\n", i%classes, i)
	}
	return b.String()
}

// Otherwise the refusals would prove nothing.
func TestTheCapBites(t *testing.T) {
	enter(t, "x.npy", npyHeader("|u1", "1048576, 1024"))
	testkit.NoError(t, os.Truncate("x.npy", 128+1<<30))
	if status, out := capped(t, nil, "fit x.npy -o m.lpc"); status == 0 || !strings.Contains(out, "memory") && !strings.Contains(out, "too many") {
		t.Errorf("4 GiB of rows: status %d", status)
	}
}

func TestRefusalsUnderAMemoryCap(t *testing.T) {
	skipIfShort(t)
	enter(t,
		"index.svm", "1 1:1\n2 2000000000:1\n",
		"sparse.svm", strings.Repeat("1 1000000:1\n", 1000),
		"huge.npy", npyHeader("<f8", "10000000000, 128"),
		"huge.idx", "\x00\x00\x08\x03\x7f\xff\xff\xff\x00\x00\x00\x1c\x00\x00\x00\x1c",
		"wide.npy", npyHeader("<f4", "2, 2000000000"),
		"huge.lpc", modelHeader(1, 1<<42),
		"newer.lpc", modelHeader(4, 0),
		"line.gz", bomb("", "1"),
		"rows.bvecs.gz", bomb("", "\xfc\x03\x00\x00"+strings.Repeat("\x00", 1020)),
		"rows.svm.gz", bomb("", "1 1000000:1\n"),
		"array.gz", bomb(npyHeader("|u1", "4194304, 1024"), "\x00"),
		"many.csv", counting(100000, 2),
		"classes.csv", counting(2*(llsvm.MaxClasses+1), llsvm.MaxClasses+1),
		"most.csv", counting(2*llsvm.MaxClasses, llsvm.MaxClasses),
	)
	const labelled = " --label-column first"
	for _, c := range []struct {
		line, want string
		in         io.Reader
	}{
		{line: "fit index.svm", want: `index.svm:2: the index of "2000000000:1" is beyond the limit of 1048576 features`},
		{line: "fit sparse.svm", want: "537 rows of 1000000 features are too many to hold"},
		{line: "fit huge.npy", want: "promises 10000000000 rows of 1024 bytes, but the file is cut short"},
		{line: "fit -", in: strings.NewReader(npyHeader("<f8", "2000000000, 1024")), want: "cut short"},
		{line: "fit huge.idx", want: "promises 2147483647 rows of 784 bytes"},
		{line: "fit wide.npy", want: "more than the limit of 1048576 features"},
		{line: "fit line.gz", want: "line.gz:1: the line is longer than the limit of 64 MiB"},
		{line: "fit rows.bvecs.gz", want: "is 536870912 values"},
		{line: "fit rows.svm.gz", want: "too many to hold"},
		{line: "fit -", in: io.MultiReader(strings.NewReader(strings.Replace(npyHeader("<f8", "2, 2"), "False", "True ", 1)), endless(0)), want: "more bytes follow the last row"},
		{line: "fit array.gz", want: "4194304 rows of 1024 features are too many to hold"},
		{line: "fit -", in: endless('1'), want: "stdin:1: the line is longer than the limit of 64 MiB"},
		{line: "fit - --format libsvm", in: endless('1'), want: "stdin:1: the line is longer than the limit of 64 MiB"},

		// The first two do not even read their input.
		{line: "fit - --scheme lpc --anchors 100000", in: endless('\n'), want: "anchors is 100000, but must be at most 4096 for full LPC"},
		{line: "fit - --anchors 2000000000", in: endless('\n'), want: "anchors is 2000000000, but must be at most 4194304"},
		{line: "fit many.csv --scheme lpc --anchors-per-class 4000" + labelled, want: "anchors is 8000, but must be at most 4096 for full LPC"},
		{line: "fit many.csv --anchors 100000 --graph-neighbors 100000" + labelled, want: "must be at most 335 for 100000 anchors"},
		{line: "train classes.csv" + labelled, want: "classes is 65537, but must be from 1 to 65536"},
		{line: "train most.csv --anchors 100000" + labelled, want: "takes 50001 MiB, and the limit is"},

		{line: "info huge.lpc", want: "takes 4194304 MiB, and the limit is"},
		{line: "info newer.lpc", want: "from a newer release: it has format version 4"},
	} {
		if !strings.HasPrefix(c.line, "info") {
			c.line += " -o m.lpc"
		}
		if status, out := capped(t, c.in, c.line); status != failed || !strings.Contains(out, c.want) {
			t.Errorf("lpc %s: status %d, want %d and %q", c.line, status, failed, c.want)
		}
	}
}
