// Command descent fits models and checks their gradients.
// It only turns flags into library calls and results into text: see
// docs/commands.md, or run descent --help.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

type commands struct {
	Fit       fitCommand       `cmd:"" help:"Train a model and report on it."`
	Sweep     sweepCommand     `cmd:"" help:"Try many learning rates side by side."`
	Gradcheck gradcheckCommand `cmd:"" help:"Compare autodiff with a hand-derived gradient."`
	Explain   explainCommand   `cmd:"" help:"Print a loss and its symbolic gradient."`
	Study     studyCommand     `cmd:"" help:"Write the report that answers an assignment."`
	Predict   predictCommand   `cmd:"" help:"Apply a saved model to a file."`
	Data      dataCommand      `cmd:"" help:"Print a built-in data set as CSV."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `An autodiff and gradient-descent workbench.

Examples:

	descent study synthetic
	descent fit my.csv --target price --save model.json
	descent gradcheck --hand '2/N * X.T @ (X @ w - y)'`

// The exit statuses, other than success.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a fault in the command line, not in the job.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported fails a job whose own output has said why.
var errReported = errors.New("the job failed")

func main() {
	c := &console{Context: message.WithWording(untilSignal(), inFlags), out: bufio.NewWriter(os.Stdout)}
	err := run(c, os.Args[1:])
	if failure := c.out.Flush(); err == nil {
		err = failure
	}
	os.Exit(c.exitStatus(err))
}

func run(c *console, args []string) error {
	parser := kong.Must(new(commands), kong.Name("descent"), kong.Description(description),
		kong.WithHyphenPrefixedParameters(true), // a formula may begin with a minus
		kong.KindMapper(reflect.Int, decimal), kong.KindMapper(reflect.Uint64, decimal), kong.KindMapper(reflect.String, verbatim),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: basic.LineWidth}),
		kong.Vars{"version": "descent " + version(), "models": strings.Join(train.Kinds(), ", "), "methods": strings.Join(train.Methods(), ", ")})
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parse(parser, args)
	if err != nil {
		return err
	}
	return command.Run(c)
}

// exitStatus reports err, if that is still needed, and says how to exit.
func (c *console) exitStatus(err error) int {
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "descent: interrupted")
	case err != nil && !errors.Is(err, errReported):
		c.complain(err)
	}
	switch {
	case c.Err() != nil:
		return exitInterrupted
	case errors.As(err, new(usageError)) || errors.As(err, new(*formula.Error)) || errors.Is(err, train.ErrNotLeastSquares):
		return exitUsage
	case err != nil:
		return exitFailed
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
