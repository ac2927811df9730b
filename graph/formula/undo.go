package formula

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/internal/syntax"
)

// inverses undo the functions that a target may be under.
var inverses = map[string]string{
	"log": "exp(%s)", "ln": "exp(%s)", "log2": "2**(%s)", "log10": "10**(%s)", "log1p": "expm1(%s)",
	"exp": "log(%s)", "sqrt": "(%s)**2", "-": "-(%s)",
}

// undoing has what undoes an operator whose left, and whose right, operand holds the
// target. The first verb is the value, and the second the other operand.
var undoing = map[string][2]string{
	"+": {"(%s) - (%s)", "(%s) - (%s)"}, "-": {"(%s) + (%s)", "-(%s) + (%s)"},
	"*": {"(%s) / (%s)", "(%s) / (%s)"}, "/": {"(%s) * (%s)", "(%[2]s) / (%[1]s)"},
}

// undo returns the target's formula, given the value of a side that holds it. It
// returns "" if that side cannot be undone.
func undo(side *syntax.Node, value string) string {
	holds := func(n *syntax.Node) bool { return len(freeNames([]syntax.Statement{{Value: n}})) > 0 }
	switch {
	case side.Kind == syntax.Name:
		return value
	case side.Kind == syntax.Group:
		return undo(side.Args[0], value)
	case len(side.Args) == 1 && inverses[side.Op] != "":
		return undo(side.Args[0], fmt.Sprintf(inverses[side.Op], value))
	case side.Kind == syntax.Binary && undoing[side.Op][0] != "" && holds(side.Args[0]) != holds(side.Args[1]):
		i := slices.IndexFunc(side.Args, holds)
		return undo(side.Args[i], fmt.Sprintf(undoing[side.Op][i], value, side.Args[1-i].Text()))
	}
	return ""
}
