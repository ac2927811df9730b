package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/train"
)

type predictCommand struct {
	Model string `arg:"" help:"A file that fit --save wrote."`
	Data  string `arg:"" help:"synthetic, housing, a file, or - for standard input."`

	seedFlag
	formatFlags `group:"File format (guessed unless given)"`
}

func (*predictCommand) Help() string {
	return `Prints CSV with one row for each of the data's. Example:

	descent predict model.json new.csv > predictions.csv`
}

func (p *predictCommand) Run(c *console) error {
	if filepath.Ext(p.Data) == ".json" && filepath.Ext(p.Model) != ".json" {
		return usagef("the model comes first: descent predict %s %s", p.Data, p.Model)
	}
	predictor, err := train.Load(p.Model)
	if err != nil {
		return err
	}
	read := func(r io.Reader, format table.Format) (*datasets.Set, table.Report, error) {
		return table.ReadInputs(c, r, predictor.Schema(), format)
	}
	var notes []string
	set, report, err := p.read(c, &notes, read)
	if err != nil {
		return err
	}
	predictions := new(train.Predictions)
	if set != nil {
		if predictions, err = predictor.Predict(set); err != nil {
			return err
		}
	}
	if err := c.predictions(predictions, predictor.Schema().Target.Levels, report); err != nil {
		return err
	}
	if len(report.Skipped) > 0 {
		notes = append(notes, fmt.Sprintf("No prediction for %d of %d rows; they are empty.", len(report.Skipped), report.Rows))
	}
	if set != nil {
		set = set.Labelled()
	}
	if set != nil {
		score, err := predictor.Score(set)
		if err != nil {
			return err
		}
		name, value := quality(score)
		notes = append(notes, fmt.Sprintf("Score on %d rows: loss %s, %s %s.", score.Rows, short(score.Loss), name, short(value)))
	}
	c.note(notes...)
	return nil
}

func (p *predictCommand) read(c *console, notes *[]string, read reader) (*datasets.Set, table.Report, error) {
	if p.Data != "synthetic" && p.Data != "housing" {
		return p.readFile(p.Data, "", notes, read)
	}
	set, err := (&dataCommand{Name: p.Data, seedFlag: p.seedFlag}).load(c)
	if err != nil {
		return nil, table.Report{}, err
	}
	return reread(set, read)
}

func (c *console) predictions(p *train.Predictions, classes []string, report table.Report) error {
	w := csv.NewWriter(c.out)
	row := []string{"prediction"}
	for _, class := range classes {
		row = append(row, "p("+class+")")
	}
	_ = w.Write(row) // w keeps the error
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	skipped := report.Skipped
	for line, i := 0, 0; line < report.Rows; line++ {
		switch {
		case len(skipped) > 0 && skipped[0] == line:
			skipped = skipped[1:]
			if clear(row); len(row) == 1 { // most readers would pass over a blank line
				c.printf(`""`)
			}
		case classes == nil:
			row[0] = format(p.Values[i])
			i++
		default:
			row[0] = datasets.SpreadsheetText(classes[int(p.Values[i])])
			for k, probability := range p.Probabilities.RawRowView(i) {
				row[1+k] = format(probability)
			}
			i++
		}
		_ = w.Write(row)
	}
	w.Flush()
	return w.Error()
}
