package edit

import "github.com/descent/descent/graph/internal/syntax"

// A Site is a node with its parent, which is nil for a whole statement.
type Site struct {
	*syntax.Node
	Parent *syntax.Node
}

// Sites returns root and every node inside it, each before its own parts.
func Sites(root *syntax.Node) []Site {
	all := []Site{{root, nil}}
	syntax.Walk(root, func(n *syntax.Node) {
		for _, arg := range n.Args {
			if arg != nil {
				all = append(all, Site{arg, n})
			}
		}
	})
	return all
}

// Least returns the precedence that a phrase needs to stand in s without parentheses.
func (s Site) Least() int {
	if s.Parent == nil {
		return Loose
	}
	first := s.Parent.Args[0] == s.Node
	switch kind := s.Parent.Kind; {
	case kind == syntax.Unary, s.Parent.Op == "**" && !first:
		return Negating
	case kind == syntax.Binary && first && Precedence(s.Parent) != Raising:
		return max(Adding, Precedence(s.Parent))
	case kind == syntax.Binary:
		return Precedence(s.Parent) + 1
	case first && (kind == syntax.Method || kind == syntax.Attribute || kind == syntax.Index):
		return Atomic
	}
	return Loose
}

// IsProduct reports whether s is a whole product, and not a factor of a longer one.
func (s Site) IsProduct() bool {
	return s.Least() <= Adding || Precedence(s.Parent) == Adding
}

// Summands returns the terms that s adds up, or else s itself.
func (s Site) Summands() []Site {
	switch {
	case s.Kind == syntax.Group:
		return Site{s.Args[0], s.Node}.Summands()
	case Precedence(s.Node) == Adding:
		return append(Site{s.Args[0], s.Node}.Summands(), Site{s.Args[1], s.Node})
	}
	return []Site{s}
}

// Subtracted reports whether s comes after the minus of a difference.
func (s Site) Subtracted() bool { return s.follows() && s.Parent.Op == "-" }

// follows reports whether s comes after the sign of a sum or a difference.
func (s Site) follows() bool {
	return s.IsTerm() && s.Parent.Args[1] == s.Node
}

// IsTerm reports whether s is an operand of a sum or a difference.
func (s Site) IsTerm() bool { return s.Parent != nil && Precedence(s.Parent) == Adding }

// IsFactor reports whether s is an operand of *, / or @.
func (s Site) IsFactor() bool { return s.Parent != nil && Precedence(s.Parent) == Multiplying }
