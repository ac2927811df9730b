package train

import (
	"context"
	"errors"

	"github.com/descent/descent/graph"
)

// Validated stands for a [graph.Model]'s L1 or L2, to have that chosen by cross-validation on
// the training rows.
const Validated = graph.Validated

// tune settles the numbers that the model leaves to the data: the strengths of its
// penalties, and the deviation that a robust loss is scaled by.
func (p *problem) tune(ctx context.Context) error {
	given := p.blank.model
	if given.NoData && (given.L1 == Validated || given.L2 == Validated) {
		return errors.New("the loss uses no data, so there is nothing to validate a penalty on: give its strength")
	}
	if err := p.choosePenalties(ctx, given); err != nil || !p.blank.structure.Robust {
		return err
	}
	if err := p.settleDeviation(ctx); err != nil {
		return err
	}
	return p.choosePenalties(ctx, given) // the best ones depend on the deviation
}

// choosePenalties fixes those of the given model that are to be validated: L1, and
// then L2 beside it.
func (p *problem) choosePenalties(ctx context.Context, given graph.Model) error {
	p.blank.model, p.validations = given, nil
	for _, kind := range []penalty{lasso, ridge} {
		if *kind.in(&p.blank.model) != Validated {
			continue
		}
		v, err := p.validate(ctx, kind)
		if err != nil {
			return err
		}
		*kind.in(&p.blank.model) = v.Chosen
		p.validations = append(p.validations, v)
	}
	return nil
}

// fixedModel returns the model without the penalties that have yet to be chosen.
func (p *problem) fixedModel() graph.Model {
	m := p.blank.model
	m.L1, m.L2 = m.Penalties()
	return m
}

// l1 returns the strength of that penalty as it stands.
func (p *problem) l1() float64 { return max(p.blank.model.L1, p.tuning.L1) }

// l2 returns the strength of that penalty as it stands.
func (p *problem) l2() float64 { return max(p.blank.model.L2, p.tuning.L2) }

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
