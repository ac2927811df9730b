package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/train"
)

type predictCommand struct {
	Model string `arg:"" help:"A file that fit --save wrote: JSON or .safetensors."`
	Data  string `arg:"" help:"synthetic, housing, a file, or - for standard input."`

	Keep []string `placeholder:"A,B" help:"Columns to copy to the output, such as an id."`
	seedFlag
	formatFlags `group:"File format (guessed unless given)"`
}

func (*predictCommand) Help() string {
	return `Prints CSV with one row for each of the data's, as they come. Example:

	descent predict model.json new.csv --keep id > predictions.csv`
}

// Run gives the job only a moment after Ctrl-C to finish the rows that it is
// writing, since it may be waiting on a pipe that nobody serves.
func (p *predictCommand) Run(c *console) error {
	const moment = 200 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- p.predict(c) }()
	select {
	case err := <-done:
		return err
	case <-c.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(moment):
		return c.Err()
	}
}

func (p *predictCommand) predict(c *console) error {
	if namesAModel(p.Data) && !namesAModel(p.Model) {
		return usagef("the model comes first: descent predict %s %s", p.Data, p.Model)
	}
	if out, err := os.Stdout.Stat(); err == nil && out.Mode().IsRegular() && is(out, statOf(p.Data)) {
		return usagef("the predictions would go into the file that they are read from: send them to another")
	}
	predictor, err := loadModel(p.Model)
	if err != nil {
		return err
	}
	stream, err := predictor.Stream(c)
	if err != nil {
		return err
	}
	if predictor.Unconverged() {
		c.note("The run that trained this model stopped before it converged, so the predictions may be poor. To mend that, go on with fit --from until it does.")
	}

	out := newOutput(predictor, stream)
	var notes []string
	report, err := p.read(c, &notes, func(r io.Reader, format table.Format) (*datasets.Set, table.Report, error) {
		report, err := table.Scan(c, r, predictor.Schema(), p.scanOptions(format, stream), out.newWorker)
		return nil, report, err
	})
	switch {
	case out.err != nil: // no fault of the data's
		return out.err
	case err != nil && out.rows > 0:
		c.note(fmt.Sprintf("The output is incomplete: it ends after row %d.", out.rows))
		return err
	case err != nil:
		return err
	}
	c.note(append(notes, out.notes()...)...)
	if !report.TargetIgnored {
		c.note(scoreNotes(stream)...)
	}
	return nil
}

func (p *predictCommand) scanOptions(format table.Format, stream *train.Stream) table.ScanOptions {
	const patience = 20 * time.Millisecond // too short to notice, and long enough for a fast pipe to fill all cores
	options := table.ScanOptions{Format: format, Keep: p.Keep, MaxRows: stream.BatchRows()}
	if info, err := statOf(p.Data)(); err == nil && !info.Mode().IsRegular() {
		options.Patience = patience
	}
	if term.IsTerminal(int(os.Stdout.Fd())) { // the rows show the progress, and a bar would garble them
		options.Progress = nil
	}
	return options
}

func (p *predictCommand) read(c *console, notes *[]string, read reader) (report table.Report, err error) {
	if p.Data != "synthetic" && p.Data != "housing" {
		_, report, err = p.readFile(p.Data, "", notes, read)
		return report, err
	}
	set, err := (&dataCommand{Name: p.Data, seedFlag: p.seedFlag}).load(c)
	if err == nil {
		_, report, err = reread(set, read)
	}
	return report, err
}

func scoreNotes(stream *train.Stream) []string {
	score, err := stream.Score()
	switch {
	case err != nil:
		return []string{fmt.Sprintf("No score: %v.", err)}
	case score.Rows == 0:
		return nil
	}
	text := fmt.Sprintf("Score on %d rows: loss %s", score.Rows, short(score.Loss))
	if name, value := quality(score); !math.IsNaN(value) {
		text += fmt.Sprintf(", %s %s", name, short(value))
	}
	notes := []string{text + "."}
	if stream.TooManyForLoss() {
		notes = append(notes, "This loss needs all the rows at once, so it is given only for a smaller file.")
	}
	return notes
}
