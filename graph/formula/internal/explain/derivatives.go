package explain

import (
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// A line is one of an explanation's results.
type line struct {
	name, latex string
	term        *algebra.Term
}

func termsOf(lines []line) []*algebra.Term {
	return each(lines, func(l line) *algebra.Term { return l.term })
}

const latexLoss = `\mathcal{L}`

func latexGradient(name string) string {
	return `\nabla_{` + algebra.LaTeXName(name) + "} " + latexLoss
}

// readGradient returns the line of the loss, and one for each parameter.
func readGradient(g *graph.Graph, isFunction func(string) bool) (*reader, []line, error) {
	derivatives, err := g.Derivatives()
	if err != nil {
		return nil, nil, err
	}
	r := newReader(g)
	r.read(r.graph.Loss) // to learn which names it uses
	lines := []line{{name: "loss", latex: latexLoss}}
	if r.used["loss"] {
		lines[0].name = r.Fresh("loss")
	}
	for _, p := range g.Params {
		r.Reserve("d" + p.Name())
		lines = append(lines, line{name: "d" + p.Name(), latex: latexGradient(p.Name())})
	}
	r.nameDefinitions(each(lines, func(l line) string { return l.name }), isFunction)
	lines[0].term = r.read(r.graph.Loss).Term
	r.Authored()
	r.backward = true
	r.nameSteps(derivatives)
	for i, term := range r.readAll(derivatives) {
		lines[1+i].term = term
	}
	return r, lines, nil
}

func (r *reader) readAll(nodes G.Nodes) []*algebra.Term { return each(each(nodes, r.read), r.Fill) }

// nameSteps finds the steps of backpropagation that several others use. From then
// on they are read whole, as dS for the gradient in the author's S, or as delta1.
func (r *reader) nameSteps(derivatives G.Nodes) {
	for _, n := range r.narrowingLayers() {
		r.steps[n.Deriv()] = r.Fresh("d" + r.defined[n])
	}
	forward := maps.Clone(r.readings)
	recurring := r.Recurring(r.readAll(derivatives))
	nodes := node.Sorted(r.graph.Loss)
	steps := map[*algebra.Term]*G.Node{} // the node of the loss whose gradient each is
	for _, n := range nodes {
		core := r.recurringGradient(n, recurring)
		if core != nil && r.defined[steps[core]] == "" {
			steps[core] = n
		}
	}
	count := 0
	for _, n := range nodes {
		switch {
		case steps[r.recurringGradient(n, recurring)] != n, r.steps[n.Deriv()] != "":
		case r.defined[n] != "":
			r.steps[n.Deriv()] = r.Fresh("d" + r.defined[n])
		default:
			count++
			r.steps[n.Deriv()] = r.Fresh(fmt.Sprint("delta", count))
		}
	}
	if len(r.steps) > 0 {
		r.readings = forward
	}
}

// narrowingLayers returns the author's Z = A @ W + b of a network that ends in one
// output. Simplifying would take those and their gradients apart, as outer products.
func (r *reader) narrowingLayers() (layers G.Nodes) {
	isProduct := func(n *G.Node) bool { return node.Decode(n).Kind == op.Contract }
	for _, d := range r.graph.Notes().Definitions {
		o := node.Decode(d.Node)
		isLayer := o.Kind == op.Add && d.Node.Deriv() != nil && slices.ContainsFunc(o.Operands, isProduct)
		if isLayer && !slices.Contains(layers, d.Node) {
			layers = append(layers, d.Node)
		}
	}
	if len(layers) < 2 || layers[0].Dims() < 2 {
		return nil
	}
	if last := layers[len(layers)-1].Shape(); len(last) == 2 && min(last[0], last[1]) > 1 {
		return nil
	}
	return layers
}

func (r *reader) recurringGradient(n *G.Node, recurring func(*algebra.Term) *algebra.Term) *algebra.Term {
	gradient, needed := r.readings[n.Deriv()]
	if !needed || n.Op() == nil {
		return nil
	}
	return recurring(gradient.Term)
}

// A curvature is the Hessian's line, or those of its product with the directions.
type curvature struct {
	lines      []line
	directions []line // each with a value that lets the text be pasted
}

func (r *reader) curvature(second graph.SymbolicHessian) (c curvature) {
	r.originals, r.backward = second.Originals, false // turned round twice, sums are in order
	params, one := r.graph.Params, len(r.graph.Params) == 1
	directions := make([]algebra.Array, len(params))
	for i, p := range params {
		name, shape := "v", r.read(p).Shape
		if !one {
			name += "_" + p.Name()
		}
		name = r.Fresh(name)
		directions[i] = algebra.Whole(r.Variable(name, shape))
		if one && len(shape) == 0 {
			directions[i].Term = r.Number(1)
		}
		c.directions = append(c.directions, line{name: name, term: r.Fill(algebra.Array{Term: r.Number(1), Shape: shape})})
	}
	for n, i := range second.Directions {
		r.readings[n] = directions[i]
	}
	hessian := `\nabla^2 ` + latexLoss
	for i, p := range params {
		product := r.part(second.Products[i], directions[i].Shape)
		if matrix, ok := r.Matrix(product, directions[i].Term); ok && one {
			return curvature{lines: []line{{r.Fresh("hessian"), hessian, r.Fill(matrix)}}}
		}
		latex := hessian + `\,` + algebra.LaTeXName(c.directions[i].name)
		if !one {
			latex = "(" + hessian + `\,v)_{` + algebra.LaTeXName(p.Name()) + "}"
		}
		c.lines = append(c.lines, line{r.Fresh("H" + c.directions[i].name), latex, r.Fill(product)})
	}
	return c
}

// part reads a parameter's part of the product, which has no node if it is zero.
func (r *reader) part(n *G.Node, shape algebra.Shape) algebra.Array {
	if n == nil {
		return algebra.Array{Term: r.Number(0), Shape: shape}
	}
	return r.read(n)
}
