package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// Undefined says which term of a typed loss, and which row, is to blame for a value
// or a slope that is not finite at the graph's weights. It returns "" if it finds none.
func Undefined(g *graph.Graph) string {
	ev, err := NewEvaluator(g)
	if err != nil || ev.loss == nil {
		return ""
	}
	u := &undefined{ev.loss, g}
	last := ev.loss.Statements[len(ev.loss.Statements)-1].Value
	if text := u.blame(last, -1); text != "" {
		return text
	}
	return u.blameSlope()
}

type undefined struct {
	loss  *Program
	graph *graph.Graph
}

// firstBad returns the row of n's first value that is bad, or -1 if it has no rows.
// If row is not negative, it looks only there.
func (u *undefined) firstBad(n *syntax.Node, row int, bad func(float64) bool) (at int, value float64, found bool) {
	a, ok := u.loss.Of(n)
	if !ok {
		return 0, 0, false
	}
	values, _ := a.At(u.graph.CopyWeights())
	sizes := a.Sizes()
	for i, v := range values {
		at = -1
		if len(sizes) > 0 && sizes[0] == "N" {
			at = i / (len(values) / a.Shape()[0])
		}
		if bad(v) && (row < 0 || at < 0 || at == row) {
			return at, v, true
		}
	}
	return 0, 0, false
}

// blame follows a value that is not finite back to where it arose.
func (u *undefined) blame(n *syntax.Node, row int) string {
	at, value, found := u.firstBad(n, row, func(v float64) bool { return !basic.Finite(v) })
	if !found {
		return ""
	}
	causes := n.Args
	for _, s := range u.loss.Statements {
		if n.Kind == syntax.Name && s.Target != nil && s.Target.Op == n.Op && s.To <= n.From {
			causes = []*syntax.Node{s.Value}
		}
	}
	for _, cause := range causes {
		if text := u.blame(cause, at); text != "" {
			return text
		}
	}
	return fmt.Sprintf("%s is %v%s", n.Quote(), value, u.place(n, at))
}

// blameSlope looks for a root or a power of zero that the parameters can move.
func (u *undefined) blameSlope() (text string) {
	for _, s := range u.loss.Statements {
		syntax.Walk(s.Value, func(n *syntax.Node) {
			if text != "" || !slices.Contains([]string{"sqrt", "**", "power"}, n.Op) {
				return
			}
			base, ok := u.loss.Of(n.Args[0])
			if _, _, whole := u.firstBad(n.Args[len(n.Args)-1], -1, func(p float64) bool { return p >= 1 }); !ok || !base.expr.differentiable || whole && len(n.Args) == 2 {
				return
			}
			if at, _, found := u.firstBad(n.Args[0], -1, func(v float64) bool { return v == 0 }); found {
				text = fmt.Sprintf("%s has no slope%s", n.Quote(), u.place(n, at))
			}
		})
	}
	return text
}

// place names a row, and the values that the numbers and columns in n have there.
func (u *undefined) place(n *syntax.Node, row int) (text string) {
	if row >= 0 {
		text = fmt.Sprintf(" in training row %d", row+1)
	}
	var values []string
	for _, name := range freeNames([]syntax.Statement{{Value: n}}) {
		if _, value, found := u.firstBad(name, row, func(float64) bool { return true }); found {
			if a, _ := u.loss.Of(name); len(a.Shape()) == 0 || row >= 0 && slices.Equal(a.Sizes(), []string{"N"}) {
				values = append(values, fmt.Sprintf("%s = %.6g", name.Op, value))
			}
		}
	}
	if len(values) > 0 {
		text += ", where " + strings.Join(values, " and ")
	}
	return text
}
