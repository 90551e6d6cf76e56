package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"time"
)

type options struct {
	level, coreType string
	rows            *regexp.Regexp
	budget          time.Duration
	grid, list      bool
	plot            string
	worst           int
	sweep           sweepOptions
}

func main() {
	opt := options{rows: regexp.MustCompile("")}
	flag.StringVar(&opt.level, "level", "", "run only this instruction-set `level`: avx512 or avx2")
	flag.StringVar(&opt.coreType, "coretype", "", "OpenBLAS's core `type`, in place of the level's")
	flag.Func("run", "run only the rows whose names match this `regexp`, in either case", func(s string) (err error) {
		opt.rows, err = regexp.Compile("(?i)" + s)
		return err
	})
	flag.DurationVar(&opt.budget, "time", time.Second, "time for the rounds of each row")
	flag.BoolVar(&opt.grid, "grid", false, "print the whole grid of the automatic choice of index")
	flag.StringVar(&opt.plot, "plot", "", "draw the sweep in this SVG `file`")
	flag.IntVar(&opt.sweep.largest, "largest", 2048, "the sweep's largest `order`")
	flag.IntVar(&opt.sweep.thin, "thin", 0, "the short `side` of the sweep's tall and wide shapes (default √n)")
	flag.IntVar(&opt.worst, "worst", 15, "print this `number` of the sweep's worst points against each peer")
	flag.BoolVar(&opt.list, "list", false, "print the names of the rows and stop")
	flag.Parse()
	if err := run(os.Stdout, opt); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, opt options) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; select rows with -run", flag.Arg(0))
	}
	tables := selectRows(allTables(), opt.rows)
	if len(tables) == 0 {
		return errors.New("no row matches -run; -list prints their names")
	}
	if opt.list {
		listRows(w, tables)
		return nil
	}
	name := os.Getenv(levelVariable)
	if name == "" {
		return runLevels(w, opt)
	}
	levels, err := findLevels(name)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	l := newLab(levels[0], opt.budget, os.Getenv("LPC_DATA"))
	defer l.close()
	l.sweep = opt.sweep
	l.describe(w)
	err = printTables(w, l, tables)
	if opt.grid {
		printGrid(w, l.grid)
	}
	printWorst(w, l.points, opt.worst)
	if opt.plot != "" {
		err = errors.Join(err, writePlot(opt.plot, l.points))
	}
	return err
}
