// Command lpc turns files of feature vectors into local codes, and predicts classes or numbers.
//
// Run "lpc demo" for a tour that needs no files, and "lpc --help" for the rest.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
)

const overview = `Write feature vectors as a few weights on nearby anchors, and predict a class or a number from them.

Examples:

	lpc demo
	lpc train titanic.csv --label-column Survived -o model.lpc
	lpc predict model.lpc test.csv --keep PassengerId
	lpc train train.csv --label-column first -o letters.lpc
	lpc eval letters.lpc test.csv --label-column first
	lpc encode letters.lpc test.csv --label-column first -o codes.npz
	lpc info letters.lpc`

type commands struct {
	Demo    demoCommand      `cmd:"" help:"Run the main job on built-in handwritten digits."`
	Fit     fitCommand       `cmd:"" help:"Find anchors for a data file and save a model."`
	Encode  encodeCommand    `cmd:"" help:"Write the codes of a data file."`
	Train   trainCommand     `cmd:"" help:"Learn to predict the labels of a data file, and save the model."`
	Predict predictCommand   `cmd:"" help:"Print a label or a number for each row of a data file."`
	Eval    evalCommand      `cmd:"" help:"Measure a model's error on a labelled data file."`
	Info    infoCommand      `cmd:"" help:"Describe a model."`
	Version kong.VersionFlag `help:"Print the version and the active kernel."`
}

// Exit statuses.
const (
	failed      = 1
	misused     = 2
	interrupted = 130
)

func main() {
	// The heap is mostly the rows, which hold no pointers. Collecting often is
	// cheap, and keeps it from doubling.
	debug.SetGCPercent(20)

	// Every signal that would end the program must first remove a partial file.
	// Those that the parent ignores, as nohup does, stay ignored.
	signal.Ignore(syscall.SIGPIPE)
	fatal := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)
	ctx, _ := signal.NotifyContext(context.Background(), append(fatal, syscall.SIGTERM)...)
	// A command that is blocked on a pipe cannot notice the signal.
	context.AfterFunc(ctx, func() {
		time.Sleep(time.Second)
		os.Exit(interrupted)
	})
	os.Exit(run(ctx, os.Args[1:], &console{in: os.Stdin, out: os.Stdout, log: os.Stderr}))
}

// A console is a command's standard streams. Results go to out, and all else to log.
type console struct {
	in       io.Reader
	out, log io.Writer
	inputs   []string // the files that the command line names, to read
	output   string   // and to write
}

// tell logs an error or a note of the library, with flags in place of its options.
func (c *console) tell(message string) {
	fmt.Fprintln(c.log, withFlags(message, append(c.inputs, c.output)))
}

// run carries out a command line and returns the exit status.
func run(ctx context.Context, args []string, c *console) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	answered := false // by --help or --version
	parser := kong.Must(&commands{}, append(parserOptions(),
		kong.Name("lpc"),
		kong.Description(overview),
		kong.Vars{"version": version(), "formats": strings.Join(dataset.Formats(), ", ")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.Writers(c.out, c.log),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)...)
	command, err := parser.Parse(expandShortOutput(args))
	if answered {
		return 0
	}
	if err != nil {
		fmt.Fprintf(c.log, "lpc: %v\nRun \"lpc --help\" for usage.\n", err)
		return misused
	}
	c.inputs, c.output = filesOf(command)
	if err = cmp.Or(checkPositive(command), checkStdin(c.inputs)); err == nil {
		err = command.Run(c)
	}
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(c.log, "lpc: interrupted")
		return interrupted
	case errors.Is(err, syscall.EPIPE): // whoever read the results has had enough
		return failed
	case err != nil:
		c.tell("lpc: " + err.Error())
		return failed
	}
	return 0
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("lpc %s, %s kernel", release, kernel.Active())
}
