// Package syntax reads Python: the part that formulas are written in, and whole files.
// Its tree is the text as it was typed: no name is looked up, and nothing is simplified.
package syntax

// A Statement is an expression, or an assignment of one.
type Statement struct {
	Target *Node  // a Name, a Tuple of them or an Index of one; nil if there is none
	Op     string // "=", "+=" and so on
	Value  *Node
	Span   // points at Op
}

// A Kind is a form of expression or statement.
type Kind int

// The kinds, with what Op and Args hold.
const (
	Number    Kind = iota // Op, as typed
	Name                  // Op
	String                // 'Op'
	Unary                 // Op Args[0]
	Binary                // Args[0] Op Args[1]
	Call                  // Op(Args...)
	Method                // Args[0].Op(Args[1:]...)
	Attribute             // Args[0].Op
	Index                 // Args[0][Args[1:]...]
	Slice                 // Args[0]:Args[1]:Args[2], with nil for each that is left out
	List                  // [Args...]
	Tuple                 // Args..., with its parentheses if it has them
	Group                 // (Args[0])

	// Only files have the rest.

	Dict          // {Args[0]: Args[1], Args[2]: Args[3], …}, with nil for the key of **other
	Starred       // Op Args[0], where Op is * or **
	Conditional   // Args[0] if Args[1] else Args[2]
	Format        // the Strings and Groups of an f-string; a Group's Label is its format
	Comprehension // the loops Args[0], which yield the items; Op is list, dict, set or empty
	Assignment    // Args[0] Op Args[1], or with more targets before the value
	Block         // the statements Args
	Keyword       // a statement that begins with Op: see [ParseFile]
	Invalid       // a statement with a fault, which Op describes; its Label is what it would define
)

// A Node is an expression, or a statement of a file. Its span points at its operator, or its function's name.
type Node struct {
	Kind   Kind
	Op     string
	Args   []*Node
	Module string // what comes before a Name or a Call, as "np.linalg" does
	Label  string // of an argument that was given as label=value; it lies outside the span
	Span
}

// Walk calls visit with n, and then with each node inside it from left to right.
func Walk(n *Node, visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, arg := range n.Args {
		Walk(arg, visit)
	}
}

// Names returns the names that n uses, each once.
func Names(n *Node) (names []string) {
	seen := map[string]bool{}
	Walk(n, func(n *Node) {
		if n.Kind == Name && !seen[n.Op] {
			seen[n.Op], names = true, append(names, n.Op)
		}
	})
	return names
}

// Assigned returns the names that s defines or changes.
func (s Statement) Assigned() []string {
	if s.Target != nil && s.Target.Kind == Index {
		return Names(s.Target.Args[0])
	}
	return Names(s.Target)
}
