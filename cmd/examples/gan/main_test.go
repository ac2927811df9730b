package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic/memtest"
)

func checkPictures(t *testing.T, folder string, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestCoversTheModes(t *testing.T) {
	c := config{out: t.TempDir(), modes: 5, steps: 3000, seed: 1}
	if testing.Short() || memtest.Distorted() {
		c.modes, c.steps = 2, 700
	}
	var stdout strings.Builder
	if err := run(t.Context(), c, &stdout); err != nil {
		t.Fatal(err)
	}
	var covered, modes int
	_, err := fmt.Sscanf(stdout.String(), "%d of %d modes are covered", &covered, &modes)
	if err != nil || covered != c.modes {
		t.Errorf("it printed %q, want all %d modes covered", &stdout, c.modes)
	}
	checkPictures(t, c.out, "points.png", "loss.png")
}

func TestCoverageSeesCollapse(t *testing.T) {
	modes := newRing(8)
	points := modes[:3].sample(rand.New(rand.NewPCG(1, 0)), 1000)
	if covered, near := modes.coverage(points); covered != 3 || near < 0.97 {
		t.Errorf("points from 3 modes cover %d, and a share of %v is near one", covered, near)
	}
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := config{out: t.TempDir(), modes: 8, steps: 1e9}
	if err := run(ctx, c, io.Discard); err != nil {
		t.Fatal(err)
	}
	checkPictures(t, c.out, "points.png")
}
