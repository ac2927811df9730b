// Command bench prints the speed table in Markdown: descent, TapeMachine and,
// given a Python that has them, its peers, all in one run and on the same data.
// A side that computes a different loss stops the run.
//
//	go run ./cmd/bench -python /path/to/python
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/descent/descent/graph/kernel"
)

// A bench is one run of the program.
type bench struct {
	context.Context
	dir    string // for scratch files
	python string
	only   *regexp.Regexp
}

// A timing is one side's result for one case.
type timing struct {
	Seconds float64 `json:"seconds"`
	Check   float64 `json:"check"` // a loss or a sum, on which all sides must agree
}

// A row is one case. A side that does not apply is missing.
type row struct {
	ours  timing
	tape  *timing
	peers map[string]timing
	// agreement is the share by which the sides' checks may differ, if not the usual.
	agreement float64
}

// usualAgreement allows for the rounding of thousands of steps.
const usualAgreement = 1e-7

// A benchmark measures a row.
type benchmark struct {
	name    string
	measure func() (row, error)
}

func main() {
	log.SetFlags(0)
	python := flag.String("python", "", "a Python with the peers installed; without it they are left out")
	only := flag.String("only", "", "run the cases whose names match this `regexp`")
	role := flag.String("role", "", "for the program's own use")
	flag.Parse()
	if err := run(*python, *only, *role); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(python, only, role string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{Context: ctx, python: python}
	if role != "" {
		return b.assist(role)
	}
	if b.only, err = regexp.Compile(only); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "descent-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)

	fmt.Printf("%s, %s/%s, %d cores, %s kernels\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), kernel.Set())
	if err := b.printVersions(); err != nil {
		return err
	}
	fmt.Print("\n| case | descent | TapeMachine | best peer | ratio | next peer |\n|---|--:|--:|--:|--:|--:|\n")
	for _, c := range slices.Concat(b.answers(), b.defaults(), b.curves(), b.networks(), b.recipes(), b.steps(), b.jobs(), b.commands()) {
		if !b.only.MatchString(c.name) {
			continue
		}
		r, err := c.measure()
		if err == nil {
			err = r.print(c.name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return b.printConditions()
}

func (r row) print(name string) error {
	others := maps.Clone(r.peers)
	cells := []any{name, duration(r.ours.Seconds), "", "", "", ""}
	if r.tape != nil {
		others = map[string]timing{"TapeMachine": *r.tape}
		maps.Copy(others, r.peers)
		cells[2] = duration(r.tape.Seconds)
	}
	for side, t := range others {
		if !(math.Abs(t.Check-r.ours.Check) <= cmp.Or(r.agreement, usualAgreement)*math.Abs(r.ours.Check)) {
			return fmt.Errorf("%s computes %v, and descent %v", side, t.Check, r.ours.Check)
		}
	}
	ranked := slices.SortedFunc(maps.Keys(r.peers), func(a, b string) int { return cmp.Compare(r.peers[a].Seconds, r.peers[b].Seconds) })
	for i, peer := range ranked[:min(2, len(ranked))] {
		if cells[3+2*i] = peer + " " + duration(r.peers[peer].Seconds); i == 0 {
			cells[4] = fmt.Sprintf("%.1f×", r.peers[peer].Seconds/r.ours.Seconds)
		}
	}
	_, err := fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", cells...)
	return err
}

func duration(seconds float64) string {
	switch {
	case seconds < 0.9995e-3:
		return fmt.Sprintf("%.3g µs", seconds*1e6)
	case seconds < 0.9995:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// median measures once to warm up and then five times, as the peers' script does.
func median(measure func() (timing, error)) (timing, error) {
	timings := make([]timing, 6)
	for i := range timings {
		var err error
		if timings[i], err = measure(); err != nil {
			return timing{}, err
		}
	}
	timings = timings[1:]
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return timings[len(timings)/2], nil
}

// timed returns the median time of a job, which returns its check.
func timed(job func() (float64, error)) (timing, error) {
	return median(func() (timing, error) {
		start := time.Now()
		check, err := job()
		return timing{time.Since(start).Seconds(), check}, err
	})
}
