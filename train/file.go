package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/graph/formula"
)

// format is the version of the model file that Save writes. Every version ever
// written must go on opening: the files in testdata/models guard that.
const format = 1

type modelFile struct {
	Format int        `json:"format"`
	Name   string     `json:"name"`
	Model  graph.Spec `json:"model"`
	datasets.Schema
	Scaler      *datasets.Scaler `json:"scaler"`
	TargetUnits graph.Units      `json:"target_units,omitzero"`
	Weights     []*float64       `json:"weights"` // pointers, so that a null is noticed
}

// BuiltIn returns the model that spec describes.
func BuiltIn(spec graph.Spec) (graph.Model, error) {
	switch spec.Kind {
	case "linear":
		return graph.Linear(), nil
	case "huber":
		return graph.Huber(spec.Delta), nil
	case "logistic":
		return graph.Logistic(), nil
	case "softmax":
		return graph.Softmax(), nil
	case "mlp":
		return graph.MLP(spec.Activation, spec.Hidden...), nil
	case "formula":
		return formula.FromSpec(spec)
	}
	return graph.Model{}, fmt.Errorf("there is no model %q: use linear, huber, logistic, softmax or mlp", spec.Kind)
}

// Save writes the model to a JSON file, atomically.
func (p *Predictor) Save(path string) error {
	file := modelFile{Format: format, Name: p.model.Name, Model: p.structure.Spec, Schema: p.schema, Scaler: &p.scaler, TargetUnits: p.units}
	for i := range p.weights {
		file.Weights = append(file.Weights, &p.weights[i])
	}
	text, err := json.MarshalIndent(file, "", " ")
	if err != nil {
		return fmt.Errorf("cannot save the model to %s: %w", path, err)
	}
	return atomicfile.Write(path, append(text, '\n'))
}

// Load reads a file that [Predictor.Save] wrote. If its model is not built in,
// it must be among own, under the name that it was saved with.
func Load(path string, own ...graph.Model) (*Predictor, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file modelFile
	err = json.Unmarshal(text, &file) // it fills what it can, so a newer layout still gives its version
	switch {
	case file.Format > format:
		return nil, fmt.Errorf("%s has model format %d, and this descent reads up to %d: install a newer one", path, file.Format, format)
	case err == nil && file.Format < 1:
		err = errors.New("it has no format number")
	}
	var p *Predictor
	if err == nil {
		p = &Predictor{schema: file.Schema, units: file.TargetUnits}
		if i := slices.IndexFunc(own, func(m graph.Model) bool { return m.Name == file.Name }); i >= 0 {
			p.model, file.Model = own[i], graph.Spec{}
		} else if file.Model.Kind != "" {
			p.model, err = BuiltIn(file.Model)
			p.model.Name, p.structure.Spec = file.Name, file.Model
		} else {
			return nil, fmt.Errorf("%s holds the model %q, which is not built in: open it with the program that defines it", path, file.Name)
		}
	}
	if err = cmp.Or(err, file.fill(p)); err != nil {
		return nil, fmt.Errorf("%s is damaged or is not a saved model (%w): save the model again", path, err)
	}
	return p, nil
}

// fill gives p the file's numbers, having checked that they fit together.
func (f *modelFile) fill(p *Predictor) error {
	features := len(f.Features())
	switch {
	case p == nil:
		return nil
	case features == 0 || f.Scaler == nil || len(f.Scaler.Center) != features || len(f.Scaler.Scale) != features:
		return errors.New("its scaler does not match its inputs")
	case slices.Contains(f.Weights, nil):
		return errors.New("a weight is missing")
	case p.model.Classifier != (len(f.Target.Levels) > 1):
		return errors.New("its target does not suit its model")
	}
	p.scaler = *f.Scaler
	for _, w := range f.Weights {
		p.weights = append(p.weights, *w)
	}
	if f.Model.Kind == "" {
		return nil // a user's own model may need more than the one row below
	}
	zeros := tensor.New(tensor.WithShape(1, features), tensor.Of(tensor.Float64))
	_, err := p.Predict(&datasets.Set{X: zeros, Schema: f.Schema})
	return err
}
