package inference

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/minimize"
)

// A standard error describes a loss that is quadratic. Where a curve's is not, the interval of a
// parameter is found by profiling: it holds the values at which the other parameters can still be
// fitted to within t² variances of the best sum of squares (Bates and Watts).

// A profiler measures how far a curve's fit is from its best.
type profiler struct {
	squares *minimize.Squares
	best    *minimize.State
	noise   spread        // of one residual
	root    kernel.Matrix // of (JᵀJ)⁻¹
}

// excess returns how far a loss lies above the best, in standard errors: the root of that many variances.
// It is infinite for a loss that is undefined.
func (p profiler) excess(loss float64) float64 {
	if math.IsNaN(loss) {
		return math.Inf(1)
	}
	return math.Sqrt(max(0, loss-p.best.Loss)/p.squares.Factor) / p.noise.stdError
}

// profile replaces the intervals that the loss does not bear out, and names their parameters.
func (e *Errors) profile(p profiler, names []string) error {
	const resolvable = 1e-9 // of a parameter: the errors of a fit without noise are those of rounding
	var profiled, endless []string
	for j := range e.Estimates {
		estimate := &e.Estimates[j]
		if !(estimate.StdError > resolvable*math.Abs(estimate.Value)) {
			continue
		}
		low, lowErr := p.end(j, estimate.Low)
		high, err := p.end(j, estimate.High)
		if err := cmp.Or(lowErr, err); err != nil {
			return err
		}
		if low == estimate.Low && high == estimate.High {
			continue
		}
		if holdsZero := low <= 0 && 0 <= high; holdsZero != (estimate.P > 0.05) {
			estimate.P = math.NaN()
		}
		estimate.Low, estimate.High, profiled = low, high, append(profiled, names[j])
		if estimate.StdError > high-low { // the curve has next to no slope in it, as in b² at 0
			estimate.StdError, estimate.P = math.NaN(), math.NaN()
		}
		if !basic.Finite(high - low) {
			endless = append(endless, names[j])
		}
	}
	if len(profiled) > 0 {
		e.Notes.Add("The loss is far from quadratic in %s, so there the interval comes from its profile, and not from the standard error.", basic.ListSome(profiled))
	}
	if len(endless) > 0 {
		e.Notes.Add("The data sets no limit to %s on one side or both.", basic.ListSome(endless))
	}
	return nil
}

// end returns one end of parameter j's interval. That is the guess, which assumes a quadratic loss,
// if it is nearly right. It is infinite if the profile never rises far enough.
func (p profiler) end(j int, guess float64) (float64, error) {
	const (
		nearly    = 0.05 // of the excess that ends the interval
		precisely = 1e-7
		doublings = 24
		tries     = 200
	)
	goal, centre := p.noise.width(), p.best.W[j]
	// A place is measured from the estimate, in units of the distance to the guess. The other parameters
	// follow in a straight line: at first as the covariance says, and then through the last two fits.
	slope := make([]float64, p.root.Rows)
	kernel.Mul(kernel.Column(slope), &p.root, kernel.Column(rowOf(&p.root, j)))
	floats.Scale((guess-centre)/slope[j], slope)
	w := floats.AddTo(make([]float64, len(slope)), p.best.W, slope)
	residuals, err := p.squares.Residuals(w)
	if err != nil || math.Abs(p.excess(p.squares.Factor*floats.Dot(residuals, residuals))/goal-1) < nearly {
		return guess, err
	}
	// A rough fit of the others is enough to bear the guess out.
	distance := goal * p.noise.stdError
	rise := p.squares.Factor * distance * distance / p.best.Loss // as a share of the loss
	if rough := p.best.FitOthers(j, w, p.best.W, nearly*nearly*rise); math.Abs(p.excess(rough.Loss)/goal-1) < nearly {
		return guess, p.best.Err()
	}

	inside, outside := profilePoint{w: p.best.W}, profilePoint{place: math.Inf(1), excess: math.Inf(1)}
	last := inside
	for place, try := 1.0, 0; try < tries; try++ {
		next, err := p.fitOthers(j, inside, place, slope)
		secant := place + (goal-next.excess)*(place-last.place)/(next.excess-last.excess)
		closing := math.Abs(next.excess-goal) < math.Abs(last.excess-goal)/2
		last = next
		switch miss := math.Abs(next.excess/goal - 1); {
		case err != nil:
			return guess, err
		case miss < precisely:
			return next.w[j], nil
		case next.excess < goal:
			floats.Scale(1/(place-inside.place), floats.SubTo(slope, next.w, inside.w))
			inside = next
		default:
			outside = next
		}
		gap := outside.place - inside.place
		switch {
		case inside.place >= 1<<doublings:
			return math.Copysign(math.Inf(1), guess-centre), nil
		case gap < precisely*inside.place:
			return inside.w[j], nil
		case closing && inside.place < secant && secant < min(outside.place, 2*place):
			place = secant
		case math.IsInf(gap, 1):
			place *= 2
		case outside.place > 4*inside.place && !(outside.excess < 2*goal): // the guess may be far too far
			place = max(math.Sqrt(inside.place*outside.place), outside.place/16)
		case try%4 == 3 || math.IsInf(outside.excess, 1): // halving is slow but sure
			place = inside.place + gap/2
		default:
			place = inside.place + gap*(goal-inside.excess)/(outside.excess-inside.excess)
		}
	}
	return inside.w[j], nil
}

// A profilePoint is the best fit with one parameter held at some place.
type profilePoint struct {
	place, excess float64
	w             []float64
}

// fitOthers holds parameter j at a place, and fits the rest. It starts them where a straight line from
// the last point leads, or where they were if that is better.
func (p profiler) fitOthers(j int, last profilePoint, place float64, slope []float64) (profilePoint, error) {
	fitted := p.best.FitOthers(j, floats.AddScaledTo(make([]float64, len(slope)), last.w, place-last.place, slope), last.w, minimize.TightFit)
	return profilePoint{place, p.excess(fitted.Loss), fitted.W}, p.best.Err()
}
