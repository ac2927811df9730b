package gradcheck

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// longestSnippet is the most bytes that an edit takes from the true formulas. More
// would be the answer, and no longer a repair of the student's own.
const longestSnippet = 70

// maxSnippets is more pieces than any exercise's formulas have.
const maxSnippets = 200

// A snippet is a piece of the loss or of its true derivative.
type snippet struct {
	edit.Phrase
	formula.Array
	slopeOf string // the function of the loss whose derivative it is
	factor  bool   // it is one or two factors of a product in the derivative
}

// findSnippets returns the pieces that have a value, each once.
func (s *search) findSnippets(v *version) (snippets []snippet) {
	add := func(p edit.Phrase, factor bool) {
		if i := slices.IndexFunc(snippets, func(piece snippet) bool { return piece.Phrase == p }); i >= 0 {
			snippets[i].factor = snippets[i].factor || factor
			return
		}
		if len(p.Text) > longestSnippet || len(snippets) == maxSnippets {
			return
		}
		if x, ok := v.array(p.Text); ok {
			snippets = append(snippets, snippet{Phrase: p, Array: x, factor: factor})
		}
	}
	var roots []*syntax.Node
	if loss := v.evaluator.Loss(); loss != nil {
		for _, statement := range loss.Statements {
			roots = append(roots, statement.Target, statement.Value)
		}
	}
	for _, root := range slices.Concat(roots, s.answer.derivatives, s.answer.losses) {
		if root == nil {
			continue
		}
		for _, at := range edit.Sites(root) {
			if at.To-at.From <= longestSnippet && at.Label == "" {
				add(edit.PhraseOf(at.Node), at.IsFactor())
			}
			for _, condition := range conditions(at.Node) {
				add(edit.Phrase{Text: condition, Precedence: edit.Loose}, true)
			}
			for _, pair := range edit.Pairs(at.Node) {
				add(pair, true)
			}
		}
	}
	for i, piece := range snippets {
		if len(piece.Shape()) == 0 && s.isConstant(piece.Text) {
			snippets[i].factor = false // a fit finds it
		} else if piece.factor {
			snippets[i].slopeOf = s.slopeOf(piece)
		}
	}
	return snippets
}

// chainRuleEdits brings in the derivative of one of the loss's functions.
func (s *search) chainRuleEdits(d *draft) [][]edit.Edit {
	return s.editsWith(d, func(piece snippet) bool { return piece.slopeOf != "" })
}

// snippetEdits brings in any other piece of the true formulas.
func (s *search) snippetEdits(d *draft) [][]edit.Edit {
	return s.editsWith(d, func(piece snippet) bool { return piece.slopeOf == "" })
}

// editsWith returns the edits that use the chosen snippets: as a factor that is missing,
// or in place of a piece of the hand's.
func (s *search) editsWith(d *draft, chosen func(snippet) bool) [][]edit.Edit {
	v := d.worst.on
	if s.snippets[v] == nil {
		s.snippets[v] = s.findSnippets(v)
	}
	snippets := slices.DeleteFunc(slices.Clone(s.snippets[v]), func(piece snippet) bool { return !chosen(piece) })
	suspects := d.suspects()
	var edits []edit.Edit
	for _, at := range suspects {
		if s.done() {
			break
		}
		for _, piece := range snippets {
			if piece.factor {
				edits = append(edits, d.multiplications(at, piece)...)
			}
		}
		here := d.replacements(at, snippets)
		edits = append(edits, slices.Concat(here, edit.Everywhere(here, at, suspects))...)
	}
	return edit.LeastFirst(edits, func(e edit.Edit) int { return e.Changes[0].Size(d.text) })
}

func (s *search) isConstant(text string) bool {
	return s.given.number(text, s.points[0].w) == s.given.number(text, s.points[len(s.points)-1].w)
}

// multiplications multiplies and divides the value at s by a snippet.
func (d *draft) multiplications(at edit.Site, piece snippet) (edits []edit.Edit) {
	x, known := d.array(at.Node)
	inProduct := at.Parent != nil && at.Parent.Op == "@"
	misshapen := !known || d.misshapen
	inProduct = inProduct || misshapen && at.IsFactor()
	if !at.IsProduct() && !inProduct || at.Label != "" || at.Kind == syntax.Group && !inProduct || at.Op == "1" {
		return nil
	}
	own := edit.PhraseOf(at.Node)
	piece.Phrase = d.abbreviated(piece.Phrase, at.From)
	put := func(p edit.Phrase, cure string) {
		why := fmt.Sprintf("%s is missing: "+cure+".", piece.cause(), d.subject(at), piece.Text)
		e := edit.New(at.From, why, at.ReplacedBy(p))
		if inProduct && at.Parent.Args[0] == at.Node {
			e.Unlikeliness = len("(r * )") // X.T @ (r * t) is more usual than X.T * t @ r
		}
		edits = append(edits, e)
	}
	if misshapen || at.Kind == syntax.Number || len(piece.Shape()) < len(x.Shape()) || piece.SameShape(x) {
		put(edit.Product(own, "*", piece.Phrase), "multiply %s by %s")
		put(edit.Product(own, "/", piece.Phrase), "divide %s by %s")
	}
	if len(piece.Shape()) == 2 && (misshapen || piece.Shape()[0] == piece.Shape()[1]) {
		put(edit.Product(piece.Phrase, "@", own), "put %[3]s @ before %[2]s")
		put(edit.Product(own, "@", piece.Phrase), "follow %s by @ %s")
		edits[len(edits)-1].Unlikeliness += len("(X.T @ )") // X.T @ r is more usual than r @ X
	}
	return edits
}

// cause says what a snippet is, as a missing factor.
func (piece snippet) cause() string {
	switch {
	case piece.slopeOf != "":
		return "The derivative of " + piece.slopeOf
	case piece.Text == "penalised":
		return "The loss spares the intercept, so a factor"
	case len(piece.Shape()) == 0:
		return "The derivative of an outer function"
	}
	return "A factor of the chain rule"
}

// slopeOf returns the function in the loss whose derivative a snippet is, or "".
func (s *search) slopeOf(piece snippet) string {
	const step, near = 1e-6, 1e-4
	w := s.points[0].w
	values := s.given.value(piece.Text, w)
	if len(values) < 2 || s.done() {
		return ""
	}
	statements, _ := syntax.Parse(s.answer.lossText)
	for _, statement := range statements {
		for _, at := range edit.Sites(statement.Value) {
			if at.Kind != syntax.Call || len(at.Args) == 0 {
				continue
			}
			// The argument that varies may come last, as in maximum(0, z).
			for _, arg := range at.Args[:min(2, len(at.Args))] {
				s.work += statement.From + 2*(at.To-at.From)
				nudged := edit.Apply(at.Span, edit.Change{From: arg.From, To: arg.To, Text: fmt.Sprintf("(%s) + %v", arg.Text(), step)})
				slopes := s.given.value(fmt.Sprintf("%s(%s - %s) / %v", at.Source[:statement.From], nudged, at.Text(), step), w)
				if arg.Kind != syntax.Number && len(slopes) == len(values) && floats.Distance(slopes, values, math.Inf(1)) < near {
					return at.Op
				}
			}
		}
	}
	return ""
}

// replacements puts each snippet, and each of the hand's own names, in place of a
// piece of the same shape. A whole part is never replaced.
func (d *draft) replacements(at edit.Site, snippets []snippet) (edits []edit.Edit) {
	isWhole := func(part part) bool {
		return edit.Ungrouped(d.statements[part.index(d.statements)].Value) == at.Node
	}
	x, known := d.array(at.Node)
	if at.Kind == syntax.Group || at.Label != "" || slices.ContainsFunc(d.parts, isWhole) {
		return nil
	}
	tried := map[edit.Phrase]bool{}
	put := func(piece snippet) {
		if piece.Text == at.Text() || tried[piece.Phrase] {
			return
		}
		tried[piece.Phrase] = true
		opening := "This should be"
		if piece.slopeOf != "" {
			opening = piece.cause() + " is"
		}
		why := fmt.Sprintf("%s %s, not %s.", opening, piece.Text, at.Quote())
		e := edit.New(at.From, why, at.ReplacedBy(piece.Phrase))
		e.Unlikeliness = (at.To - at.From) / 2 // the same change reads better on a smaller piece
		edits = append(edits, e)
	}
	for _, s := range d.statements {
		if s.To < at.From && s.Target != nil && s.Target.Kind == syntax.Name && at.Kind == syntax.Name {
			put(snippet{Phrase: edit.PhraseOf(s.Target)})
		}
	}
	for _, piece := range snippets {
		if known && piece.SameShape(x) || at.Kind == syntax.Name && piece.Precedence == edit.Atomic || !known && at.IsProduct() {
			piece.Phrase = d.abbreviated(piece.Phrase, at.From)
			put(piece)
		}
	}
	return edits
}
