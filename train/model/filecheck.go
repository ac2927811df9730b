package model

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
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
		if err := r.Check(len(f.Scaler.Scale)); err != nil {
			return err
		}
	}
	return nil
}

// checkFormat checks the keys that format 2 added.
func (f *modelFile) checkFormat() error {
	switch {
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
	if len(sc.Center) != len(names) || len(sc.Scale) != len(names) || sc.Omit < 0 || sc.Omit > min(len(f.Inputs), len(names)) {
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

// fewestRows are enough to build a model on, without any axis of rows being taken for none.
const fewestRows = 2

// checkModel builds the model of p, which came from f, and compares the two.
func (f *modelFile) checkModel(p *Predictor) error {
	if classes := len(f.Target.Levels); p.pipe.Model.Classifier && classes < 2 || !p.pipe.Model.Classifier && classes > 0 {
		return errors.New("its target does not suit its model")
	}
	builtIn := p.pipe.Structure.Spec.Kind != ""
	g, err := p.build(p.pipe.ZeroData(fewestRows))
	if err != nil && builtIn {
		return err
	}
	if g == nil { // a user's own model may need other rows, so its errors wait for those
		p.pipe.Structure.Estimates = true
		return nil
	}
	p.pipe.Structure = g.Alone()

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
