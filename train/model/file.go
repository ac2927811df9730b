package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/pipeline"
)

// format is the version of the JSON file that Save writes; see also binaryFormat. Every version
// ever written must go on opening: the files in train/testdata/models and the folders beside it guard that.
const format = 2

// A modelFile is what is saved. A key is required unless its tag may omit it, and
// an unknown one is refused. So a new feature adds a key that other models omit.
type modelFile struct {
	Format int        `json:"format"`
	Name   string     `json:"name"`
	Model  graph.Spec `json:"model"`
	Status Status     `json:"status,omitempty"` // required from format 2
	Seed   *uint64    `json:"seed,omitempty"`   // of any random inputs; required from format 2
	datasets.Schema
	Targets     *int                `json:"targets,omitempty"` // in each row, unless there is one
	Scaler      datasets.Scaler     `json:"scaler"`
	TargetUnits *graph.Units        `json:"target_units,omitempty"` // required if the model uses them
	Deviation   float64             `json:"deviation,omitempty"`    // likewise
	Relations   []pipeline.Relation `json:"relations,omitzero"`     // required from format 2
	Reach       float64             `json:"reach,omitempty"`
	Weights     []float64           `json:"weights"`
	State       []float64           `json:"state,omitempty"`   // required if the model has any
	Tensors     *tensorNames        `json:"tensors,omitempty"` // only of a binary file
	Probe       *probe              `json:"probe,omitempty"`   // only of a model in Go
}

// unknownStatus is that of a model from format 1, which did not record it.
const unknownStatus Status = "unknown"

var errPredictsNothing = message.Errorf("the model predicts nothing, so there is nothing to save: use formula.Predict to say what it predicts")

// Save writes the model to a file, atomically. If the name ends in .safetensors the file is of
// that kind, which suits a large model. Otherwise it is JSON.
func (p *Predictor) Save(path string) error {
	p = p.wide()
	if p.pipe.Structure.Spec.Kind == "formula" && !p.pipe.Structure.Predicts {
		return errPredictsNothing
	}
	file := modelFile{
		Format: format, Name: p.pipe.Model.Name, Model: p.pipe.Structure.Spec, Status: p.status, Seed: &p.pipe.Seed, Schema: p.pipe.Schema,
		Scaler: p.pipe.Scaler, Deviation: p.pipe.Deviation, Relations: append([]pipeline.Relation{}, p.pipe.Relations...), Reach: p.pipe.Reach,
		Weights: p.weights, State: p.state,
	}
	if p.pipe.Structure.Spec.Kind == "" {
		file.Probe = p.probe()
	}
	if p.pipe.Targets != 1 {
		file.Targets = &p.pipe.Targets
	}
	if p.pipe.Structure.TargetUnits {
		file.TargetUnits = new(cmp.Or(p.pipe.Units, graph.Units{Scale: 1}))
	}
	if !basic.AllFinite(p.weights) || !basic.AllFinite(p.state) {
		return fmt.Errorf("cannot save the model to %s: some of its weights are not finite", path)
	}
	if err := file.check(); err != nil {
		return fmt.Errorf("cannot save the model to %s: %w", path, err)
	}
	p = New(PartsOf(p))
	if err := file.checkModel(p); err != nil { // as with a parameter for each row
		return fmt.Errorf("cannot save the model to %s, since it fits only its training rows: on others, %w", path, err)
	}
	binary := strings.EqualFold(filepath.Ext(path), ".safetensors")
	var tensors []safetensors.Tensor
	if binary {
		file.Format, file.Tensors, file.Weights, file.State = binaryFormat, new(tensorNames), []float64{}, nil
		tensors, *file.Tensors = p.tensors()
	}
	text, err := json.MarshalIndent(file, "", " ")
	switch {
	case err != nil:
		return fmt.Errorf("cannot save the model to %s: %w", path, err)
	case binary:
		return safetensors.Write(path, narrowed(tensors), map[string]string{modelKey: string(text)})
	}
	return atomicfile.Write(path, append(text, '\n'))
}

// Load reads a file that [Predictor.Save] wrote. If its model is not built in,
// it must be among own, under the name that it was saved with.
func Load(path string, own ...graph.Model) (*Predictor, error) {
	damaged := func(cause error) error {
		return fmt.Errorf("%s is damaged or is not a saved model (%w): save the model again", path, cause)
	}
	var file modelFile
	var shapes map[string][]int
	var err error
	if safetensors.Is(path) {
		shapes, err = file.readBinary(path)
	} else if text, readErr := os.ReadFile(path); readErr != nil {
		return nil, readErr
	} else if err = file.decode(text); err == nil && (file.Format == binaryFormat || file.Tensors != nil) {
		err = errors.New("it describes a binary file, and has no weights")
	}
	switch {
	case file.Format > binaryFormat:
		return nil, fmt.Errorf("%s has model format %d, and this descent reads up to %d: install a newer one", path, file.Format, binaryFormat)
	case err != nil:
		return nil, damaged(err)
	}

	p := file.predictor()
	i := slices.IndexFunc(own, func(m graph.Model) bool { return m.Name == file.Name })
	switch {
	case i >= 0:
		p.pipe.Model = own[i]
	case file.Model.Kind == "":
		return nil, fmt.Errorf("%s holds the model %q, which is not built in: open it with the program that defines it", path, file.Name)
	default:
		if p.pipe.Model, err = pipeline.BuiltIn(file.Model); err != nil {
			return nil, damaged(err)
		}
		p.pipe.Model.Name, p.pipe.Structure.Spec = file.Name, file.Model
	}
	classifies := file.Target.Levels != nil
	p.pipe.Model.Classifier = p.pipe.Model.Classifier || p.pipe.Model.MayClassify && classifies
	p.pipe.Model.Classifier = p.pipe.Model.Classifier && (classifies || !p.pipe.Model.Proportions)
	if i >= 0 && p.pipe.Model.Classifier != classifies {
		return nil, fmt.Errorf("%s was saved from a model %q whose Classifier was %v: set it so, or train the model again", path, file.Name, classifies)
	}
	p = New(PartsOf(p)) // now that it has its model
	if err := file.checkModel(p); err != nil {
		return nil, damaged(err)
	}
	if err := file.checkTensors(p, shapes); err != nil {
		return nil, damaged(err)
	}
	if err := file.Probe.check(p); err != nil {
		return nil, fmt.Errorf("%s holds the model %q, but %w", path, file.Name, err)
	}
	return p, nil
}

// decode fills what it can even if it fails, so a newer layout still gives its format.
func (f *modelFile) decode(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(f)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case f.Format > 0 && err != nil && strings.Contains(err.Error(), "unknown field"):
		return fmt.Errorf("%w, which may be from a newer descent", err)
	case err != nil:
		return err
	case f.Format < 1:
		return errors.New("it has no format number")
	}
	brief := *f
	brief.Weights = nil
	again, err := json.Marshal(brief)
	return cmp.Or(err, checkObject("", text, again), f.check())
}

// predictor returns all of it but the model.
func (f *modelFile) predictor() *Predictor {
	parts := Parts{Weights: f.Weights, State: f.State, Status: cmp.Or(f.Status, unknownStatus)}
	parts.Pipeline = pipeline.Pipeline{Schema: f.Schema, Targets: 1, Scaler: f.Scaler, Deviation: f.Deviation, Relations: f.Relations, Reach: f.Reach}
	if f.Targets != nil {
		parts.Targets = *f.Targets
	}
	if f.TargetUnits != nil {
		parts.Units, parts.Structure.TargetUnits = *f.TargetUnits, true
	}
	if f.Relations == nil {
		parts.Relations = parts.ScaledAway()
	}
	if f.Seed != nil {
		parts.Seed = *f.Seed
	}
	return New(parts)
}
