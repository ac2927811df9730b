package optim

import "math"

// A Schedule gives the learning rate for each step. The first is step 0.
type Schedule func(step int) float64

func (rate Schedule) at(s *Step, otherwise float64) float64 {
	if rate == nil {
		return otherwise
	}
	return rate(s.Number)
}

// Constant is a rate that never changes.
func Constant(rate float64) Schedule { return func(int) float64 { return rate } }

// Cosine falls from one rate to another along half a cosine, over so many steps, and stays there.
func Cosine(from, to float64, steps int) Schedule {
	return func(step int) float64 {
		done := min(1, float64(step)/float64(max(1, steps)))
		return to + (from-to)*(1+math.Cos(math.Pi*done))/2
	}
}

// StepDecay multiplies the rate by a factor after every so many steps.
func StepDecay(rate, factor float64, every int) Schedule {
	return func(step int) float64 { return rate * math.Pow(factor, float64(step/max(1, every))) }
}

// WarmUp rises in a straight line, over so many steps, towards the first rate of
// another schedule, which then begins.
func WarmUp(steps int, then Schedule) Schedule {
	return func(step int) float64 {
		if step < steps {
			return then(0) * float64(step+1) / float64(steps+1)
		}
		return then(step - steps)
	}
}
