package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/gradcheck/homework"
)

type runFlag struct {
	Code *string `name:"run" placeholder:"CODE" help:"Python that calls the file's functions, and assigns NAME, dNAME and loss; or @FILE (default: the file itself)."`
}

// code returns the run code, and refuses any flag that is not among those for Python files.
func (f runFlag) code(command *kong.Context, allowed ...string) (string, error) {
	for _, flag := range givenFlags(command) {
		if flag != "run" && !slices.Contains(allowed, flag) {
			return "", usagef("--%s does not go with a Python file: leave it out, and say what to check in --run", flag)
		}
	}
	text := or(f.Code, "")
	if path, ok := strings.CutPrefix(text, "@"); ok {
		file, err := homework.Read(path)
		if err != nil {
			return "", usagef("cannot read the run code: %w", err)
		}
		text = string(file.Content)
	}
	return text, nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// isCode reports whether an argument is Python, as against data. A folder may be named as built-in data is.
func isCode(name string) bool {
	return homework.IsFile(name) || isFolder(name) && name != "synthetic" && name != "housing"
}

// pythonFiles returns the given files, and those anywhere in the given folders but for the
// run code's and hidden ones.
func pythonFiles(inputs []string, run string) (names []string, err error) {
	runInfo, _ := os.Stat(strings.TrimPrefix(run, "@"))
	for _, input := range inputs {
		if !isFolder(input) {
			names = append(names, input)
			continue
		}
		_ = fs.WalkDir(os.DirFS(input), ".", func(path string, entry fs.DirEntry, err error) error {
			name := filepath.Join(input, path)
			info, _ := os.Stat(name)
			switch base := filepath.Base(path); {
			case path != "." && (base[0] == '.' || base == "__MACOSX"):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case err != nil, homework.IsFile(name) && !entry.IsDir() && !os.SameFile(info, runInfo):
				names = append(names, name) // what cannot be read fails alone
			}
			return nil
		})
	}
	if !slices.ContainsFunc(names, homework.IsFile) {
		return nil, usagef("there is no .py or .ipynb file to check: give one, or a folder of them; or else one data set, without --run")
	}
	return names, nil
}

// An outcome is a file's report, or why there is none.
type outcome struct {
	name   string
	report *homework.Report
	err    error
}

func checkFile(ctx context.Context, name string, s homework.Settings) outcome {
	file, err := homework.Read(name)
	if err != nil {
		return outcome{name, nil, err}
	}
	report, err := homework.Check(ctx, file, s)
	return outcome{name, report, err}
}

// checkAll checks files on all cores, and shows the outcomes in order.
func checkAll(c *console, names []string, s homework.Settings, show func(outcome)) {
	outcomes := make([]chan outcome, len(names))
	for i := range outcomes {
		outcomes[i] = make(chan outcome, 1)
	}
	go func() {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, name := range names {
			group.Go(func() error {
				outcomes[i] <- checkFile(c, name, s)
				return nil
			})
		}
	}()
	for _, next := range outcomes {
		o := <-next
		if c.Err() != nil {
			return
		}
		show(o)
		_ = c.out.Flush() // the last Flush reports any error
	}
}

func (g *gradcheckCommand) checkFiles(c *console, command *kong.Context) error {
	code, err := g.code(command, "json", "seed")
	names, fault := pythonFiles(g.Inputs, or(g.Code, ""))
	if err := cmp.Or(err, fault); err != nil {
		return err
	}
	alone := len(g.Inputs) == 1 && !isFolder(g.Inputs[0])
	passed, unchecked := 0, 0
	checkAll(c, names, homework.Settings{Run: code, Seed: g.Seed}, func(o outcome) {
		if o.err != nil {
			unchecked++
		} else if o.report.OK {
			passed++
		}
		switch {
		case g.JSON:
			encoder := json.NewEncoder(c.out)
			encoder.SetEscapeHTML(false)
			err = cmp.Or(err, encoder.Encode(o.json()))
		case !alone:
			c.printf("%s\n", printable(o.line()))
		case o.err != nil:
			if fault, ok := errors.AsType[*homework.Error](o.err); ok && fault.Template != nil {
				c.printf("%s\n", printableLines(advice(fault)))
			}
			err = o.err
		default:
			c.printf("%s", printableLines(o.report.String()))
		}
	})
	if !alone && !g.JSON && c.Err() == nil {
		c.printf("\n%d of %d passed, %d failed, and %d could not be checked.\n", passed, len(names), len(names)-passed-unchecked, unchecked)
	}
	if passed < len(names) {
		err = cmp.Or(err, c.Err(), errReported)
	}
	return err
}

// advice lists the functions of a file that has nothing to check, and gives a command to fill in.
func advice(e *homework.Error) string {
	return fmt.Sprintf("%s defines:\n    %s\nSay what to run, with small sizes that differ. Draw classes with np.random.randint:\n"+
		"    descent gradcheck %[1]s --run '\n      %[3]s'", e.File, strings.Join(e.Functions, "\n    "), strings.Join(e.Template, "\n      "))
}

// line returns the outcome in one line.
func (o outcome) line() string {
	switch {
	case o.err != nil:
		first, _, _ := strings.Cut(o.err.Error(), "\n")
		if !strings.HasPrefix(first, o.name) {
			first = o.name + ": " + first
		}
		return "ERROR " + first
	case o.report.OK:
		return "OK    " + o.name
	}
	return fmt.Sprintf("FAIL  %s: %s", o.name, strings.ReplaceAll(o.report.Diagnosis, "In "+o.name+", ", "In "))
}

func (o outcome) json() any {
	out := struct {
		File string `json:"file"`
		gradientJSON
		Line  *int    `json:"line"`
		Cell  *int    `json:"cell"`
		Error *string `json:"error"`
	}{File: o.name, gradientJSON: gradcheckJSON(&gradcheck.Report{Loss: math.NaN()})}
	var at homework.Position
	if fault, ok := errors.AsType[*homework.Error](o.err); ok {
		at = fault.Position
	}
	if o.err != nil {
		out.Error = new(o.err.Error())
	} else if out.gradientJSON = gradcheckJSON(&o.report.Report); o.report.Slips != nil {
		at = o.report.Slips[0].Position
	}
	if at.File == o.name && at.Line > 0 {
		out.Line = &at.Line
	}
	if at.Cell > 0 {
		out.Cell = &at.Cell
	}
	return out
}

func (e *explainCommand) graphOfFile(command *kong.Context) (*graph.Graph, error) {
	code, err := e.code(command, "hessian", "latex", "dot", "json")
	if err != nil {
		return nil, err
	}
	if !homework.IsFile(e.Data) {
		return nil, usagef("--run needs a .py or .ipynb file: give one")
	}
	file, err := homework.Read(e.Data)
	if err != nil {
		return nil, err
	}
	model, err := homework.Model(file, homework.Settings{Run: code})
	if err != nil {
		return nil, err
	}
	return graph.New(model, graph.Data{})
}
