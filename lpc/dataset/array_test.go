package dataset

import (
	"math"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/column"
)

var (
	six      = parsed{Rows: [][]float64{{1, 2, 3}, {4, 5, 6}}}
	sixBytes = "\x01\x02\x03\x04\x05\x06"
	sixNPY   = npy("|u1", "2, 3", sixBytes)
)

func sixWith(labels ...string) parsed { return parsed{Rows: six.Rows, Labels: labels} }

func TestNPY(t *testing.T) {
	const dict = `{"shape": (2L, 3L), "fortran_order": False, "descr": "|u1"}`
	row := func(v ...float64) parsed { return parsed{Rows: [][]float64{v}} }
	run(t, []fileCase{
		{name: "float32", file: npy("<f4", "2, 3", little[float32](1, 2, 3, 4, 5, 6)), want: six},
		{name: "big-endian", file: npy(">f8", "2, 3", big[float64](1, 2, 3, 4, 5, 6)), want: six},
		{name: "version 2", file: npyFile(2, dict, sixBytes), want: six},
		{name: "version 3", file: npyFile(3, dict, sixBytes), want: six},
		{name: "three axes", file: npy("|u1", "2, 1, 3", sixBytes), want: six},
		{name: "Fortran", file: fortran(">i2", "2, 3", big[int16](1, 4, 2, 5, 3, 6)), want: six},
		{name: "Fortran images", file: fortran("|u1", "2, 2, 3", "\x01\x07\x04\x0a\x02\x08\x05\x0b\x03\x09\x06\x0c"), want: parsed{Rows: [][]float64{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}}}},
		{name: "float16", file: npy("<f2", "1, 4", little[uint16](0x3c00, 0xc100, 1, 0x7bff)), want: row(1, -2.5, 0x1p-24, 65504)},
		{name: "int8", file: npy("|i1", "1, 2", little[int8](-128, 127)), want: row(-128, 127)},
		{name: "int64", file: npy("<i8", "1, 2", little[int64](-1, 1<<40)), want: row(-1, 1<<40)},
		{name: "uint32", file: npy("<u4", "1, 1", little[uint32](math.MaxUint32)), want: row(math.MaxUint32)},
		{name: "bool", file: npy("|b1", "1, 2", "\x00\x01"), want: row(0, 1)},
		{name: "label first", file: npy("<f4", "2, 4", little[float32](7, 1, 2, 3, 0.1, 4, 5, 6)), opt: first, want: sixWith("7", "0.1")},
		{name: "label in the middle", file: npy("|u1", "2, 4", "\x01\x07\x02\x03\x04\x08\x05\x06"), opt: Options{LabelColumn: "2"}, want: sixWith("7", "8")},
		{name: "flags", file: npy("|u1", "2, 3", "\x01\x07\x02\x04\x07\x05"), opt: Options{Ignore: []string{"1"}, Categorical: []string{"2"}},
			want: parsed{Rows: [][]float64{{0, 1, 2}, {0, 1, 5}}, Types: []column.Type{{Kind: column.LeftOut}, category("7"), {Kind: column.Number}}}},
		{name: "label last", file: npy("<i8", "2, 4", little[int64](1, 2, 3, -1, 4, 5, 6, 1<<53+1)), opt: last, want: sixWith("-1", "9007199254740993")},

		{name: "objects", file: npy("|O", "2, 3", sixBytes), err: "object arrays"},
		{name: "complex", file: npy("<c8", "1, 1", sixBytes), err: `"<c8" is not supported`},
		{name: "structured", file: npyFile(1, "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", "1234"), err: "structured arrays"},
		{name: "strings", file: npy("|S1", "2, 3", "abcdef"), err: "holds strings"},
		{name: "one axis", file: npy("|u1", "6,", sixBytes), err: "one axis"},
		{name: "no rows", file: npy("|u1", "0, 3", ""), err: "no rows"},
		{name: "NaN", file: npy("<f2", "2, 2", little[uint16](0, 0, 0, 0x7e00)), err: "row 1, column 1: NaN is not a finite"},
		{name: "Inf", file: npy("<f8", "1, 2", little(0, math.Inf(-1))), opt: first, err: "row 0, column 1: -Inf is not a finite"},
		{name: "trailing bytes", file: sixNPY + "x", err: "more bytes follow"},
		{name: "trailing bytes in Fortran order", file: fortran("|u1", "2, 3", sixBytes+"x"), err: "more bytes follow"},
		{name: "terabytes", file: npy("<f8", "2000000000, 1000", sixBytes), err: "cut short"},
		{name: "too wide", file: npy("<f8", "1, 4294967296, 4294967296", sixBytes), err: "more than the limit"},
		{name: "huge header", file: npyMagic + "\x02\x00\xff\xff\xff\xff", err: "header is damaged"},
		{name: "another dimension", file: sixNPY, opt: forModel(2), err: "row 0, column 2: the file has 3 feature columns"},
	})
}

func TestFortranOrderAcrossBlocks(t *testing.T) {
	const rows, width = 4200, 1000
	elements := make([]byte, rows*width)
	for i := range elements {
		elements[i] = byte(i % 251)
	}
	r := open(t, "f.npy", fortran("|u1", "4200, 1000", string(elements)), Options{})
	for i := range rows {
		row, err := r.next()
		if err != nil {
			t.Fatal(err)
		}
		for j, v := range row.values {
			if want := float64(elements[j*rows+i]); v != want {
				t.Fatalf("row %d, column %d is %v, want %v", i, j, v, want)
			}
		}
	}
}

func TestNPZ(t *testing.T) {
	y := npy("<i4", "2,", little[int32](7, -1))
	run(t, []fileCase{
		{name: "one array", file: npz("arr_0", sixNPY), want: six},
		{name: "X and y", file: npz("y", y, "X", sixNPY, "notes", "?"), want: sixWith("7", "-1")},
		{name: "Fortran", file: npz("x_train", fortran("|u1", "2, 3", "\x01\x04\x02\x05\x03\x06"), "y_train", y), want: sixWith("7", "-1")},
		{name: "labels left out", file: npz("X", sixNPY, "y", y), opt: Options{LabelColumn: "none"}, want: six},
		{name: "labels by key", file: npz("arr_0", sixNPY, "arr_1", y), opt: Options{LabelColumn: "arr_1"}, want: parsed{Rows: six.Rows, Labels: []string{"7", "-1"}, LabelName: "arr_1"}},

		{name: "training part", file: npz("x_train", sixNPY, "y_train", y, "x_test", "?", "y_test", "?"), want: sixWith("7", "-1"), note: "took x_train and y_train"},
		{name: "test part", file: npz("x_train", "?", "y_train", "?", "x_test", sixNPY, "y_test", y), opt: forModel(3), want: sixWith("7", "-1"), note: "took x_test and y_test"},

		{name: "two matrices", file: npz("data", sixNPY, "images", sixNPY), err: `which of "data", "images" holds the features`},
		{name: "two lists of labels", file: npz("X", sixNPY, "y", y, "labels", y), err: "holds the labels"},
		{name: "short labels", file: npz("X", sixNPY, "y", npy("|u1", "1,", "a")), err: "[y]: 1 labels for the 2 rows"},
		{name: "sparse", file: npz("data", y, "format", y, "shape", y), err: "sparse matrix"},
		{name: "no arrays", file: npz(), err: "no arrays"},
	})
}

func TestIDXAndVecs(t *testing.T) {
	fvecs, bvecs := Options{Format: "fvecs"}, Options{Format: "bvecs"}
	three := little[int32](3)
	run(t, []fileCase{
		{name: "IDX bytes", file: "\x00\x00\x08\x03" + big[int32](2, 3, 1) + sixBytes, want: six},
		{name: "IDX floats", file: "\x00\x00\x0d\x02" + big[int32](2, 3) + big[float32](1, 2, 3, 4, 5, 6), want: six},
		{name: "fvecs", file: three + little[float32](1, 2, 3) + three + little[float32](4, 5, 6), opt: fvecs, want: six},
		{name: "bvecs", file: three + sixBytes[:3] + three + sixBytes[3:], opt: bvecs, want: six},

		{name: "not IDX", file: "1,2\n", opt: Options{Format: "idx"}, err: "not an IDX file"},
		{name: "ragged", file: three + "abc" + little[int32](2) + "ab", opt: bvecs, err: "row 1: the row has 2 features"},
		{name: "cut", file: three + "abc" + three + "a", opt: bvecs, err: "row 1: the file is cut short"},
		{name: "negative width", file: little[int32](-1), opt: fvecs, err: "outside the range"},
	})
}

func TestLabelFiles(t *testing.T) {
	cases := []fileCase{
		{name: "IDX", labels: gzipped("\x00\x00\x08\x01" + big[int32](2) + "\x07\x00"), want: sixWith("7", "0")},
		{name: "floats", labels: npy("<f8", "2, 1", little(7, math.Copysign(0, -1))), want: sixWith("7", "0")},
		{name: "Unicode", labels: npy(">U2", "2,", big('猫', 0, 'a', 'b')), want: sixWith("猫", "ab")},
		{name: "bytes", labels: npy("|S2", "2,", "a\x00bc"), want: sixWith("a", "bc")},
		{name: "npz", labels: npz("X", sixNPY, "y", npy("|u1", "2,", "\x01\x02")), want: sixWith("1", "2")},
		{name: "text", labels: "\ufeffclass 1\r\n\"a,b\"\r\n\r\n", want: sixWith("class 1", "a,b")},
		{name: "header", labels: "label\ncat\ndog\n", want: sixWith("cat", "dog")},
		{name: "bars", labels: "a|b\nc|d\n", want: sixWith("a|b", "c|d")},
		{name: "pandas", labels: ",label\n0,a\n1,b\n", want: sixWith("a", "b")},
		{name: "R", labels: "\"\";\"x\"\n\"1\";7\n\"2\";8\n", want: sixWith("7", "8")},
		{name: "y as header", labels: "y\n1\n2\n", want: sixWith("1", "2")},
		{name: "y as label", labels: "y\nn\n", want: sixWith("y", "n")},

		{name: "unknown header", labels: "kind\ncat\ndog\n", err: "if its first line is a header"},
		{name: "too few", labels: "cat\n", err: "row 1: the row has no label"},
		{name: "too many", labels: npy("|u1", "3,", "abc"), err: "3 labels for the 2 rows"},
		{name: "two columns", labels: "0,cat\n1,dog\n", err: ":1: column 2: a label file has one label a line"},
		{name: "one-hot text", labels: "0 1\n1 0\n", err: "one label a line"},
		{name: "one-hot", labels: sixNPY, err: "one-hot"},
		{name: "NaN", labels: npy("<f8", "2,", little(1, math.NaN())), err: "row 1: the label is missing"},
		{name: "both flags", labels: "1\n2\n", opt: last, err: "not both"},
	}
	for i := range cases {
		cases[i].file = sixNPY
	}
	run(t, cases)
}

func TestCutAtAnyByte(t *testing.T) {
	for _, file := range []string{
		sixNPY,
		fortran("|u1", "2, 3", sixBytes),
		npz("X", sixNPY),
		gzipped(sixNPY),
		gzipped("1,2\n3,4\n"),
		"\x00\x00\x08\x02" + big[int32](2, 3) + sixBytes,
	} {
		for n := range len(file) {
			if got, err := readAll("-", Options{Stdin: strings.NewReader(file[:n])}); err == nil {
				t.Errorf("%q was read as %v", file[:n], got)
			}
		}
	}
}

func TestDamagedChecksum(t *testing.T) {
	file := []byte(gzipped(sixNPY))
	file[len(file)-5] ^= 1
	if _, err := readAll(write(t, "a.npy.gz", string(file)), Options{}); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("error %v, want one about the checksum", err)
	}
}
