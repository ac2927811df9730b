package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic/memtest"
)

func TestSolves(t *testing.T) {
	c := config{oscillator: oscillator{omega: 20, zeta: 0.1}, out: t.TempDir(), steps: 3000, seed: 1}
	tolerance := 0.01
	if testing.Short() || memtest.Distorted() {
		c.omega, c.steps, tolerance = 6, 600, 0.05
	}
	var stdout strings.Builder
	if err := run(t.Context(), c, &stdout); err != nil {
		t.Fatal(err)
	}
	var largest float64
	_, err := fmt.Sscanf(stdout.String(), "The largest error is %g", &largest)
	if err != nil || !(largest < tolerance) {
		t.Errorf("it printed %q, want an error below %v", &stdout, tolerance)
	}
	for _, name := range []string{"solution.png", "loss.png"} {
		if _, err := os.Stat(filepath.Join(c.out, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := config{oscillator: oscillator{omega: 1}, out: t.TempDir(), steps: 1e9}
	if err := run(ctx, c, io.Discard); err != nil {
		t.Error(err)
	}
}

func TestRefusesOverdamping(t *testing.T) {
	c := config{oscillator: oscillator{omega: 1, zeta: 1}, out: t.TempDir(), steps: 1}
	if err := run(t.Context(), c, io.Discard); err == nil || !strings.Contains(err.Error(), "-zeta") {
		t.Errorf("got the error %v, want one that names -zeta", err)
	}
}
