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
	statement, reason := c.statements[c.first[topName(wrong[0].hand.name)]], wrong[0].hand.name+" is made here."
	for _, place := range r.machine.Sources(wrong[0].hand.cells).Places() {
		if c.inFile(place.Statement) {
			statement = place.Statement
		}
	}
	if w, of := c.firstWrong(ctx, r, wrong); w != nil {
		statement, reason = w.statement, fmt.Sprintf("%s is the first value that goes wrong: it should be the gradient for %s.", w.name, of)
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

// An expressions is a set of them.
type expressions map[*syntax.Node]bool

// feeding returns the expressions that computed some cells.
func (r *run) feeding(cells ...tape.Cell) expressions {
	all := expressions{}
	for _, place := range r.machine.Sources(cells).Places() {
		all[place.Expression] = true
	}
	return all
}

// suspects returns the file's statements that a run ran, by rank. One that feeds the
// loss is two suspects: the part that does, and the rest.
func (p *program) suspects(r *run, t *trace, wrong []*claim) (ranked [ranks][]*suspect) {
	var wrongCells, rightCells []tape.Cell
	for i, c := range r.claims {
		if slices.Contains(wrong, &r.claims[i]) {
			wrongCells = append(wrongCells, c.hand.cells...)
		} else {
			rightCells = append(rightCells, c.hand.cells...)
		}
	}
	forward, feedsWrong, feedsRight := r.feeding(r.loss), r.feeding(wrongCells...), r.feeding(rightCells...)
	used := r.machine.Sources(append(r.handCells(), r.loss))
	isUnused := func(a *python.Array) bool {
		r.machine.Work = 0
		cells := a.Cells()
		return len(cells) > 0 && cells[0].ID != 0 && !used.HasAny(cells)
	}
	misshapen := wrong == nil || slices.ContainsFunc(wrong, func(c *claim) bool { return !c.fits() })
	for _, statement := range t.statements {
		if !p.inFile(statement) || statement.Kind == syntax.Keyword && statement.Op != "return" || statement.Op == "print" {
			continue
		}
		rest := suspect{Node: statement, values: t.values, names: t.names(r.machine, statement), library: t.library(statement), misshapen: misshapen, isUnused: isUnused}
		ofLoss := rest
		ofLoss.feedsLoss = true
		ofLoss.sites, rest.sites = sites(statement, forward)

		onlyWrong, onlyMoves := false, true
		syntax.Walk(statement, func(n *syntax.Node) {
			onlyWrong = onlyWrong || feedsWrong[n] && !feedsRight[n] && !forward[n]
			onlyMoves = onlyMoves && !feedsRight[n] && !forward[n]
		})
		rank := feedsOthers
		if onlyWrong || onlyMoves && t.clock[statement] >= r.forwardEnd() {
			rank = feedsOnlyWrong
		}
		ranked[rank] = append(ranked[rank], &rest)
		if ofLoss.sites != nil {
			ranked[feedsLoss] = append(ranked[feedsLoss], &ofLoss)
		}
	}
	return ranked
}

// sites returns those of a statement that are in or under some expressions, and the rest.
func sites(statement *syntax.Node, of expressions) (inside, outside []edit.Site) {
	within := expressions{}
	for _, at := range edit.Sites(statement) {
		switch within[at.Node] = of[at.Node] || within[at.Parent]; {
		case at.Kind >= syntax.Assignment, at.Kind == syntax.Format:
		case within[at.Node]:
			inside = append(inside, at)
		default:
			outside = append(outside, at)
		}
	}
	return inside, outside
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
