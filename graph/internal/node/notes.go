package node

import (
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/syntax"
)

// A Call says that a node, whatever ops make it up, is the result of a named
// function. Readers of the graph can then speak of it as its author did.
type Call struct {
	Function string         // as "softmax" or "index"; empty for an input
	Args     []*syntax.Node // without spans; a Number may have a sign, and a Name may be a constant's, as "arange(N)"
	Operands G.Nodes        // one for each [Operand] in Args, from left to right
	Sizes    []string       // of the node's axes, as "N" and "5"
}

// Operand stands for a node among the arguments of a [Call].
var Operand = &syntax.Node{Kind: syntax.Name, Op: "%s"}

// Format writes the call with a %s for each operand, as "softmax(%s, axis=1)".
func (c Call) Format() string {
	if c.Function == "index" {
		return Spell(c.Args[0]) + "[" + spellAll(c.Args[1:], ", ") + "]"
	}
	return c.Function + "(" + spellAll(c.Args, ", ") + ")"
}

// Spell writes one of the arguments of a [Call], without its label.
func Spell(arg *syntax.Node) string {
	switch arg.Kind {
	case syntax.List:
		return "[" + spellAll(arg.Args, ", ") + "]"
	case syntax.Tuple:
		if len(arg.Args) == 1 {
			return "(" + Spell(arg.Args[0]) + ",)"
		}
		return "(" + spellAll(arg.Args, ", ") + ")"
	case syntax.Slice:
		return strings.TrimSuffix(spellAll(arg.Args, ":"), ":") // the second colon needs a step
	case syntax.Binary:
		return spellAll(arg.Args, " "+arg.Op+" ")
	}
	return arg.Op
}

func spellAll(args []*syntax.Node, separator string) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		if arg != nil && arg.Label != "" {
			texts[i] = arg.Label + "=" + Spell(arg)
		} else if arg != nil {
			texts[i] = Spell(arg)
		}
	}
	return strings.Join(texts, separator)
}

// A Definition is a name that a model's author gave to a node.
type Definition struct {
	Name string
	Node *G.Node
}

// Notes are what a formula leaves on its graph, so that an explanation can use its words.
type Notes struct {
	Calls       map[*G.Node]Call
	Definitions []Definition // in the order of the text
}
