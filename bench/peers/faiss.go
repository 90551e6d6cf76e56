package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/localcode/localcode/blas"
)

//go:embed faiss_server.py
var faissServer string

var errNoFaiss = errors.New("found no Faiss: install Debian's python3-faiss or conda-forge's faiss-cpu, and put its Python on PATH or in LPC_FAISS")

var errNoPackage = errors.New("found no")

// A faiss is a Python process with Faiss, and perhaps SciPy and scikit-learn.
// It does the work it is sent, and times it.
// It sleeps between requests, so it takes its turns like any other side.
type faiss struct {
	version, build string
	others         map[string]string // the version of each other package that it has

	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   bytes.Buffer
}

type request struct {
	Op, Name             string
	Rows, Cols           int
	K, Iterations, Times int
	Block                int // queries in one product, or 0 to work without BLAS
	LeafSize             int // of a k-d tree
	InnerProduct         bool

	// If Count is not 0, a search takes so many queries, each in a call of its own. It begins
	// at First, and wraps round.
	First, Count int
}

type reply struct {
	Version, Build string
	Others         map[string]string
	Took           time.Duration
	Bytes          int
}

// findFaiss starts each Python in LPC_FAISS, or else each on PATH that has a
// different build of Faiss.
func findFaiss() (found []*faiss, err error) {
	for _, python := range filepath.SplitList(os.Getenv("LPC_FAISS")) {
		f, err := startFaiss(python)
		if err != nil {
			return found, fmt.Errorf("%w: %s: %w", errNoFaiss, python, err)
		}
		found = append(found, f)
	}
	if len(found) > 0 {
		return found, nil
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(folder) {
			continue
		}
		f, err := startFaiss(filepath.Join(folder, "python3"))
		switch {
		case err != nil: // most folders have no Python, and most Pythons no Faiss
		case slices.ContainsFunc(found, func(g *faiss) bool { return g.version == f.version && g.build == f.build }):
			f.close()
		default:
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		return nil, errNoFaiss
	}
	return found, nil
}

func startFaiss(python string) (f *faiss, err error) {
	f = &faiss{process: exec.Command(python, "-c", faissServer)}
	f.process.Stderr = &f.stderr
	if f.requests, err = f.process.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := f.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	f.replies = bufio.NewReader(replies)
	if err := f.process.Start(); err != nil {
		return nil, err
	}
	about, err := f.ask(request{Op: "describe"}, nil)
	f.version, f.build, f.others = about.Version, about.Build, about.Others
	return f, err
}

func (f *faiss) close() {
	f.requests.Close()
	_ = f.process.Wait() // ask reports a failure, with Python's words
}

// ask sends a request and its data, and waits for the reply.
func (f *faiss) ask(req request, data []float32) (rep reply, err error) {
	err = json.NewEncoder(f.requests).Encode(req)
	if err == nil && len(data) > 0 {
		err = binary.Write(f.requests, binary.NativeEndian, data)
	}
	var text []byte
	if err == nil {
		text, err = f.replies.ReadBytes('\n')
	}
	if err == nil {
		err = json.Unmarshal(text, &rep)
	}
	if err != nil {
		f.close()
		// A traceback ends with the exception.
		if said := strings.TrimSpace(f.stderr.String()); said != "" {
			err = errors.New(said[strings.LastIndexByte(said, '\n')+1:])
		}
	}
	return rep, err
}

// load replaces one of the process's matrices.
func (f *faiss) load(name string, m blas.Matrix[float32]) error {
	_, err := f.ask(request{Op: "load", Name: name, Rows: m.Rows, Cols: m.Cols}, m.Clone().Data)
	return err
}

// loadAll gives every process the points and the rows. Either may be empty.
func (l *lab) loadAll(points, rows blas.Matrix[float32]) error {
	for _, f := range l.faiss {
		if err := errors.Join(f.load("points", points), f.load("rows", rows)); err != nil {
			return err
		}
	}
	return l.noFaiss
}

// sideOf is [faiss.side] for another package, in the first process that has it.
func (l *lab) sideOf(pkg, how string, req request, units int, result string) (side, error) {
	for _, f := range l.faiss {
		if version, ok := f.others[pkg]; ok {
			s := f.side(req, units, result)
			s.name = fmt.Sprintf("%s %s, %s", pkg, version, how)
			return s, nil
		}
	}
	return side{}, fmt.Errorf("%w %s: install it beside Faiss", errNoPackage, pkg)
}

// fetch returns one of the results of the latest request.
func fetch[E float32 | int64](f *faiss, name string) ([]E, error) {
	rep, err := f.ask(request{Op: "fetch", Name: name}, nil)
	if err != nil {
		return nil, err
	}
	values := make([]E, rep.Bytes/binary.Size(E(0)))
	return values, binary.Read(f.replies, binary.NativeEndian, values)
}

// side returns the side that repeats a request, and answers with the named result.
func (f *faiss) side(req request, units int, result string) side {
	name := fmt.Sprintf("Faiss %s, %d rows a block", f.version, req.Block)
	if req.Block == 0 {
		name = fmt.Sprintf("Faiss %s without BLAS", f.version)
	}
	return side{
		name: name, units: units,
		run: func(times int) (time.Duration, error) {
			req.Times = times
			rep, err := f.ask(req, nil)
			req.First += times * req.Count
			return rep.Took, err
		},
		answer: func() ([]float64, error) {
			values, err := fetch[float32](f, result)
			return widen(values), err
		},
	}
}
