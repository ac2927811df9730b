package main

import (
	"fmt"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

// draw writes a picture, and notes any of its text that does not show.
func (c *console) draw(figure chart.Figure, file string) error {
	const mostShown = 10
	if err := figure.Save(file); err != nil {
		return err
	}
	if missing := figure.MissingGlyphs(file); len(missing) > 0 {
		c.note(fmt.Sprintf("The font of %s lacks characters such as %s, so they do not show: end the name in .svg to see them.",
			file, string(missing[:min(len(missing), mostShown)])))
	}
	return nil
}

// drawPaths writes the picture of --plot-path, if a file is named.
func (c *console) drawPaths(file string, runs ...*train.Run) error {
	if file == "" {
		return nil
	}
	landscape, err := train.NewLandscape(c, runs...)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", file, err)
	}
	return c.draw(chart.Paths(landscape), file)
}

// drawFit writes the picture of --plot-fit, if a file is named.
func (c *console) drawFit(file string, run *train.Run, training, test *datasets.Set) error {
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
	return c.draw(figure, file)
}
