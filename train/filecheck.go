package train

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/descent/descent/datasets"
)

// maxTargets keeps a damaged file from asking for a huge block of them.
const maxTargets = 1 << 24

// check reports a field that Save could not have written, whatever the model.
func (f *modelFile) check() error {
	if err := cmp.Or(f.checkFormat(), f.checkSchema(), f.checkScaler()); err != nil {
		return err
	}
	if f.TargetUnits != nil && f.TargetUnits.Scale <= 0 {
		return fmt.Errorf("the scale of target_units is %v", f.TargetUnits.Scale)
	}
	if f.Targets != nil && (*f.Targets < 0 || *f.Targets > maxTargets || f.Target.Levels != nil) {
		return fmt.Errorf("it has %d targets", *f.Targets)
	}
	if f.Reach < 0 {
		return errors.New("its reach is negative")
	}
	for _, r := range f.Relations {
		if err := r.check(len(f.Scaler.Scale)); err != nil {
			return err
		}
	}
	return nil
}

// checkFormat checks the keys that format 2 added.
func (f *modelFile) checkFormat() error {
	isNew := func(c datasets.Column) bool {
		return !reflect.DeepEqual(c, datasets.Column{Name: c.Name, Levels: c.Levels, Baseline: c.Baseline})
	}
	newKeys := f.Status != "" || f.Seed != nil || f.Relations != nil || f.Reach != 0 || f.NA != nil || f.Deviation != 0 || f.Targets != nil || f.State != nil || f.Probe != nil
	newFormula := f.Model.Params != nil || f.Model.Givens != nil || f.Model.Language != 0 ||
		f.Model.Predict != "" || f.Model.Target != "" || f.Model.Columns != nil
	switch {
	case f.Format == 1 && (newKeys || newFormula || isNew(f.Target) || slices.ContainsFunc(f.Inputs, isNew)):
		return errors.New("it has keys that format 1 does not")
	case f.Format == 1:
	case !slices.Contains([]Status{Converged, Solved, StepLimit, EarlyStop, Interrupted, unknownStatus}, f.Status):
		return fmt.Errorf("its status is %q", f.Status)
	case f.Seed == nil:
		return errors.New("seed is missing")
	case f.Relations == nil:
		return errors.New("relations is missing")
	}
	return nil
}

// checkSchema lets names be empty or repeated, as those of a set made in Go may be.
// No file can be matched to such names, so they cannot cause a misreading.
func (f *modelFile) checkSchema() error {
	schema := f.Schema
	schema.Inputs = slices.Clone(f.Inputs)
	for i, c := range f.Inputs {
		schema.Inputs[i].Name = fmt.Sprintf("%d: %s", i+1, c.Name)
	}
	schema.Target.Name = cmp.Or(f.Target.Name, "target")
	return schema.Check()
}

func (f *modelFile) checkScaler() error {
	sc, names := f.Scaler, f.Features()
	if len(sc.Center) != len(names) || len(sc.Scale) != len(names) {
		return errors.New("its scaler does not match its inputs")
	}
	for j, name := range names {
		switch {
		case sc.Scale[j] < 0:
			return fmt.Errorf("the scale of %q is negative", name)
		case !sc.Intercept && (sc.Scale[j] == 0 || sc.Center[j] != 0 && !f.sharesScale()):
			return fmt.Errorf("the scaler shifts %q, and has no intercept", name)
		}
	}
	return nil
}

// sharesScale reports whether the scaler may be that of a grid, which no built-in model takes.
func (f *modelFile) sharesScale() bool {
	return f.Model.Kind == "" && slices.Min(f.Scaler.Center) == slices.Max(f.Scaler.Center)
}

// checkModel builds the model of p, which came from f, and compares the two.
func (f *modelFile) checkModel(p *Predictor) error {
	if classes := len(f.Target.Levels); p.model.Classifier && classes < 2 || !p.model.Classifier && classes > 0 {
		return errors.New("its target does not suit its model")
	}
	const rows = 2
	builtIn := p.structure.Spec.Kind != ""
	g, err := p.build(p.dataOf(zeros(rows, len(p.names())), zeros(rows, p.targets)))
	if err != nil && builtIn {
		return err
	}
	if g == nil { // a user's own model may need other rows, so its errors wait for those
		return nil
	}
	p.structure.Network, p.structure.TargetUnits = g.Network, g.TargetUnits
	p.structure.ByColumns, p.structure.Predicts, p.structure.Estimates = g.ByColumns, g.Predicts, g.Estimates
	p.structure.Columns, p.structure.Outputs, p.structure.Form = g.Columns, g.Outputs, g.Form

	// Format 1 has target_units where they are of no use, and lacks them if the
	// features are as they came.
	standardised := slices.ContainsFunc(f.Scaler.Center, func(c float64) bool { return c != 0 }) ||
		slices.ContainsFunc(f.Scaler.Scale, func(s float64) bool { return s != 1 })
	needsUnits := g.TargetUnits && (f.Format > 1 || builtIn && standardised)
	switch {
	case builtIn && !reflect.DeepEqual(g.Spec, f.Model):
		return fmt.Errorf("its model has a setting that %s does not take", f.Model.Kind)
	case g.Robust != (f.Deviation != 0), f.Deviation < 0:
		return errors.New("its model and its deviation do not go together")
	case needsUnits && f.TargetUnits == nil:
		return errors.New("target_units is missing")
	case f.Format > 1 && !g.TargetUnits && f.TargetUnits != nil:
		return errors.New("it has target_units, which its model does not use")
	}
	return nil
}
