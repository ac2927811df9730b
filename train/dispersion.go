package train

import (
	"math"
)

// noteDispersion warns if counts vary far more than Poisson's likelihood assumes. It goes
// by Pearson's χ².
func (t *trainer) noteDispersion(run *Run, o outcome) error {
	const deviations, least = 5, 1.5 // beyond chance, and enough to matter
	if t.blank.structure.Spec.Kind != "poisson" || run.Errors == "" {
		return nil
	}
	copy(o.objective.Weights, o.state.W)
	means, err := o.objective.Eval(o.objective.Prediction)
	if err != nil {
		return err
	}
	spare, dispersion := t.train.Count()-float64(t.size()), 0.0
	for i, y := range t.train.Y.Float64s() {
		dispersion += t.train.Weight(i) * (y - means[i]) * (y - means[i]) / means[i] / spare
	}
	if dispersion > max(least, 1+deviations*math.Sqrt(2/spare)) {
		run.note("The target varies %.3g times as much as Poisson counts would, so the standard errors are about %.2g times too small. "+
			"The typed loss mean(exp(X @ w) - y * (X @ w)) gives the same weights, with errors that allow for it.", dispersion, math.Sqrt(dispersion))
	}
	return nil
}
