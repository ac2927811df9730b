package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/descent/descent/cmd/descent/internal/shortest"
	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/train"
)

// An output prints the predictions that its workers make, and counts them.
type output struct {
	predictor *train.Predictor
	stream    *train.Stream
	columns   []string // the names of its own
	labels    [][]byte // each class as a cell

	started              bool
	rows, empty, outside int
	breaches             []train.Breach // the first of each equation, up to mostBreaches
	far                  int            // the rows with an extrapolation
	firstFar             train.Extrapolation
	err                  error // of printing
}

// mostBreaches is how many equations a note spells out.
const mostBreaches = 3

func newOutput(predictor *train.Predictor, stream *train.Stream) *output {
	o := &output{predictor: predictor, stream: stream, columns: []string{"prediction"}}
	for _, class := range predictor.Schema().Target.Levels {
		o.columns = append(o.columns, "p("+class+")")
		o.labels = append(o.labels, appendText(nil, []byte(class)))
	}
	return o
}

func (o *output) header(kept []string) (line []byte) {
	for _, name := range kept {
		if slices.Contains(o.columns, name) {
			name += " (kept)"
		}
		line = append(appendText(line, []byte(name)), ',')
	}
	for _, name := range o.columns {
		line = append(appendText(line, []byte(name)), ',')
	}
	return append(line[:len(line)-1], '\n')
}

func (o *output) addBreach(b train.Breach) {
	o.outside++
	isKnown := slices.ContainsFunc(o.breaches, func(known train.Breach) bool { return known.Equation == b.Equation })
	if !isKnown && len(o.breaches) < mostBreaches {
		o.breaches = append(o.breaches, train.Breach{Row: o.rows + b.Row, Equation: b.Equation})
	}
}

func (o *output) notes() (notes []string) {
	if o.empty > 0 {
		notes = append(notes, fmt.Sprintf("No prediction for %d of %d rows; they are empty.", o.empty, o.rows))
	}
	if o.outside > 0 {
		var examples []string
		for _, b := range o.breaches {
			examples = append(examples, fmt.Sprintf("%s, and row %d does not", b.Equation, b.Row+1))
		}
		notes = append(notes, fmt.Sprintf("The training data does not determine the prediction for %d of %d rows. Every training row had %s.",
			o.outside, o.rows, strings.Join(examples, "; every one had ")))
	}
	if e := o.firstFar; o.far > 0 {
		notes = append(notes, fmt.Sprintf("An input lies far beyond the training data in %d of %d rows, so check its units. Row %d has %q = %s, where training had about %s ± %s.",
			o.far, o.rows, e.Row+1, e.Column, short(e.Value), digits(e.Center, 4), digits(e.Scale, 2)))
	}
	return notes
}

// A worker turns one batch at a time into text.
type worker struct {
	*output
	model *train.Worker

	batch    *table.Batch
	text     []byte
	breaking []train.Breach        // with rows counted in the batch
	distant  []train.Extrapolation // likewise
}

func (o *output) newWorker() table.Worker { return &worker{output: o, model: o.stream.Worker()} }

func (w *worker) Process(b *table.Batch) error {
	w.batch, w.text, w.breaking, w.distant = b, w.text[:0], w.breaking[:0], nil
	predictions, err := w.predict(b)
	if err != nil {
		return err
	}
	skipped, outside, distant := b.Skipped, predictions.Outside, w.distant
	i := 0 // the row of the set
	for row := range b.Rows {
		for k := range b.Kept {
			w.text = append(appendText(w.text, b.Cell(row, k)), ',')
		}
		if len(skipped) > 0 && skipped[0] == row {
			skipped = skipped[1:]
			w.appendEmpty()
			continue
		}
		if len(outside) > 0 && outside[0].Row == i {
			w.breaking = append(w.breaking, train.Breach{Row: row, Equation: outside[0].Equation})
			outside = outside[1:]
		}
		if len(distant) > 0 && distant[0].Row == i {
			distant[0].Row, distant = row, distant[1:]
		}
		w.appendPrediction(predictions, i)
		i++
	}
	return nil
}

func (w *worker) predict(b *table.Batch) (_ *train.Predictions, err error) {
	if b.Set == nil {
		return new(train.Predictions), nil
	}
	if w.distant, err = w.predictor.Extrapolations(b.Set); err != nil {
		return nil, err
	}
	return w.model.Predict(b.Set)
}

func (w *worker) appendEmpty() {
	if len(w.batch.Kept)+len(w.columns) == 1 { // most readers would pass over a blank line
		w.text = append(w.text, `""`...)
	}
	for range w.labels {
		w.text = append(w.text, ',')
	}
	w.text = append(w.text, '\n')
}

func (w *worker) appendPrediction(p *train.Predictions, i int) {
	if p.Probabilities == nil {
		w.text = append(shortest.Append(w.text, p.Values[i]), '\n')
		return
	}
	w.text = append(w.text, w.labels[int(p.Values[i])]...)
	for _, probability := range p.Probabilities.RawRowView(i) {
		w.text = shortest.Append(append(w.text, ','), probability)
	}
	w.text = append(w.text, '\n')
}

func (w *worker) Flush() error {
	if !w.started {
		w.text, w.started = append(w.header(w.batch.Kept), w.text...), true
	}
	if _, w.err = os.Stdout.Write(w.text); w.err != nil { // unbuffered, so that only whole rows are out
		return w.err
	}
	w.model.Tally()
	for _, b := range w.breaking {
		w.addBreach(b)
	}
	if w.far == 0 && len(w.distant) > 0 {
		w.firstFar = w.distant[0]
		w.firstFar.Row += w.rows
	}
	w.far += len(w.distant)
	w.rows += w.batch.Rows
	w.empty += len(w.batch.Skipped)
	return nil
}

// appendText appends a CSV cell that a spreadsheet will not run.
func appendText(line, cell []byte) []byte {
	text := datasets.SpreadsheetText(string(cell))
	if !strings.ContainsAny(text, ",\"\r\n") && text == strings.TrimSpace(text) {
		return append(line, text...)
	}
	return append(line, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
}
