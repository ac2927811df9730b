// Package compiler turns operations on arrays into a program of kernel calls. It is the
// back end of package fused, and knows nothing of graphs or of derivatives.
//
// Each op describes itself to a [Builder], through the methods in array.go, selection.go
// and windows.go. [Builder.Compile] then plans the work and returns a [Program]. Start
// reading at value.go, which defines the three notions of the language: values, views
// and terms.
package compiler

import (
	"context"
	"slices"

	G "gorgonia.org/gorgonia"
)

// A Program computes its builder's outputs.
type Program struct {
	// Fallbacks are the nodes that it computes by a function given to [Builder.Call].
	Fallbacks G.Nodes

	setup, steps []step
	started      bool
	assumptions  []func() bool
	mistaken     *bool
}

// Compile plans and allocates all that the outputs need. A long run gives up once ctx,
// which may be nil, has ended.
func (b *Builder) Compile(ctx context.Context, crew *Crew) (*Program, error) {
	plan := newPlan(b.outputs, b.lanes())
	if err := plan.verify(); err != nil {
		return nil, err
	}
	setup, run := b.assemble(ctx, plan, crew)
	p := &Program{setup: setup, steps: slices.Concat(b.before, run, b.after), assumptions: b.assumptions, mistaken: b.mistaken}
	for _, v := range plan.values {
		if v.called {
			p.Fallbacks = append(p.Fallbacks, v.node)
		}
	}
	return p, nil
}

// Before adds a step to the start of each run.
func (b *Builder) Before(step func() error) { b.before = append(b.before, step) }

// After adds a step to the end of each run.
func (b *Builder) After(step func() error) { b.after = append(b.after, step) }

// Assume makes the program valid only for as long as a condition holds.
func (b *Builder) Assume(holds func() bool) { b.assumptions = append(b.assumptions, holds) }

// Guess is like Assume, for a condition that the caller can also do without. Once a guess
// has failed it reports false, and assumes nothing, so that not every run compiles again.
func (b *Builder) Guess(holds func() bool) bool {
	mistaken := b.mistaken
	if !*mistaken {
		b.Assume(func() bool {
			*mistaken = !holds()
			return !*mistaken
		})
	}
	return !*mistaken
}

// Valid reports whether the program's assumptions still hold.
func (p *Program) Valid() bool {
	for _, holds := range p.assumptions {
		if !holds() {
			return false
		}
	}
	return true
}

// Started reports whether the program has computed what never changes.
func (p *Program) Started() bool { return p.started }

// Run computes the outputs.
func (p *Program) Run() error {
	if !p.started {
		if err := runSteps(p.setup); err != nil {
			return err
		}
		p.setup, p.started = nil, true
	}
	return runSteps(p.steps)
}

func runSteps(steps []step) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
