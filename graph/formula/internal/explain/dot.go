package explain

import (
	"fmt"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
)

// DOT returns the graph of g's loss and gradient in Graphviz's language.
func DOT(g *graph.Graph) (string, error) {
	derivatives, err := g.Derivatives()
	if err != nil {
		return "", err
	}
	const blue, orange = "#dbe9f6", "#fde6cc"
	d := drawing{ids: map[*G.Node]int{}}
	d.printf("digraph descent {")
	d.printf(`	node [shape=box, style="rounded,filled", fontname=Helvetica];`)
	d.printf(`	edge [fontname=Helvetica, fontsize=10];`)
	d.result("loss", g.Loss, blue)
	for i, derivative := range derivatives {
		d.result("∂loss/∂"+g.Params[i].Name(), derivative, orange)
	}
	d.printf("}")
	return d.String(), nil
}

// A drawing numbers its boxes as it meets them, since gorgonia's own numbers
// differ from run to run.
type drawing struct {
	strings.Builder
	ids   map[*G.Node]int
	boxes int
}

func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// box draws a box with a title, and under it the shape of an array.
func (d *drawing) box(title string, shape []int, attributes string) (id int) {
	label := dotEscapes.Replace(syntax.Printable(title))
	if len(shape) > 0 {
		label += `\n` + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "×")
	}
	d.boxes++
	d.printf(`	n%d [label="%s", %s];`, d.boxes, label, attributes)
	return d.boxes
}

func (d *drawing) result(name string, n *G.Node, colour string) {
	from := d.node(n, colour)
	d.printf("	n%d -> n%d;", from, d.box(name, n.Shape(), fmt.Sprintf("fillcolor=%q, penwidth=2.5", colour)))
}

// node draws n and what it needs, unless they are drawn already.
func (d *drawing) node(n *G.Node, colour string) (id int) {
	if id, ok := d.ids[n]; ok {
		return id
	}
	o := node.Decode(n)
	if len(node.Children(n)) == 0 {
		d.ids[n] = d.box(n.Name(), n.Shape(), "fillcolor=white, shape=ellipse")
		return d.ids[n]
	}
	from := make([]int, len(o.Operands))
	for i, operand := range o.Operands {
		from[i] = d.node(operand, colour)
	}
	title := o.Name
	switch count := len(o.Indices); {
	case o.Kind == op.Contract:
		title = strings.ReplaceAll(op.SpellProduct(o.Labels, len(o.Sizes)-len(o.Axes)), ", %s", "")
	case count > 3:
		title += fmt.Sprintf(" [%d %d … %d]", o.Indices[0], o.Indices[1], o.Indices[count-1])
	case count > 0:
		title += fmt.Sprint(" ", o.Indices)
	}
	d.ids[n] = d.box(title, n.Shape(), fmt.Sprintf("fillcolor=%q", colour))
	for i, id := range from {
		order := ""
		if len(from) > 1 && title != "+" && title != "*" {
			order = fmt.Sprintf(" [label=%d]", i+1)
		}
		d.printf("	n%d -> n%d%s;", id, d.ids[n], order)
	}
	return d.ids[n]
}
