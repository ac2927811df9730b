package study

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A stop is where a rule would end descent.
type stop struct {
	Step   float64
	Excess float64 // how far the loss is above the least, as a share of the least
}

// stops compares the usual rules for ending descent with the one that knows the least loss.
type stops struct {
	SmallChange, SmallRelativeChange     stop
	SmallGradient, SmallRelativeGradient stop
	Gap                                  stop
}

// The thresholds of the usual rules.
const (
	smallChange   = 1e-6
	smallGradient = 1e-3
	smallShare    = 1e-6 // for the relative rules
)

// stops forecasts where each rule fires, since some would take years to.
func (p *problem) stops(rate float64) stops {
	gap := func(step float64) float64 { return p.forecast.Gap(rate, step) }
	change := func(step float64) float64 { return gap(step-1) - gap(step) }
	gradient := func(step float64) float64 {
		return floats.Distance(p.forecast.Weights(rate, step), p.forecast.Weights(rate, step+1), 2) / rate
	}
	at := func(step float64) stop { return stop{step, gap(step) / p.solution.Loss} }
	first := func(fires func(step float64) bool) stop {
		step := 1.0
		for step < 1e15 && !fires(step) {
			step = math.Ceil(1.01 * step)
		}
		return at(step)
	}
	start := gradient(0)
	return stops{
		SmallChange:           first(func(t float64) bool { return change(t) < smallChange }),
		SmallRelativeChange:   first(func(t float64) bool { return change(t) < smallShare*(p.solution.Loss+gap(t)) }),
		SmallGradient:         first(func(t float64) bool { return gradient(t) < smallGradient }),
		SmallRelativeGradient: first(func(t float64) bool { return gradient(t) < smallShare*start }),
		Gap:                   at(p.forecast.Steps(rate, tolerance)),
	}
}

// commandTolerance is the default of [train.Fit], and so of the command "descent fit".
const commandTolerance = 1e-12

// A commandFit is the forecast for "descent fit" with its defaults. Readers compare
// its steps with the report's.
type commandFit struct{ Rate, Steps float64 }

func (p *problem) commandFit() commandFit {
	rate := p.forecast.AutoRate()
	return commandFit{rate, p.forecast.Steps(rate, commandTolerance)}
}
