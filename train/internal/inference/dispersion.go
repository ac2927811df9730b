package inference

import (
	"math"

	"github.com/descent/descent/train/internal/design"
)

// checkDispersion reports whether the targets vary no more than a built-in likelihood says, by Pearson's
// χ² at the weights w. If they vary more, it says so. Classes cannot, but counts and proportions can.
func (e *Errors) checkDispersion(d *design.Design, w []float64, rank int, o Options) (fits bool, err error) {
	const deviations, least = 3, 1.1 // beyond chance, and enough to matter
	counts := d.Structure.Spec.Kind == "poisson"
	switch {
	case d.Model.Classifier:
		return true, nil
	case !counts && d.Train.Weights == nil: // proportions of unknown trials
		return false, nil
	}
	g := d.Conditioned
	copy(g.Weights, w)
	means, err := g.Eval(g.Prediction)
	if err != nil {
		return false, err
	}
	freedom, dispersion := o.observations(d.Train)-float64(rank), 0.0
	for i, y := range d.Train.Y.Float64s() {
		variance := means[i]
		if !counts {
			variance *= 1 - means[i]
		}
		if variance > 0 {
			dispersion += d.Train.Weight(i) * (y - means[i]) * (y - means[i]) / variance / freedom
		}
	}
	if !(dispersion > max(least, 1+deviations*math.Sqrt(2/freedom))) || freedom <= 0 {
		return true, nil
	}
	which := "these are robust ones"
	if o.Kind == Classical {
		which = "robust ones would allow for it"
	}
	e.Notes.Add("The target varies %.3g times as much as the model's likelihood allows, which makes classical standard errors about %.2g times too small: %s.",
		dispersion, math.Sqrt(dispersion), which)
	return false, nil
}
