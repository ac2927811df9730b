package compiler

import (
	"cmp"
	"slices"
)

// A scheduler groups terms into passes. A term joins the open pass over its rows as soon
// as the tiles that it needs are to be had there. When none can, the pass with the least
// work ahead of it is closed, so that the costly ones each do as much as possible at once.
type scheduler struct {
	ready    []*term
	open     []*openPass
	closed   []*pass
	heaviest map[int]int // the most work of any class, by its rows
}

// An openPass still takes the terms of its group.
type openPass struct {
	*pass
	group  group
	weight int
}

// A group is either the main terms over some number of rows, or the slight ones: weights
// that happen to have as many rows as the batch must not hold up its pass.
type group struct {
	rows   int
	slight bool
}

func (s *scheduler) groupOf(t *term) group {
	const slightShare = 64
	class := t.class.root()
	return group{class.rows, class.work < s.heaviest[class.rows]/slightShare}
}

// A wait is a term that needs another's result, either a tile at a time or all of it.
type wait struct {
	term     *term
	streamed bool
}

// schedule returns the passes for some terms, each of which comes after those it needs.
func schedule(terms []*term) []*pass {
	s := &scheduler{heaviest: map[int]int{}}
	for _, t := range terms {
		s.heaviest[t.rows()] = max(s.heaviest[t.rows()], t.class.root().work)
	}
	for _, t := range terms {
		if s.listWaits(t); t.waiting == 0 {
			s.ready = append(s.ready, t)
		}
	}
	for len(s.ready) > 0 || len(s.open) > 0 {
		if len(s.ready) == 0 {
			lightest := slices.MinFunc(s.open, func(a, b *openPass) int { return cmp.Compare(a.weight, b.weight) })
			s.open = slices.DeleteFunc(s.open, func(p *openPass) bool { return p == lightest })
			s.close(lightest.pass)
			continue
		}
		t := s.ready[0]
		s.ready = s.ready[1:]
		s.place(t)
	}
	return s.closed
}

// listWaits tells the terms that t needs, and that have yet to be placed, about t. Open
// passes may close in any order, so t may follow a term tile by tile only within one group.
func (s *scheduler) listWaits(t *term) {
	await := func(earlier *term, streamed bool) {
		if earlier != nil && earlier.pass == nil {
			earlier.waits = append(earlier.waits, wait{t, streamed && s.groupOf(earlier) == s.groupOf(t)})
			t.waiting++
		}
	}
	t.operands(func(v *value, streamed bool) { await(v.last(), streamed) })
	if earlier := t.previous; earlier != nil {
		await(earlier, t.at[result].of.period != 0 || t.reduces() && earlier.reduces())
	}
}

func (s *scheduler) place(t *term) {
	if t.kind == host {
		alone := &pass{rows: 1, tile: 1}
		alone.add(t)
		s.close(alone)
		return
	}
	group := s.groupOf(t)
	i := slices.IndexFunc(s.open, func(p *openPass) bool { return p.group == group })
	if i < 0 {
		i, s.open = len(s.open), append(s.open, &openPass{pass: &pass{rows: group.rows}, group: group})
	}
	s.open[i].add(t)
	s.open[i].weight = max(s.open[i].weight, t.class.root().work)
	s.release(t, true)
}

func (s *scheduler) close(p *pass) {
	s.closed = append(s.closed, p)
	for _, t := range p.terms {
		s.release(t, false)
	}
}

func (s *scheduler) release(t *term, streamed bool) {
	for _, w := range t.waits {
		if w.streamed == streamed {
			if w.term.waiting--; w.term.waiting == 0 {
				s.ready = append(s.ready, w.term)
			}
		}
	}
}
