// Package study answers two classic exercises on gradient descent, and writes
// the answers as illustrated reports: [Synthetic] on generated data whose true
// weights are known, and [Housing] on California house prices.
//
// The code here measures, using only the module's public packages. The prose is
// in the templates, which choose each sentence by the numbers. The same options
// give the same report on any number of cores.
package study

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Options adjust a study. The zero value is good.
type Options struct {
	// Seed chooses the synthetic data, or the housing data's validation rows.
	Seed uint64
	// Steps cuts short the runs that only serve for comparison. The default is
	// 1,000,000 for the synthetic study and 100,000 for the housing study.
	Steps int
	// Draws is the number of data sets over which the synthetic study measures
	// the effect of size. The default is 21.
	Draws int
	// Progress, if set, is told how many parts are done. Calls do not overlap.
	Progress func(done, total int)
}

const maxDraws = 10_000

func (o Options) check() error {
	switch {
	case o.Steps < 0:
		return fmt.Errorf("a run cannot take %d steps: give a positive number, or 0 for the default", o.Steps)
	case o.Draws < 0 || o.Draws > maxDraws:
		return fmt.Errorf("cannot draw %d data sets: give 1 to %d, or 0 for the default", o.Draws, maxDraws)
	}
	return nil
}

// A part measures something, and writes to results that no other part touches.
type part func(context.Context) error

// run does the parts in parallel, starting them in order.
func (o Options) run(ctx context.Context, parts ...part) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var reporting sync.Mutex
	done := 0
	for _, part := range parts {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			// An interrupted run is no error to train, but it is no result either.
			if err := cmp.Or(part(running), running.Err()); err != nil {
				return err
			}
			reporting.Lock()
			defer reporting.Unlock()
			if done++; o.Progress != nil {
				o.Progress(done, len(parts))
			}
			return nil
		})
	}
	return group.Wait()
}
