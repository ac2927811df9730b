package formula

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/syntax"
)

// note tells readers of the graph that n is an input, or the result of a named function.
func (m *emitter) note(e *expr, n *G.Node) {
	c := callBuilder{emitter: m, Call: node.Call{Function: e.function, Sizes: e.shape.symbols()}, result: n}
	switch {
	case e.body == nil && e.text != "": // an input has only its sizes
	case e.function == "index":
		c.Args = append([]*syntax.Node{c.operand(e.args[0])}, each(e.args[1].items, c.option)...)
	case syntax.IsName(e.function) && !isInternal(e.function):
		for i, p := range functions[e.function].parameters() {
			c.add(p, e.args[i])
		}
	default:
		return
	}
	if !c.failed {
		m.scope.Notes().Calls[n] = c.Call
	}
}

// A callBuilder turns the arguments of a call into those of a [node.Call].
type callBuilder struct {
	*emitter
	node.Call
	result *G.Node
	failed bool // an argument is neither an earlier node nor fixed by the text
}

// add appends an argument, unless it is an option that has its default.
func (c *callBuilder) add(p parameter, e *expr) {
	if !p.isOption() {
		c.Args = append(c.Args, c.operand(e))
	} else if option := c.option(e); p.fallback == "" {
		c.Args = append(c.Args, option)
	} else if option.Op != p.fallback {
		option.Label = p.name
		c.Args = append(c.Args, option)
	}
}

func (c *callBuilder) operand(e *expr) *syntax.Node {
	switch n := c.nodes[e]; {
	case e.isSequence():
		return &syntax.Node{Kind: syntax.List, Args: each(e.items, c.operand)}
	case n != nil && c.order[n] < c.order[c.result]:
		c.Operands = append(c.Operands, n)
		return node.Operand
	case e.form == word, e.number != nil:
		return c.option(e)
	}
	c.failed = true
	return nil
}

var sequenceKinds = map[form]syntax.Kind{list: syntax.List, tuple: syntax.Tuple, slice: syntax.Slice}

func (c *callBuilder) option(e *expr) *syntax.Node {
	switch kind, hasItems := sequenceKinds[e.form]; {
	case hasItems:
		return &syntax.Node{Kind: kind, Args: each(e.items, func(item *expr) *syntax.Node {
			if e.form == slice && item.isNone() {
				return nil
			}
			return c.option(item)
		})}
	case e.text != "":
		return &syntax.Node{Kind: syntax.Name, Op: e.text}
	case e.length != nil:
		return &syntax.Node{Kind: syntax.Name, Op: e.length.symbol}
	case (e.function == "-" || e.function == "+") && e.args[0].length != nil && e.args[1].number != nil:
		return &syntax.Node{Kind: syntax.Binary, Op: e.function, Args: each(e.args, c.option)}
	case e.isScalar() && e.known:
		return &syntax.Node{Kind: syntax.Number, Op: formatNumber(new(calculator).run(e, nil)[0])}
	}
	c.failed = true
	return &syntax.Node{}
}
