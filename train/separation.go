package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
)

// mayPenalise reports whether the model is to get a penalty if it has no minimum.
func (p *problem) mayPenalise() bool {
	m := p.blank.model
	return m.Classifier && m.L2 == 0 && !m.HasL1()
}

// fitWithPenalty fits a classifier again, that was found to have no minimum without one.
func (p *problem) fitWithPenalty(ctx context.Context, finding string) (*Run, error) {
	with := func(l2 float64, note string) (*Run, error) {
		model := p.blank.model
		model.L2 = l2
		penalised, err := newProblem(model, p.train, p.test, p.Settings)
		if err != nil {
			return nil, err
		}
		penalised.notes = append(penalised.notes, finding+" So it gets an L2 penalty"+note+". Model.L2 = None forbids that.")
		return penalised.fit(ctx)
	}
	run, err := with(Validated, "")
	if errors.Is(err, errTooFewRows) {
		l2 := 0.5 / p.train.Count() // as if each weight had a standard-normal prior
		return with(l2, fmt.Sprintf(", of %.3g, since the rows are too few to choose one by", l2))
	}
	return run, err
}

// separable returns the finding that a classifier has no minimum, if it may then get a penalty.
func (t *trainer) separable(run *Run, o outcome) (finding string) {
	if t.mayPenalise() && run.Status == StepLimit && !run.OK && o.verdict.Escape != nil {
		finding, _ = t.separation(o.verdict.Escape, run.Train.Accuracy)
	}
	return finding
}

// foreseeSeparation makes that finding for a run on batches, which give no verdict. A fit
// to all the rows at once does.
func (p *problem) foreseeSeparation(ctx context.Context) error {
	if !p.mayPenalise() || !p.inRounds() || p.Steps != 0 || p.blank.structure.Network {
		return nil
	}
	r, err := p.newRefitter(ctx, p.blank.model, p.train, nil)
	if err != nil {
		return err
	}
	defer r.close()
	o, err := r.optimize(ctx, bounds{tol: fitTol, steps: r.stepCap(r.size())}, nil)
	if err != nil || o.verdict.Escape == nil {
		return cmp.Or(err, ctx.Err())
	}
	run, err := r.report(ctx, o)
	if err == nil {
		p.separated = r.separable(run, o)
	}
	return err
}

// noMinimum words the finding that the loss falls for ever along some direction, and
// its cure.
func (t *trainer) noMinimum(escape []float64, accuracy float64) string {
	if t.train.Targets() == 1 && !t.blank.model.NoData {
		if y := t.train.Y.Float64s(); slices.Min(y) == slices.Max(y) {
			return "The loss has no minimum, and the target is the same in every row. Give it rows in which that varies."
		}
	}
	finding, cause := t.separation(escape, accuracy)
	if cause != nil {
		return fmt.Sprintf("No minimum was found, and one value is the likely cause: %v. If it is a mistake or a code, correct it or leave the row out.", cause)
	}
	if t.blank.model.HasL2() {
		return "The loss has no minimum, even with a penalty, which spares the intercept. Check that the target varies, and has rows of every class."
	}
	cure := "Add a penalty with Model.L2 = Validated"
	if accuracy != 1 && t.blank.structure.Linear {
		cure += ", or leave out or merge what is named"
	}
	return finding + " " + cure + "."
}

// separation names what grows without end, unless one huge value is the cause.
func (t *trainer) separation(escape []float64, accuracy float64) (finding string, cause *outlier) {
	const mostNames = 6
	names := t.escaping(escape)
	for _, value := range outliers(t.train, troublesome) {
		if slices.Contains(names, value.name) {
			return "", &value
		}
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("%d more", len(names)-mostNames))
	}
	finding = "The loss has no minimum: it goes on falling as the weights grow without end"
	switch {
	case accuracy == 1:
		finding = "The classes are perfectly separable, so the loss has no minimum"
	case t.blank.model.Classifier:
		finding = "Some rows are perfectly separable from the other classes, so the loss has no minimum"
	}
	return fmt.Sprintf("%s, and no finite weight exists for %s.", finding, basic.List(names, "and")), nil
}

// escaping names what grows along a direction on the design, the fastest first:
// the columns and levels if the model is linear in them, and otherwise the weights.
func (t *trainer) escaping(direction []float64) []string {
	const noticeable = 0.02 // of the fastest
	speeds := map[string]float64{}
	if t.blank.structure.Linear {
		t.columnSpeeds(speeds, direction)
	} else {
		for i, scale := range t.plain.Scales() {
			speeds[t.names[i]] = math.Abs(direction[i]) / scale
		}
	}
	names := slices.SortedFunc(maps.Keys(speeds), func(a, b string) int {
		return cmp.Or(cmp.Compare(speeds[b], speeds[a]), cmp.Compare(a, b))
	})
	least := noticeable * speeds[names[0]]
	return slices.DeleteFunc(names, func(name string) bool { return speeds[name] < least })
}

// columnSpeeds records how fast each column or level changes a prediction.
func (t *trainer) columnSpeeds(speeds map[string]float64, direction []float64) {
	deviations := datasets.NewScaler(t.train, true, true).Scale
	direction = relativeToClass(t.plain.Layout, direction, func(classes []float64) float64 { return median(slices.Clone(classes)) })
	t.blank.structure.MapFeatures(t.blank.reported(direction), func(weights []float64) []float64 {
		intercept, features, deviations := 0.0, weights, deviations
		if t.blank.scaler.Intercept {
			intercept, features = weights[0], weights[1:]
		}
		for _, input := range t.train.Inputs {
			n := len(input.Features())
			if input.Levels == nil {
				speeds[input.Name] = max(speeds[input.Name], math.Abs(features[0])*deviations[0])
			}
			for i, speed := range levelSpeeds(input, features[:n], intercept) {
				name := input.Name + "=" + input.Levels[i]
				speeds[name] = max(speeds[name], math.Abs(speed))
			}
			features, deviations = features[n:], deviations[n:]
		}
		return weights
	})
}

// levelSpeeds returns a speed for each level of a category. The baseline has no
// weight: when it escapes, the intercept does and the other levels cancel that.
func levelSpeeds(input datasets.Column, weights []float64, intercept float64) []float64 {
	if input.Levels == nil {
		return nil
	}
	if !input.Baseline {
		return weights
	}
	speeds := append([]float64{0}, weights...)
	withIntercept := slices.Clone(speeds)
	floats.AddConst(intercept, withIntercept)
	if floats.Norm(withIntercept, 1) <= 1.01*floats.Norm(speeds, 1) {
		return withIntercept
	}
	return speeds
}
