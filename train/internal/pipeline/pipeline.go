// Package pipeline pairs a model with the preprocessing of its data. A [Pipeline] turns a
// data set into what a graph of the model is built on. Training and predicting both do
// that, and a fitted model is a pipeline with weights.
package pipeline

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// A Pipeline is all of a fitted model but its weights.
type Pipeline struct {
	Model     graph.Model
	Structure graph.Structure

	Schema    datasets.Schema
	Targets   int // in each row
	Scaler    datasets.Scaler
	Units     graph.Units // of the targets, if the model uses them
	Deviation float64     // of the residuals, if the loss is robust
	Seed      uint64

	// Relations held between the features of every training row, and no feature lay more than
	// Reach scales from its centre. Reach is 0 if it is unknown.
	Relations []Relation
	Reach     float64
}

// Names returns those of the design matrix's columns.
func (p *Pipeline) Names() []string { return p.Scaler.Names(p.Schema.Features()) }

// Outputs returns how many numbers the model predicts for each row.
func (p *Pipeline) Outputs() int { return max(1, tensor.Shape(p.Structure.Outputs).TotalSize()) }

// Unpenalised returns the model without its penalties.
func (p *Pipeline) Unpenalised() graph.Model {
	m := p.Model
	m.L1, m.L2 = 0, 0
	return m
}

// Match returns set with the features in the model's order, and if classify is set the
// targets as its classes.
func (p *Pipeline) Match(set *datasets.Set, classify bool) (*datasets.Set, error) {
	err := set.Check()
	if err == nil {
		set, err = set.Select(p.Schema.Inputs)
	}
	switch {
	case err != nil:
	case p.Targets == 0: // it has no use for any
		set = &datasets.Set{X: set.X, Weights: set.Weights, Schema: p.Schema}
	case set.Targets() != p.Targets:
		err = fmt.Errorf("the rows have %d targets, and the model was fitted to %d", set.Targets(), p.Targets)
	case classify:
		set, err = set.Counted().Classes(p.Schema.Target.Levels)
	}
	return set, err
}

// Data preprocesses a set that matches the model. A row whose weight is 2 counts as two rows.
func (p *Pipeline) Data(set *datasets.Set) graph.Data {
	data := p.DataOf(p.Scaler.Design(set.X), set.Y)
	data.Columns = p.zeroColumns(set.Rows())
	p.FillColumns(data.Columns, set.X.Float64s())
	data.Weights = RowFactors(set, func() bool { return p.SumsRows(data) })
	return data
}

// RowFactors returns what multiplies the loss of each of a set's rows, or nil if it has no
// weights. Only a set that has weights needs the costly answer to whether the loss sums its rows.
func RowFactors(set *datasets.Set, sums func() bool) []float64 {
	if set.Weights == nil || sums() {
		return set.Weights
	}
	return floats.ScaleTo(make([]float64, set.Rows()), float64(set.Rows())/set.Count(), set.Weights)
}

// DataOf returns the data for a design matrix that is already scaled.
func (p *Pipeline) DataOf(x, y *tensor.Dense) graph.Data {
	center, scale := p.Scaler.Kept().Center, p.Scaler.Kept().Scale
	if p.Scaler.Intercept {
		center, scale = append([]float64{0}, center...), append([]float64{1}, scale...)
	}
	return graph.Data{
		Center: center, Scale: scale,
		X: x, Y: y, Features: p.Names(), Classes: p.Schema.Target.Levels,
		Intercept: p.Scaler.Intercept, Seed: p.Seed, Units: p.Units, Deviation: p.Deviation,
		Shared: true, // a set does not change while it is in use
	}
}

// ZeroData returns data that has so many rows of zeros.
func (p *Pipeline) ZeroData(rows int) graph.Data {
	data := p.DataOf(Zeros(rows, len(p.Names())), Zeros(rows, p.Targets))
	data.Columns = p.zeroColumns(rows)
	return data
}

// apart returns the inputs that the design leaves out. They are the last, and each has one feature.
func (p *Pipeline) apart() []datasets.Column {
	return p.Schema.Inputs[len(p.Schema.Inputs)-p.Scaler.Omit:]
}

func (p *Pipeline) zeroColumns(rows int) map[string][]float64 {
	columns := map[string][]float64{}
	for _, input := range p.apart() {
		columns[input.Name] = make([]float64, rows)
	}
	return columns
}

// FillColumns writes those inputs, from rows of features, at the start of some [graph.Data.Columns].
func (p *Pipeline) FillColumns(columns map[string][]float64, features []float64) {
	width := len(p.Scaler.Scale)
	for k, input := range p.apart() {
		column := columns[input.Name]
		for i := range len(features) / width {
			column[i] = features[(i+1)*width-p.Scaler.Omit+k]
		}
	}
}

// Response returns targets, or predictions of them, on the scale of the loss's residuals.
func (p *Pipeline) Response(values []float64) []float64 {
	if p.Structure.Response == nil {
		return values
	}
	return p.Structure.Response(values)
}

// InOwnUnits returns weights in the data's own units if the model is linear, and otherwise a copy.
func (p *Pipeline) InOwnUnits(weights []float64) []float64 {
	if !p.Structure.Linear {
		return slices.Clone(weights)
	}
	return p.Structure.MapFeatures(weights, p.Scaler.Unscale)
}
