package gradcheck

import (
	"cmp"
	"context"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// A kind says what was done to the data.
type kind int

const (
	givenData kind = iota
	rescaledData
	shrunkData
	redrawn // the first of several kinds that have other numbers for the givens
)

// shrinkage takes the data's share of a slope down to about its rounding.
const shrinkage = 0x1p-30

// A version is a model built on one kind of data.
type version struct {
	kind      kind
	model     graph.Model
	data      graph.Data
	g         *graph.Graph
	scales    []float64
	evaluator *formula.Evaluator
	arrays    map[string]formula.Array // the results of the texts that compile
}

func newVersion(k kind, m graph.Model, d graph.Data, until fused.Option) (*version, error) {
	d.Shared = true // it outlasts the check
	g, err := graph.New(m, d, until)
	if err != nil {
		return nil, err
	}
	evaluator, err := formula.NewEvaluator(g)
	return &version{k, m, g.Data(), g, g.Scales(), evaluator, map[string]formula.Array{}}, err
}

// value returns the numbers of a text at w, or nil if it has none.
func (v *version) value(text string, w []float64) []float64 {
	x, ok := v.array(text)
	if !ok {
		return nil
	}
	numbers, _ := x.At(w)
	return numbers
}

// number is like value for one number, and gives NaN for anything else.
func (v *version) number(text string, w []float64) float64 {
	if numbers := v.value(text, w); len(numbers) == 1 {
		return numbers[0]
	}
	return math.NaN()
}

func (v *version) array(text string) (formula.Array, bool) {
	if _, ok := v.arrays[text]; !ok {
		program, err := v.evaluator.Compile(text)
		if err != nil {
			return formula.Array{}, false
		}
		v.arrays[text] = program.Last()
	}
	return v.arrays[text], true
}

// A subject is a model on its data, and on other versions of that data.
type subject struct {
	given  *version
	others map[kind]*version
	until  fused.Option
	terse  bool // a failure needs no diagnosis
}

func newSubject(ctx context.Context, m graph.Model, d graph.Data) (*subject, error) {
	s := &subject{others: map[kind]*version{}, until: fused.Until(ctx)}
	d.Float32 = false // differences need all the digits
	var err error
	s.given, err = newVersion(givenData, m, d, s.until)
	return s, err
}

// version builds one when it is first needed. It returns nil if that would be no
// different from the given one, or if the model cannot be built so.
func (s *subject) version(k kind) *version {
	if k == givenData {
		return s.given
	}
	if v, ok := s.others[k]; ok {
		return v
	}
	if k >= redrawn {
		s.others[k] = s.redraw(k)
		return s.others[k]
	}
	if s.given.model.NoData || usesIDs(s.given.g) {
		return nil
	}
	d := rescaled(s.given.data, s.given.model.Classifier)
	if k == shrunkData {
		d = shrunk(d, shrinkage)
	}
	s.others[k] = nil
	if d.X == s.given.data.X && d.Y == s.given.data.Y {
		return nil
	}
	v, err := newVersion(k, s.given.model, d, s.until)
	if err != nil {
		return nil
	}
	if k == shrunkData { // the weights stay of a size at which a penalty has its corners
		v.scales = cmp.Or(s.version(rescaledData), s.given).scales
	}
	s.others[k] = v
	return v
}

// usesIDs reports whether some of the data are ids, which cannot be scaled.
func usesIDs(g *graph.Graph) bool {
	return slices.ContainsFunc(node.Sorted(g.Loss), func(n *G.Node) bool { return node.Decode(n).IDs })
}

func (s *subject) close() {
	s.given.g.Close()
	for _, v := range s.others {
		if v != nil {
			v.g.Close()
		}
	}
}
