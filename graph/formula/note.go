package formula

import (
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/syntax"
)

// note tells readers of the graph that n is an input, or the result of a named function.
func (m *emitter) note(e *expr, n *G.Node) {
	w := callWriter{emitter: m, result: n, ok: true}
	switch {
	case e.body == nil && e.text != "":
		w.WriteString(e.text)
	case e.function == "index":
		w.operand(e.args[0])
		w.sequence("[", e.args[1].items, w.option, "]")
	case syntax.IsName(e.function) && !isInternal(e.function):
		w.call(e)
	default:
		return
	}
	if w.ok {
		m.scope.Notes().Calls[n] = node.Call{Function: e.function, Operands: w.operands, Format: w.String(), Sizes: e.shape.symbols()}
	}
}

// A callWriter writes the format of a [node.Call].
type callWriter struct {
	*emitter
	strings.Builder
	result   *G.Node
	operands G.Nodes
	ok       bool // the call can be written in terms of earlier nodes
}

func (w *callWriter) call(e *expr) {
	w.WriteString(e.function)
	separator := "("
	for i, p := range functions[e.function].parameters() {
		arg := e.args[i]
		if p.isOption() && p.fallback != "" && spelling(arg) == p.fallback {
			continue
		}
		w.WriteString(separator)
		separator = ", "
		switch {
		case !p.isOption():
			w.operand(arg)
		case p.fallback != "":
			w.WriteString(p.name + "=")
			fallthrough
		default:
			w.option(arg)
		}
	}
	w.WriteString(")")
}

func (w *callWriter) sequence(open string, items []*expr, write func(*expr), closing string) {
	w.WriteString(open)
	for i, item := range items {
		if i > 0 {
			w.WriteString(", ")
		}
		write(item)
	}
	w.WriteString(closing)
}

func (w *callWriter) operand(e *expr) {
	switch n := w.nodes[e]; {
	case e.isSequence():
		w.sequence("[", e.items, w.operand, "]")
	case e.form == word:
		w.WriteString(e.text)
	case n != nil && w.order[n] < w.order[w.result]:
		w.WriteString("%s")
		w.operands = append(w.operands, n)
	case e.number != nil:
		w.WriteString(spelling(e))
	default:
		w.ok = false
	}
}

func (w *callWriter) option(e *expr) {
	switch e.form {
	case list:
		w.sequence("[", e.items, w.option, "]")
	case tuple:
		closing := ")"
		if len(e.items) == 1 {
			closing = ",)"
		}
		w.sequence("(", e.items, w.option, closing)
	case slice:
		for i, part := range e.items {
			if i == 1 || i == 2 && !part.isNone() {
				w.WriteString(":")
			}
			if !part.isNone() {
				w.option(part)
			}
		}
	default:
		w.WriteString(spelling(e))
		w.ok = w.ok && spelling(e) != ""
	}
}

// spelling returns the text of a word, an input or a fixed number, and otherwise "".
func spelling(e *expr) string {
	switch {
	case e.text != "":
		return e.text
	case e.length != nil:
		return e.length.symbol
	case (e.function == "-" || e.function == "+") && e.args[0].length != nil && e.args[1].number != nil:
		return spelling(e.args[0]) + " " + e.function + " " + spelling(e.args[1])
	case e.isScalar() && e.known:
		return formatNumber(new(calculator).run(e, nil)[0])
	}
	return ""
}
