package gradcheck

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

const (
	// searchRows are enough to tell edits apart. No round number is taken for this N.
	searchRows = 61
	// maxTrials bounds the edited formulas of one search, and maxWork the bytes in
	// all of them, or the like in arithmetic: each about a second's worth.
	maxTrials = 4000
	maxWork   = 2_000_000
	// numbersPerByte of the data are computed with in the time that it takes to read one.
	numbersPerByte = 200
	// maxLeads is how many edits that may be half a cure are followed up.
	maxLeads = 3
)

// A repair is a formula that passes, and the edits that led to it. Their carets
// point into the first text.
type repair struct {
	text  string
	edits []edit.Edit
}

// repair returns the typed formula with the least change that passes at fresh
// points, and at the point where it failed. It returns nil if it finds none.
func (c *checker) repair(ctx context.Context, failed *point) *repair {
	verify := func(text string) bool { return c.passes(ctx, text, failed) }
	subjects := []*subject{c.subject}
	if few, err := newSubject(ctx, c.given.model, fewRows(c.given.data, searchRows)); err == nil {
		defer few.close()
		subjects = slices.Insert(subjects, basic.OneIf(c.countsRows()), few)
	}
	for _, on := range subjects {
		if s := c.newSearch(ctx, on, verify); s != nil {
			return s.mend(s.draft(c.text), mostSlips)
		}
	}
	return nil
}

// countsRows reports whether the formula may have a numeral for N, 2N or N/2, and
// so be right only on all the rows.
func (c *checker) countsRows() (counts bool) {
	rows := float64(c.given.data.X.Shape()[0])
	statements, _ := syntax.Parse(c.text)
	for _, s := range statements {
		for _, at := range edit.Sites(s.Value) {
			x, err := strconv.ParseFloat(at.Op, 64)
			counts = counts || err == nil && at.IsFactor() && slices.Contains([]float64{rows, 2 * rows, rows / 2}, x)
		}
	}
	return counts
}

func (c *checker) passes(ctx context.Context, text string, failed *point) bool {
	goals := c.goals(text)
	points, _, err := c.points(ctx, goals)
	again := *failed
	points = append(points, &again)
	if err != nil || unreached(goals) != "" || evaluate(c.read(text).at, points) != nil {
		return false
	}
	return !slices.ContainsFunc(points, func(p *point) bool {
		coordinates, err := c.judgeEntries(ctx, p, p.worst(maxSuspects))
		return err != nil || slices.ContainsFunc(coordinates, Coordinate.handFails)
	})
}

// A search tries edits of a formula at some points.
type search struct {
	*checker
	done      func() bool
	points    []*point
	constants []edit.Constant
	snippets  map[*version][]snippet
	verify    func(text string) bool
	trials    int
	work      int
}

// newSearch returns nil unless the typed formula is wrong on the subject.
func (c *checker) newSearch(ctx context.Context, on *subject, verify func(string) bool) *search {
	own := *c
	own.subject = on
	s := &search{checker: &own, verify: verify, snippets: map[*version][]snippet{}}
	s.done = func() bool { return s.trials > maxTrials || s.work > maxWork || ctx.Err() != nil }
	var err error
	if s.points, _, err = own.points(ctx, own.goals(c.text)); err != nil || s.draft(c.text).faults == 0 {
		return nil
	}
	s.constants = own.constants(s.points)
	return s
}

// try returns the values of an edit of d at one point, or nil.
func (s *search) try(d *draft, p *point, changes ...edit.Change) []float64 {
	s.trials++
	s.work += len(d.text) + (len(p.autodiff)*searchRows+p.on.data.X.Size())/numbersPerByte
	if s.done() {
		return nil
	}
	values, _ := s.read(d.edited(changes...)).at(p)
	return values
}

// mend returns a repair of d by at most the given number of steps. Each kind of
// edit is tried in turn, and within a kind the least comes first. Only if none is
// the whole cure does it go on from those that mend a part, or lead nearer.
func (s *search) mend(d *draft, steps int) *repair {
	if d.faults == 0 {
		if s.verify(d.text) {
			return &repair{text: d.text}
		}
		s.trials += maxTrials / maxLeads // it is costly, and the search is misled
		return nil
	}
	if steps == 0 || s.done() {
		return nil
	}
	var partial, leads [][]edit.Edit
	for _, kind := range []func(*draft) [][]edit.Edit{s.localEdits, s.chainRuleEdits, s.fittedEdits, s.snippetEdits} {
		for _, edits := range kind(d) {
			switch next := s.promising(d, edits); {
			case next == nil:
			case next.faults == 0:
				if found := s.follow(d, edits, steps); found != nil {
					return found
				}
			case next.improves(d) && len(next.wrongParts()) < len(d.wrongParts()):
				partial = append(partial, edits)
			case edits[0].Removed != nil && !next.improves(d): // another edit says what should stand there
			case next.improves(d), s.hasTheTerms(next) && !s.hasTheTerms(d):
				leads = append(leads, edits)
			}
		}
	}
	leads = append(partial, leads...)
	for _, edits := range leads[:min(len(leads), maxLeads)] {
		if found := s.follow(d, edits, steps); found != nil {
			return found
		}
	}
	return nil
}

// follow makes some edits together, and mends the result.
func (s *search) follow(d *draft, edits []edit.Edit, steps int) *repair {
	all := edit.Together(edits)
	found := s.mend(s.draft(d.edited(all.Changes...)), steps-1)
	if found != nil {
		for i := range found.edits {
			found.edits[i].At = all.Before(found.edits[i].At)
		}
		if len(found.edits) > 0 {
			if rest, ok := strings.CutPrefix(found.edits[0].Why, "The "); ok {
				found.edits[0].Why = "After that, the " + rest
			}
		}
		found.edits = slices.Concat(edits, found.edits)
	}
	return found
}

// promising returns the edited draft, unless one point shows that it is no better.
func (s *search) promising(d *draft, edits []edit.Edit) *draft {
	changes := edit.Together(edits).Changes
	values := s.try(d, d.worst, changes...)
	if values == nil {
		return nil
	}
	glance := &draft{reading: d.reading, wrong: d.wrong, values: map[*point][]float64{d.worst: values}}
	if len(d.worst.wrongEntries(values)) >= d.mostWrong && !s.hasTheTermsAt(glance, d.worst) {
		return nil
	}
	return s.draft(d.edited(changes...))
}

// hasTheTerms reports whether the first wrong part of d is made of the true terms,
// so that at most their multiples are wrong.
func (s *search) hasTheTerms(d *draft) bool { return s.hasTheTermsAt(d, s.points...) }

func (s *search) hasTheTermsAt(d *draft, points ...*point) bool {
	part := d.wrongParts()[0]
	e := s.gather(points, part)
	hand := e.column(0, func(p *point) []float64 { return d.values[p] })
	if hand == nil {
		return false
	}
	columns, _ := s.termColumns(e, part, outerTerms(s.answer.derivatives[part.param]))
	if len(columns) < 2 {
		columns = []column{e.truth()}
	}
	multiples, ok := e.fit(hand, hand, columns...)
	return len(e) <= len(columns) || ok && slices.ContainsFunc(multiples, func(m float64) bool { return !vanishes(m) })
}
