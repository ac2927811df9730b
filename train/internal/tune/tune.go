// Package tune settles the numbers that a model leaves to the data: the strengths of its
// penalties, by cross-validation, and the deviation that a robust loss is scaled by. [Settle]
// takes a problem and a way to fit it again, and gives the problem with those numbers filled in.
package tune

import (
	"context"
	"errors"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/journal"
)

// A Fitter fits other models to other rows, with the caller's settings.
type Fitter interface {
	// Refitter prepares to fit m many times. validation may be nil.
	Refitter(ctx context.Context, m graph.Model, train, validation *datasets.Set, machine ...fused.Option) (*fullbatch.Refitter, error)
	// ValidationLoss fits m once, from its start, and returns its loss on the validation set.
	ValidationLoss(ctx context.Context, m graph.Model, train, validation *datasets.Set) (float64, error)
}

// Settle returns p with its penalties and its deviation fixed, and says how the penalties were
// chosen. progress may be nil.
func Settle(ctx context.Context, p design.Problem, fitter Fitter, progress func(journal.Progress)) (design.Problem, []Validation, error) {
	if p.Model.NoData && (p.Model.L1 == graph.Validated || p.Model.L2 == graph.Validated) {
		return p, nil, errors.New("the loss uses no data, so there is nothing to validate a penalty on: give its strength")
	}
	tuned, validations, err := choosePenalties(ctx, p, fitter, progress)
	if err != nil || !p.Structure.Robust {
		return tuned, validations, err
	}
	first := p.Deviation
	if p.Deviation, err = settleDeviation(ctx, tuned, fitter); err != nil || validations == nil {
		return p, nil, err
	}
	// The best penalties depend on the deviation, and that on them. It is settled last, and from
	// its first value, so that the fit is the same as one that is given the chosen penalties.
	if tuned, validations, err = choosePenalties(ctx, p, fitter, progress); err != nil {
		return p, nil, err
	}
	tuned.Deviation = first
	tuned.Deviation, err = settleDeviation(ctx, tuned, fitter)
	return tuned, validations, err
}

// choosePenalties fixes those that are to be validated: L1, and then L2 beside it.
func choosePenalties(ctx context.Context, p design.Problem, fitter Fitter, progress func(journal.Progress)) (_ design.Problem, all []Validation, _ error) {
	for _, kind := range []penalty{lasso, ridge} {
		if *kind.in(&p.Model) != graph.Validated {
			continue
		}
		s := search{problem: p, kind: kind, fitter: fitter, progress: progress}
		if err := s.run(ctx); err != nil {
			return p, nil, err
		}
		*kind.in(&p.Model) = s.Chosen
		all = append(all, s.Validation)
	}
	return p, all, nil
}

// A penalty is one of the two kinds, and how its strengths are tried.
type penalty struct {
	name string
	in   func(*graph.Model) *float64
	of   func(*graph.Tuning) *float64
	// The strengths span so many powers of ten, with so many steps to each near the best.
	perDecade, decades int
}

var (
	lasso = penalty{"L1", func(m *graph.Model) *float64 { return &m.L1 }, func(t *graph.Tuning) *float64 { return &t.L1 }, 8, 10}
	ridge = penalty{"L2", func(m *graph.Model) *float64 { return &m.L2 }, func(t *graph.Tuning) *float64 { return &t.L2 }, 4, 14}
)

// with returns m with this penalty at a strength, and without any other that has yet to be chosen.
func (kind penalty) with(m graph.Model, strength float64) graph.Model {
	m.L1, m.L2 = m.Penalties()
	*kind.in(&m) = strength
	return m
}

// failure adds the cure to the reason why the penalty could not be chosen.
func (kind penalty) failure(cause error) error {
	if kind.name == lasso.name {
		return message.Errorf("%w: give Model.L1 a number", cause)
	}
	return message.Errorf("%w: give Model.L2 a number", cause)
}
