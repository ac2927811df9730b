package main

import (
	"cmp"
	"math"
	"strconv"

	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

type sweepCommand struct {
	Data string `arg:"" optional:"" help:"synthetic, housing, a file, or - for standard input; none for a plain function."`

	dataFlags    `group:"Data"`
	modelFlags   `group:"Model"`
	Rates        []float64 `group:"Training" placeholder:"A,B" help:"Step sizes to try (default: spread across the stable limit)."`
	descentFlags `group:"Training"`

	Plot     string `group:"Output" placeholder:"FILE" help:"Draw the curves, and steps against rate: .png, .svg or .pdf."`
	PlotPath string `group:"Output" placeholder:"FILE" help:"Draw each rate's path over the contours of the loss."`
	JSON     bool   `group:"Output" help:"Print the result as JSON."`
}

func (*sweepCommand) Help() string {
	return `Examples:

	descent sweep housing --plot sweep.png
	descent sweep synthetic --rates 0.001,0.003,0.004 --steps 5000`
}

func (s *sweepCommand) Run(c *console) error {
	start, err := s.start()
	for _, rate := range s.Rates {
		err = cmp.Or(err, checkNumber("one of --rates", rate, false))
	}
	bar := newProgress("sweeping")
	settings, settingsErr := s.settings(c, bar)
	if err := cmp.Or(err, settingsErr, checkOutputs(append(s.files(s.Start...), s.Data, s.Test), []string{s.Plot, s.PlotPath})); err != nil {
		return err
	}
	j, err := newJob(c, s.Data, &s.modelFlags, &s.dataFlags)
	if err != nil {
		return err
	}
	j.model.Start = start
	settings.NoHistory, settings.KeepPath = s.Plot == "", s.PlotPath != ""
	settings = s.prepare(s.Data, settings)
	sweep, err := train.Sweep(c, j.model, j.train, j.test, s.Rates, settings)
	if bar.clear(); err != nil {
		j.noteFailure(c, s.Data, settings, err)
		return err
	}

	sweep.Notes = append(j.notes, sweep.Notes...)
	if s.Plot != "" {
		err = chart.Sweep(sweep).Save(s.Plot)
	}
	err = cmp.Or(err, c.drawPaths(s.PlotPath, sweep.Runs...))
	if s.JSON {
		err = cmp.Or(err, c.json(sweepJSON(sweep)))
	} else {
		c.compare(sweep)
	}
	c.note(sweep.Notes...)
	return err
}

func (c *console) compare(sweep *train.Comparison) {
	rows := [][]string{{"rate", "outcome", "steps", "train loss", ""}}
	for _, run := range sweep.Runs {
		row := []string{short(run.Rate), string(run.Status), strconv.Itoa(run.Steps), short(run.Train.Loss), ""}
		if run.Test != nil {
			rows[0][4], row[4] = "test loss", short(run.Test.Loss)
		}
		rows = append(rows, row)
	}
	c.table(rows)
	if c.printf("\n"); !math.IsNaN(sweep.MaxRate) {
		c.printf("stable limit: %s (for plain descent)\n", short(sweep.MaxRate))
	}
	switch best := sweep.Best; {
	case best == nil:
		c.printf("best rate:    none, since all diverged; try smaller --rates\n")
	case best.Status == train.Converged:
		c.printf("best rate:    %s, converging in the fewest steps\n", short(best.Rate))
	default:
		c.printf("best rate:    %s, with the lowest training loss; none converged\n", short(best.Rate))
	}
}
