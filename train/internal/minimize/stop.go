package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// Limits is the [Stopper] that ends a run which has blown up or used its steps.
type Limits struct {
	Steps int
	// Unstable says that the rate is known to diverge. Such a run goes on just
	// long enough for its plot to show what went wrong.
	Unstable bool

	rose bool
}

const (
	plainRise   = 100   // times the first loss: enough to see on a plot
	hopelessly  = 1e20  // times the loss's own size: a run can come back from less
	bottomDepth = 1e100 // times the first loss: only an unbounded one gets so low
)

// Check implements [Stopper].
func (l *Limits) Check(s *State) Reason {
	rising := s.Loss > s.Lowest && s.Loss > s.Lowest+s.rounding(s.Loss)
	l.rose = l.rose || rising
	switch {
	case s.Loss < -bottomDepth*max(1, math.Abs(s.Start)):
		return Unbounded
	case !basic.Finite(s.Loss), rising && l.exploded(s):
		return Diverged
	case s.Step < l.Steps:
		return Continue
	case rising && (l.Unstable || s.Loss > s.Start):
		return Diverged
	case l.rose:
		return Oscillating
	}
	return OutOfSteps
}

func (l *Limits) exploded(s *State) bool {
	if l.Unstable {
		return s.Loss > plainRise*s.Start
	}
	size := math.Abs(s.Start) + s.Start - s.Lowest
	return size > 0 && s.Loss-s.Start > hopelessly*size
}

// Slowing is the [Stopper] for a caller that can do without proof. It takes the run
// for converged when two steps in a row have each gained less than the share Tol.
type Slowing struct {
	Tol  float64
	slow bool
}

// Check implements [Stopper].
func (c *Slowing) Check(s *State) Reason {
	was := c.slow
	c.slow = s.Step > 0 && s.slowed(c.Tol)
	if was && c.slow {
		return Converged
	}
	return Continue
}

// KnownMinimum is the [Stopper] for a loss whose least value is known.
type KnownMinimum struct {
	Least float64
	// Gap returns how far the loss at w lies above Least, free of their rounding.
	Gap func(w []float64) float64
	// Goal is the gap at which the run has converged.
	Goal float64
}

// gapInterval is the most steps between measurements of the gap.
const gapInterval = 64

// Check implements [Stopper]. Measuring the gap costs half a step, so it waits
// until the loss says that it is near. It also looks now and then, in case a
// large offset in the data has made the loss noisier than expected.
func (k KnownMinimum) Check(s *State) Reason {
	near := s.Loss-k.Least <= k.Goal+4*s.rounding(s.Loss)
	due := s.Step%gapInterval == 0 || s.Stalled
	if (near || due) && k.Gap(s.W) <= k.Goal {
		return Converged
	}
	return Continue
}

// Convergence is the [Stopper] for a loss whose least value is unknown. The
// verdict is [State.Judge]'s alone. That is costly, so Convergence asks for it
// only when it may have changed.
type Convergence struct {
	Tol float64
	// EveryStep suits [Newton], which needs the same curvature as the verdict does.
	EveryStep bool
	// Judge gives the verdict. The default is [State.Judge].
	Judge func(s *State, tol float64) Verdict
	// Verdict is the latest.
	Verdict Verdict

	// After a failure the next verdict waits for this step, or this small a gradient.
	nextStep  int
	nextSlope float64
}

// Check implements [Stopper].
func (c *Convergence) Check(s *State) Reason {
	if !basic.Finite(s.Loss) {
		return Continue
	}
	due := c.EveryStep || s.Stalled
	if !due && (s.Step == 0 || !s.slowed(c.Tol)) {
		return Continue
	}
	slope := floats.Norm(s.Gradient, 2)
	if !due && s.Step < c.nextStep && slope > c.nextSlope {
		return Continue
	}
	if c.Judge == nil {
		c.Judge = (*State).Judge
	}
	c.Verdict = c.Judge(s, c.Tol)
	// The gap goes as the square of the gradient. Where it does not, a quarter more
	// steps keeps both the verdicts and the needless steps few.
	c.nextSlope = slope * min(0.5, math.Sqrt(c.Verdict.Goal/c.Verdict.Gap))
	c.nextStep = s.Step + 1 + s.Step/4
	return c.Verdict.Reason
}
