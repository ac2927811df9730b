package graph

import "github.com/descent/descent/graph/internal/node"

// Notes is for package formula, which records there how the model was typed.
func (s *Scope) Notes() *node.Notes { return &s.notes }

// Notes is for package formula: see [Scope.Notes].
func (g *Graph) Notes() *node.Notes { return g.scope.Notes() }
