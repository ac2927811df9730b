package fused

import (
	"context"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A step is one stage of a run.
type step func() error

// A plan orders the work. Only its targets get memory of their own: the
// outputs, and whatever another value needs whole. Everything else lives for
// one tile, and is computed again if a later pass needs it.
type plan struct {
	targets []*value
	packed  map[*value]bool // fixed data, kept tile by tile
	done    map[*value]bool
	repeats map[*value]int
	passes  []*pass
	crew    *crew
}

// maxRepeats is how many passes compute a value before it is stored after all.
// Otherwise a long chain of sums would take time as its square.
const maxRepeats = 5

// schedule returns the steps to take once, and those to take in every run.
func schedule(ctx context.Context, outputs []*value, crew *crew) (setup, run []step) {
	p := &plan{packed: map[*value]bool{}, done: map[*value]bool{}, repeats: map[*value]int{}, crew: crew}
	p.findTargets(outputs)
	setup, run = p.order(true), p.order(false)

	// Passes over the same rows share packed data, so they must tile alike.
	tiles := map[int]int{}
	for _, ps := range p.passes {
		if tile := ps.bestTile(); !ps.invariant && (tiles[ps.rows] == 0 || tile < tiles[ps.rows]) {
			tiles[ps.rows] = tile
		}
	}
	for _, ps := range p.passes {
		if tiles[ps.rows] == 0 {
			tiles[ps.rows] = ps.bestTile()
		}
		ps.ctx = ctx
		ps.prepare(tiles[ps.rows], p.packed)
	}
	return setup, run
}

func (p *plan) findTargets(outputs []*value) {
	seen, targeted := map[*value]bool{}, map[*value]bool{}
	var visit func(v *value, streamed bool)
	visit = func(v *value, streamed bool) {
		if !seen[v] {
			seen[v] = true
			v.operands(visit)
			p.packed[v] = v.kind == load && v.invariant
		}
		if !streamed {
			p.packed[v] = false
		}
		if !targeted[v] && (!streamed || !v.tiled() || v.reduces() || p.packed[v]) {
			targeted[v] = true
			p.targets = append(p.targets, v)
		}
	}
	for _, v := range outputs {
		visit(v, false)
	}
}

// order returns the steps for the targets that are invariant, or for the rest.
// Cheap passes go first, so that the costly ones can each do more at once.
func (p *plan) order(invariant bool) (steps []step) {
	for {
		var candidates []*pass
		memo := map[*value]bool{}
		before := len(p.done)
		for _, v := range p.targets {
			if p.done[v] || v.invariant != invariant || !p.ready(v, memo) {
				continue
			}
			if !v.tiled() {
				steps = append(steps, v.steps()...)
				p.done[v] = true
				continue
			}
			i := slices.IndexFunc(candidates, func(ps *pass) bool { return ps.rows == v.height() })
			if i < 0 {
				i, candidates = len(candidates), append(candidates, &pass{rows: v.height(), invariant: invariant, crew: p.crew})
			}
			candidates[i].targets = append(candidates[i].targets, v)
			candidates[i].add(v, p.done)
		}
		if len(p.done) > before {
			continue
		}
		if len(candidates) == 0 {
			return steps
		}
		next := slices.MinFunc(candidates, func(a, b *pass) int { return a.work() - b.work() })
		for _, v := range next.values {
			if p.repeats[v]++; p.repeats[v] == maxRepeats && !slices.Contains(next.targets, v) {
				next.targets = append(next.targets, v)
			}
		}
		for _, v := range next.targets {
			p.done[v] = true
			if !p.packed[v] {
				v.whole = kernel.New(v.rows, v.cols)
			}
		}
		next.shareBuffers()
		p.passes = append(p.passes, next)
		steps = append(steps, next.run)
	}
}

// ready reports whether v can be computed now, given one more pass.
func (p *plan) ready(v *value, memo map[*value]bool) bool {
	ready, ok := memo[v]
	if !ok {
		ready = true
		v.operands(func(operand *value, streamed bool) {
			inline := streamed && operand.tiled() && !operand.reduces() && !p.packed[operand]
			ready = ready && (p.done[operand] || inline && p.ready(operand, memo))
		})
		memo[v] = ready
	}
	return ready
}
