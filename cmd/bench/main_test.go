package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/descent/descent/train"
)

func TestTapeMachineComputesTheSameLosses(t *testing.T) {
	b := &bench{Context: t.Context()}
	p := linear(40, 3)
	r, err := b.step(p, p.settings())
	if err == nil {
		err = r.print(p.String())
	}
	if err != nil {
		t.Fatal(err)
	}
	if r.tape.Check *= 1.001; r.print(p.String()) == nil {
		t.Error("a side with a different loss was timed")
	}
}

func BenchmarkAnswer(b *testing.B) {
	for _, q := range questions() {
		b.Run(q.String(), func(b *testing.B) {
			set := q.data()
			for b.Loop() {
				run, err := train.Fit(b.Context(), q.model, set, nil, train.Settings{})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(run.Steps), "steps")
			}
		})
	}
}

func BenchmarkCurve(b *testing.B) {
	for _, rows := range []int{50, 1_000_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			c := peak(rows)
			for b.Loop() {
				if _, err := c.fit(&bench{Context: b.Context()}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkAuto(b *testing.B) {
	for _, p := range chosenFits() {
		b.Run(p.String(), func(b *testing.B) {
			set := p.sparseData().Head(p.rows)
			for b.Loop() {
				if _, err := train.Fit(b.Context(), p.model, set, nil, train.Settings{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkNISTCurves(b *testing.B) {
	in := &bench{Context: b.Context()}
	curves, err := in.nistCurves(filepath.Join(os.Getenv("DESCENT_TESTDATA"), "nist-nonlinear"))
	if err != nil {
		b.Skip("set DESCENT_TESTDATA to the folder that holds nist-nonlinear:", err)
	}
	for i, c := range curves {
		b.Run(strconv.Itoa(i), func(b *testing.B) {
			for b.Loop() {
				if _, err := c.fit(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
