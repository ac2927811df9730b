package main

import (
	"cmp"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

type descentFlags struct {
	Start      []string `sep:"none" placeholder:"VALUES" help:"Where to begin, such as 'x = [-1.2, 1]; s = 3', or random (default: zero, or a search for a curve)."`
	Solver     *string  `enum:"vanilla,momentum,adam" placeholder:"vanilla" help:"Or momentum, adam (default: adam for a network)."`
	Steps      *count   `placeholder:"N" help:"Most steps to take (default: a fixed amount of arithmetic)."`
	Tol        *float64 `placeholder:"T" help:"Stop within this share of the least loss; 0 takes all the steps (default: 1e-12, or 1e-6 in a sweep)."`
	NoCompress bool     `help:"Step on all the rows, even for least squares."`
}

// settings returns those that the flags give, with progress shown on bar.
func (f *descentFlags) settings(c *console, bar *progress) (s train.Settings, err error) {
	if f.Steps != nil {
		s.Steps = cmp.Or(int(*f.Steps), train.None)
	}
	if f.Tol != nil {
		s.Tol = cmp.Or(*f.Tol, train.None)
	}
	s.Solver = map[string]func(float64) G.Solver{"vanilla": train.Vanilla, "momentum": train.Momentum, "adam": train.Adam}[or(f.Solver, "")]
	s.NoCompress, s.RandomStart = f.NoCompress, f.startsAtRandom()
	s.Progress = func(p train.Progress) {
		if p.Done == 0 && p.Warning != "" {
			c.note(p.Warning + " Ctrl-C ends it with the result so far.")
		}
		bar.set(int64(p.Done), int64(p.Total))
	}
	return s, cmp.Or(checkNumber("--steps", float64(or(f.Steps, 0)), true), checkNumber("--tol", or(f.Tol, 0), true))
}

func (f *descentFlags) startsAtRandom() bool { return slices.Equal(f.Start, []string{"random"}) }

// start returns the values that --start gives, if any.
func (f *descentFlags) start() (values map[string][]float64, err error) {
	if len(f.Start) == 0 || f.startsAtRandom() {
		return nil, nil
	}
	texts := make([]string, len(f.Start))
	for i, text := range f.Start {
		if texts[i], err = readFormula(text); err != nil {
			return nil, err
		}
	}
	return formula.Values(strings.Join(texts, "\n"))
}
