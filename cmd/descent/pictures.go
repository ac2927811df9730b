package main

import (
	"fmt"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

// drawPaths writes the picture of --plot-path, if a file is named.
func (c *console) drawPaths(file string, runs ...*train.Run) error {
	if file == "" {
		return nil
	}
	landscape, err := train.NewLandscape(c, runs...)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", file, err)
	}
	return chart.Paths(landscape).Save(file)
}

// drawFit writes the picture of --plot-fit, if a file is named.
func drawFit(file string, run *train.Run, training, test *datasets.Set) error {
	if file == "" {
		return nil
	}
	if run.Status == train.Diverged {
		run.Notes = append(run.Notes, fmt.Sprintf("The fit was not drawn in %s, because the run diverged. --plot-path shows how.", file))
		return nil
	}
	figure, err := chart.Fit(run, training, test)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", file, err)
	}
	return figure.Save(file)
}
