package graph

import G "gorgonia.org/gorgonia"

// A Spec describes a built-in model as plain data, so that a saved one can be
// built again.
type Spec struct {
	Kind       string     `json:"kind,omitempty"` // the name of a built-in model, or "formula"
	Delta      float64    `json:"delta,omitempty"`
	Hidden     []int      `json:"hidden,omitempty"`
	Activation Activation `json:"activation,omitempty"`
	Loss       string     `json:"loss,omitempty"`
	Params     []string   `json:"params,omitempty"` // of a formula, as "W:d,5"
	Givens     []string   `json:"givens,omitempty"`
	Predict    string     `json:"predict,omitempty"`
	Target     string     `json:"target,omitempty"` // if a formula names it, and the other Columns that it names, as they were typed
	Columns    []string   `json:"columns,omitempty"`
	Language   int        `json:"language,omitempty"` // the version of a formula's; the first is 0
}

// A record says which nodes a Spec describes.
type record struct {
	spec             Spec
	prediction, loss *G.Node
	params           int
}

// Describes returns a function that builds as build does, and records that the
// result is the built-in model spec. The record holds only if that is the whole
// model: another Build, or one that adds to this, is not taken for it.
func (spec Spec) Describes(build func(*Scope) (prediction, loss *G.Node)) func(*Scope) (prediction, loss *G.Node) {
	return func(s *Scope) (prediction, loss *G.Node) {
		untouched := len(s.params) == 0 && s.X == s.x && s.Y == s.y
		prediction, loss = build(s)
		if untouched {
			s.record = record{spec, prediction, loss, len(s.params)}
		}
		return prediction, loss
	}
}

// specOf returns the recorded Spec if it describes the given outputs.
func (s *Scope) specOf(prediction, loss *G.Node) Spec {
	if r := s.record; r.prediction == prediction && r.loss == loss && r.params == len(s.params) {
		return r.spec
	}
	return Spec{}
}
