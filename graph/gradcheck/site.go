package gradcheck

import "github.com/descent/descent/graph/internal/syntax"

// A site is a node with its parent, which is nil for a whole statement.
type site struct {
	*syntax.Node
	parent *syntax.Node
}

// sites returns root and every node inside it, each before its own parts.
func sites(root *syntax.Node) []site {
	all := []site{{root, nil}}
	syntax.Walk(root, func(n *syntax.Node) {
		for _, arg := range n.Args {
			if arg != nil {
				all = append(all, site{arg, n})
			}
		}
	})
	return all
}

// least returns the precedence that a phrase needs to stand in s without parentheses.
func (s site) least() int {
	if s.parent == nil {
		return loose
	}
	first := s.parent.Args[0] == s.Node
	switch kind := s.parent.Kind; {
	case kind == syntax.Unary, s.parent.Op == "**" && !first:
		return negating
	case kind == syntax.Binary && first && precedence(s.parent) != raising:
		return max(adding, precedence(s.parent))
	case kind == syntax.Binary:
		return precedence(s.parent) + 1
	case first && (kind == syntax.Method || kind == syntax.Attribute || kind == syntax.Index):
		return atomic
	}
	return loose
}

// isProduct reports whether s is a whole product, and not a factor of a longer one.
func (s site) isProduct() bool {
	return s.least() <= adding || precedence(s.parent) == adding
}

// summands returns the terms that n adds up, or else n itself.
func (s site) summands() []site {
	switch {
	case s.Kind == syntax.Group:
		return site{s.Args[0], s.Node}.summands()
	case precedence(s.Node) == adding:
		return append(site{s.Args[0], s.Node}.summands(), site{s.Args[1], s.Node})
	}
	return []site{s}
}

// subtracted reports whether s comes after the minus of a difference.
func (s site) subtracted() bool { return s.follows() && s.parent.Op == "-" }

// follows reports whether s comes after the sign of a sum or a difference.
func (s site) follows() bool {
	return s.parent != nil && precedence(s.parent) == adding && s.parent.Args[1] == s.Node
}

func (s site) isFactor() bool { return s.parent != nil && precedence(s.parent) == multiplying }
