package homework

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// locate adds to a report the slips that edits mend or, failing that, the first value that goes wrong.
func (c *checker) locate(ctx context.Context, r *run, wrong []*claim, report *Report) {
	if c.mend(ctx, r, report); report.Slips != nil {
		return
	}
	again, t := c.traced(r.draw)
	if again.differentiate() != nil || len(again.claims) != len(r.claims) {
		return
	}
	first := again.claims[r.place(wrong[0])]
	feeding := again.machine.Sources(first.hand.cells)
	statement, reason := c.statements[c.first[topName(first.hand.name)]], first.hand.name+" is made here."
	if places := feeding.Places(); places != nil {
		statement = places[len(places)-1].Statement
	}
	if a, ok := first.hand.value.(*python.Array); ok && c.inFile(t.writers[a]) {
		statement = t.writers[a]
	}
	if b, of := t.firstWrong(again, feeding); b != nil && c.inFile(b.statement) {
		statement, reason = t.writers[b.array], fmt.Sprintf("%s is the first value that goes wrong: it is not the gradient for %s.", b.name, of)
	}
	at := statement.Span
	at.At = at.From
	report.Formula, report.Slips = statement.Text(), []Slip{c.slip(at, reason+" No small change mends it.")}
}

func topName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

// How likely a statement is to hold the slip, the likeliest first.
const (
	feedsOnlyWrong = iota // or it only moves numbers, so that the tape cannot tell
	feedsOthers           // it feeds a right claim too, or no claim
	feedsLoss
	ranks
)

// suspects returns the file's statements that a run ran, by rank.
func (p *program) suspects(r *run, t *trace, wrong []*claim) (ranked [ranks][]*suspect) {
	expressions := func(cells []tape.Cell) map[*syntax.Node]bool {
		all := map[*syntax.Node]bool{}
		for _, place := range r.machine.Sources(cells).Places() {
			all[place.Expression] = true
		}
		return all
	}
	var wrongCells, rightCells []tape.Cell
	for _, c := range r.claims {
		if slices.ContainsFunc(wrong, func(w *claim) bool { return w.of.name == c.of.name }) {
			wrongCells = append(wrongCells, c.hand.cells...)
		} else {
			rightCells = append(rightCells, c.hand.cells...)
		}
	}
	forward, feedsWrong, feedsRight := expressions([]tape.Cell{r.loss}), expressions(wrongCells), expressions(rightCells)
	misshapen := wrong == nil || slices.ContainsFunc(wrong, func(c *claim) bool { return !c.fits() })
	for _, statement := range t.statements {
		if !p.inFile(statement) || statement.Kind == syntax.Keyword && statement.Op != "return" || statement.Op == "print" {
			continue
		}
		s := &suspect{Node: statement, values: t.values, names: t.names(r.machine, statement), library: "np", misshapen: misshapen}
		var seen [ranks]bool
		for _, at := range edit.Sites(statement) {
			if a, ok := t.values[at.Node].(*python.Array); ok && a.Torch {
				s.library = "torch"
			}
			switch n := at.Node; {
			case forward[n]:
				seen[feedsLoss] = true
			case feedsRight[n]:
				seen[feedsOthers] = true
			case feedsWrong[n]:
				seen[feedsOnlyWrong] = true
			}
			if at.Kind < syntax.Assignment && at.Kind != syntax.Format {
				s.sites = append(s.sites, at)
			}
		}
		rank := slices.Index(seen[:], true)
		if rank < 0 && t.clock[statement] < r.forwardEnd() {
			rank = feedsOthers
		}
		s.feedsLoss = rank == feedsLoss
		ranked[max(0, rank)] = append(ranked[max(0, rank)], s)
	}
	return ranked
}

// forwardEnd returns the ID at which the loss, or the last output, was known.
func (r *run) forwardEnd() (id int32) {
	if len(r.upstream) == 0 {
		return r.loss.ID
	}
	for name := range r.upstream {
		for _, c := range cellsOf(r.watched[name]) {
			id = max(id, c.ID)
		}
	}
	return id
}
