package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
)

// Param returns a new parameter that starts at zero. With no shape it is a
// scalar. If the graph lines its rows up with the features, as X·w does, reports
// name them so and the L2 penalty spares the intercept's.
func (s *Scope) Param(name string, shape ...int) *G.Node { return s.declare(name, shape, Weight, nil) }

// ParamFrom is like Param, for a parameter each of whose weights starts at what start
// returns. That is the way to set them: its node's value may be that of a trained model.
func (s *Scope) ParamFrom(name string, start func(*rand.Rand) float64, shape ...int) *G.Node {
	return s.declare(name, shape, Weight, start)
}

// RandomParam is like Param, with a seeded start that is scaled to keep a
// layer's outputs about as large as its inputs (Glorot's rule).
func (s *Scope) RandomParam(name string, shape ...int) *G.Node {
	fan := 1
	for _, n := range shape {
		fan += n
	}
	deviation := math.Sqrt(2 / float64(fan))
	return s.ParamFrom(name, func(r *rand.Rand) float64 { return r.NormFloat64() * deviation }, shape...)
}

// Bias is like Param, for a parameter that the L2 penalty spares.
func (s *Scope) Bias(name string, shape ...int) *G.Node { return s.declare(name, shape, Bias, nil) }

// Gain is like Bias, for a parameter that starts at one.
func (s *Scope) Gain(name string, shape ...int) *G.Node {
	return s.declare(name, shape, Bias, always(1))
}

func always(x float64) func(*rand.Rand) float64 { return func(*rand.Rand) float64 { return x } }

// Reusing returns what apply does, and lets that ask again for parameters and state that the
// scope already has. It is for a part that is applied twice, as a GAN's discriminator is.
// Anywhere else, a name that is asked for twice is taken for a mistake.
func (s *Scope) Reusing(apply func() *G.Node) *G.Node {
	s.reusing++
	defer func() { s.reusing-- }()
	return apply()
}

// Alias says what PyTorch calls a parameter or some state, and how it lays it out. Only the first
// call for a name counts.
func (s *Scope) Alias(name string, aliases ...Alias) {
	s.store.listing.Lock()
	defer s.store.listing.Unlock()
	if t := s.store.byName[name]; t != nil && t.Aliases == nil {
		t.Aliases = aliases
	}
}

func (s *Scope) declare(name string, shape []int, role Role, start func(*rand.Rand) float64) *G.Node {
	if s.reusing == 0 {
		s.checkFree(name)
	}
	t, err := s.store.claim(name, shape, role, start, s.random)
	if err != nil {
		panic(err)
	}
	if s.reusing > 0 && slices.ContainsFunc(s.claims, func(c claim) bool { return c.tensor == t }) {
		return s.inputs[name]
	}
	node := s.leaf(name, t.value, shape)
	s.claims = append(s.claims, claim{t, t.ends(t.value)})
	if role == Statistic {
		s.mode.state = append(s.mode.state, node)
		return node
	}
	s.params = append(s.params, Param{
		Name: name, Shape: t.Shape, Offset: s.size, Size: t.Size(), FeatureAxis: -1,
		node: node, tensor: t, bias: role == Bias, intercept: s.data.Intercept,
	})
	s.size += t.Size()
	return node
}

// A claim is a tensor that a scope has handed out, with its first and last numbers at that time.
type claim struct {
	tensor *Tensor
	ends   [2]uint64
}

func (t *Tensor) ends(v G.Value) (bits [2]uint64) {
	for i, offset := range []int{0, t.Size() - 1} {
		bits[i] = math.Float64bits(tensors.Float64s(tensors.Part(v, offset, nil))[0])
	}
	return bits
}

// bindShared gives each node its tensor's memory again, which a repeated build may have
// replaced. It refuses a model that has written there, since it would do so in every build.
func (s *Scope) bindShared() error {
	for _, c := range s.claims {
		node := s.inputs[c.tensor.Name]
		c.tensor.spoilt = c.tensor.spoilt || c.tensor.ends(c.tensor.value) != c.ends // the next build may write the same numbers
		// A model may start a weight with G.Let, but a Func's would be ignored.
		if c.tensor.spoilt || s.store.flat == nil && c.tensor.ends(node.Value()) != c.ends {
			return fmt.Errorf("the model writes to the value of %s, which would undo its training: give it a start with Scope.ParamFrom", node.Name())
		}
		if err := G.Let(node, tensors.Part(c.tensor.value, 0, c.tensor.Shape)); err != nil {
			return err
		}
	}
	return nil
}
