package gradcheck

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// localEdits returns the edits that need nothing but the formula itself.
func (s *search) localEdits(d *draft) [][]edit.Edit {
	edits := s.relabellings(d)
	suspects, functions := d.suspects(), s.answer.functions()
	for _, at := range suspects {
		here := slices.Concat(edit.Swaps(at, functions), edit.Reorderings(at), edit.Removals(at, d.statements), edit.Omissions(at), edit.Regroupings(at), d.rectifications(at), d.outerProducts(at), d.wrappings(at))
		edits = append(edits, slices.Concat(s.rescaling(d, at), here, edit.Everywhere(here, at, suspects))...)
	}
	return edit.LeastFirst(edits, edit.Edit.Growth)
}

// rectifications puts the slope of a rectifier in place of its output, as (Z > 0) for
// the loss's A = maximum(0, Z).
func (d *draft) rectifications(s edit.Site) []edit.Edit {
	value := s.Node
	if loss := d.given.evaluator.Loss(); loss != nil && s.Kind == syntax.Name {
		if i := definition(loss.Statements, s.Op); i >= 0 {
			value = loss.Statements[i].Value
		}
	}
	cases := conditions(value)
	if cases == nil || value.Op != "relu" && value.Op != "maximum" {
		return nil
	}
	why := fmt.Sprintf("The derivative of %s is (%s), not %s.", value.Op, cases[0], s.Quote())
	e := edit.New(s.From, why, s.ReplacedBy(edit.Phrase{Text: cases[0], Precedence: edit.Loose}))
	e.Unlikeliness = -e.Growth() // however long, it reads better than sign(A)
	return []edit.Edit{e}
}

// outerProducts reads a @ b.T as a textbook does, whose vectors are columns.
func (d *draft) outerProducts(s edit.Site) []edit.Edit {
	if !d.misshapen || s.Op != "@" {
		return nil
	}
	right := edit.Ungrouped(s.Args[1])
	if edit.IsTranspose(right) {
		right = right.Args[0]
	}
	outer := fmt.Sprintf("outer(%s, %s)", edit.PhraseOf(s.Args[0]).Text, edit.PhraseOf(right).Text)
	return []edit.Edit{edit.New(s.At, "A vector has no transpose, and @ of two is one number: write "+outer+".", edit.Change{From: s.From, To: s.To, Text: outer})}
}

// wrappings applies something to the value at s, as far as its shape allows.
func (d *draft) wrappings(s edit.Site) (edits []edit.Edit) {
	x, known := d.array(s.Node)
	misshapen := !known || d.misshapen
	if s.Kind == syntax.Number || s.Parent != nil && s.Parent.Kind == syntax.Group || known && len(x.Shape()) == 0 && !d.varies(s.Node) {
		return nil
	}
	name := edit.Quote(s.Node)
	wrap := func(format, why string) { edits = append(edits, edit.Wrapping(s, format, why)) }
	wrap("sign(%s)", "This needs only the sign of "+name+".")
	wrap("abs(%s)", "This needs the size of "+name+", whatever its sign.")
	if s.Least() < edit.Atomic {
		wrap("%s**2", name+" should be squared.")
	}
	if s.IsFactor() && edit.PhraseOf(s.Node).Precedence == edit.Atomic {
		wrap("(1 - %s)", "This should be 1 - "+name+", not "+name+".")
		wrap("(%s - 1)", "This should be "+name+" - 1, not "+name+".")
	}
	if (!known || len(x.Shape()) == 2) && !edit.IsTranspose(s.Node) {
		wrap("%s.T", name+" needs a transpose.")
	}
	if !known || len(x.Shape()) == 1 {
		wrap("%s[:, None]", name+" must be a column here, to go with each row: write [:, None] after it.")
	}
	if misshapen {
		wrap("%s.ravel()", name+" must be a vector here: flatten it with .ravel().")
		wrap("diag(%s)", name+" belongs on the diagonal of a matrix.")
		for _, reduction := range []string{"sum", "mean"} {
			wrap(reduction+"(%s, axis=0)", "The rows of "+name+" must be added up: take their "+reduction+" with axis=0.")
			wrap(reduction+"(%s, axis=1)", "The columns of "+name+" must be added up: take their "+reduction+" with axis=1.")
			wrap(reduction+"(%s)", "The elements of "+name+" must be added up: take their "+reduction+".")
		}
	}
	if edit.IsCall(s.Node) && slices.Contains([]string{"sum", "mean", "max", "var", "std", "logsumexp"}, s.Op) {
		edits = append(edits, edit.MissingArguments(s, "axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True")...)
	}
	return edits
}

// relabellings reads y in the other usual coding of two classes.
func (s *search) relabellings(d *draft) []edit.Edit {
	targets := targetsOf(s.given.data)
	coded := func(low float64) bool {
		return !slices.ContainsFunc(targets, func(y float64) bool { return y != low && y != 1 })
	}
	e, other := edit.Edit{Why: "y is 0 or 1 here, and the formula is right for labels of ±1: write 2*y - 1 for y."}, "(2*y - 1)"
	if !coded(0) {
		e, other = edit.Edit{Why: "y is ±1 here, and the formula is right for labels of 0 or 1: write (y + 1)/2 for y."}, "((y + 1)/2)"
	}
	for _, statement := range d.statements {
		syntax.Walk(statement.Value, func(n *syntax.Node) {
			if n.Kind == syntax.Name && n.Op == "y" {
				e.Changes = append(e.Changes, edit.Change{From: n.From, To: n.To, Text: other})
			}
		})
	}
	if e.Changes == nil || !coded(0) && !coded(-1) {
		return nil
	}
	e.At = e.Changes[0].From
	return []edit.Edit{e}
}
