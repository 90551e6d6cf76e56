// Reproduce reruns the experiments of Pang et al., and writes their tables as
// Markdown and their figures as PNG.
//
//	go run ./bench/reproduce --data DATA --out docs/paper
//	go run ./bench/reproduce --quick --out /tmp/paper
//	go run ./bench/reproduce file faces.npy --labels names.npy --train 7 --out /tmp/faces
//
// On one machine, the same command writes the same bytes. docs/paper.md
// describes the method and discusses the results.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Paper paperCommand `cmd:"" default:"withargs" help:"Run the paper's experiments (the default)."`
	File  fileCommand  `cmd:"" help:"Compare the schemes on random splits of a labelled file."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "reproduce:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, log io.Writer) error {
	parser, err := kong.New(&commandLine{},
		kong.Name("reproduce"),
		kong.Description("Rerun the experiments of the paper on local Laplacian coding."),
		kong.Vars{"sections": strings.Join(sectionNames(), ","), "methods": strings.Join(methodKeys(), ",")},
		kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(log, (*io.Writer)(nil)))
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return command.Run()
}

// A section is a group of experiments that fills one page.
type section struct {
	name string
	run  func(context.Context, *lab, *page) error
}

var sections = []section{
	{"swiss-roll", swissRoll},
	{"sweeps", sweeps},
	{"negative-weights", negativeWeights},
	{"bounds", bounds},
	{"usps", compareOnUSPS},
	{"mnist", compareOnMNIST},
	{"chars74k", compareOnChars74K},
	{"overall", overall},
	{"anchor-learning", anchorLearning},
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

type paperCommand struct {
	Data  string   `type:"existingdir" placeholder:"FOLDER" help:"Folder that holds usps, mnist and chars74k."`
	Out   string   `required:"" placeholder:"FOLDER" help:"Where to write the tables and figures."`
	Quick bool     `help:"Run everything at a toy size. Without --data, the embedded digits stand in for the data sets."`
	Only  []string `enum:"${sections}" default:"${sections}" placeholder:"SECTION" help:"Sections to run, of ${sections}."`
	Seed  uint64   `default:"1" help:"Seed of the first trial."`
}

func (c *paperCommand) Run(ctx context.Context, log io.Writer) error {
	if len(c.Only) == 0 {
		return errors.New("--only must name a section")
	}
	l := &lab{plan: fullPlan, folder: c.Data, studies: map[source]*study{}}
	if c.Quick {
		l.plan = quickPlan
	} else if c.Data == "" {
		return errors.New("give the folder of data sets with --data, or try --quick")
	}
	l.firstSeed = c.Seed
	start := time.Now()
	for _, s := range sections {
		if !slices.Contains(c.Only, s.name) {
			continue
		}
		if err := writePage(c.Out, s.name, log, func(p *page) error { return s.run(ctx, l, p) }); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "%.0f s in all\n", time.Since(start).Seconds())
	return nil
}
