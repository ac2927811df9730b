package pipeline

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// A kind is a built-in model. An entry in kinds is all that it takes for the command to
// offer one, and for a saved file to name it.
type kind struct {
	name  string
	build func(graph.Spec) graph.Model
	// likelihood says that its loss is a mean negative log-likelihood.
	likelihood bool
}

var kinds = []kind{
	{name: "linear", build: func(graph.Spec) graph.Model { return graph.Linear() }},
	{name: "huber", build: func(s graph.Spec) graph.Model { return graph.Huber(s.Delta) }},
	{name: "logistic", build: func(graph.Spec) graph.Model { return graph.Logistic() }, likelihood: true},
	{name: "softmax", build: func(graph.Spec) graph.Model { return graph.Softmax() }, likelihood: true},
	{name: "poisson", build: func(graph.Spec) graph.Model { return graph.Poisson() }, likelihood: true},
	{name: "mlp", build: func(s graph.Spec) graph.Model { return graph.MLP(s.Activation, s.Hidden...) }},
}

// Kinds returns the names of the built-in models.
func Kinds() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// BuiltIn returns the model that spec describes.
func BuiltIn(spec graph.Spec) (graph.Model, error) {
	if spec.Kind == "formula" {
		return formula.FromSpec(spec)
	}
	if kindOf(spec).build == nil {
		return graph.Model{}, fmt.Errorf("there is no model %q: use %s", spec.Kind, basic.List(Kinds(), "or"))
	}
	return kindOf(spec).build(spec), nil
}

// kindOf returns no kind for a typed model, or one of the user's own.
func kindOf(spec graph.Spec) kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == spec.Kind }); i >= 0 {
		return kinds[i]
	}
	return kind{}
}

// IsBuiltIn reports whether the model is one of [Kinds].
func (p *Pipeline) IsBuiltIn() bool { return kindOf(p.Structure.Spec).build != nil }

// IsLikelihood reports whether the loss is known to be a mean negative log-likelihood.
func (p *Pipeline) IsLikelihood() bool { return kindOf(p.Structure.Spec).likelihood }
