package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A mode holds the inputs that change from one training step to the next. They stand
// still until [Graph.Advance], so in between the loss is a plain function of the weights.
type mode struct {
	asked   bool // whether the model called [Scope.Training]
	state   G.Nodes
	updates []*update
	noise   G.Nodes
	random  *rand.PCG
}

// An update is what the last run computed for a part of the state.
type update struct {
	state, node *G.Node
	next        G.Value
}

// noiseStream keeps the noise apart from the starting weights, which have the same seed.
const noiseStream = 1

// Training reports whether this graph is for training and not for predicting. The
// model must ask for the same parameters and state in both.
func (s *Scope) Training() bool {
	s.mode.asked = true
	return s.data.Training
}

// Noise returns an input of numbers that are uniform between 0 and 1, to 16 bits, and
// are drawn anew for each training step. They depend only on the data's seed.
func (s *Scope) Noise(shape ...int) *G.Node {
	m := &s.mode
	if m.random == nil {
		m.random = rand.NewPCG(s.data.Seed, noiseStream)
	}
	node := s.leaf(fmt.Sprint("noise ", len(m.noise)+1), tensors.Zeros(shape, s.Type()), shape)
	m.noise = append(m.noise, node)
	m.draw(node)
	return node
}

// State returns an input that is saved with the model but has no gradient, such as
// a running mean. Each of its numbers begins at start.
func (s *Scope) State(name string, start float64, shape ...int) *G.Node {
	return s.declare(name, shape, Statistic, always(start))
}

// Update makes a node from [Scope.State] take the value of next after each training step.
func (s *Scope) Update(state, next *G.Node) {
	switch {
	case !slices.Contains(s.mode.state, state):
		panic(fmt.Errorf("cannot update %s: ask the scope for it with State", state.Name()))
	case !slices.Equal(state.Shape(), next.Shape()):
		panic(fmt.Errorf("the state %s has shape %v, and its update %v: give them the same shape", state.Name(), state.Shape(), next.Shape()))
	}
	u := &update{state: state, node: next}
	G.Read(next, &u.next)
	s.mode.updates = append(s.mode.updates, u)
}

// Advance ends a training step. The state takes the values that the last run
// computed for it, and the noise is drawn anew.
func (g *Graph) Advance() {
	g.scope.mode.commit()
	g.scope.mode.drawAll()
}

func (m *mode) commit() {
	for _, u := range m.updates {
		if u.next != nil {
			tensors.Copy(u.state.Value(), u.next)
		}
	}
}

func (m *mode) drawAll() {
	for _, node := range m.noise {
		m.draw(node)
	}
}

// State returns a copy of all the numbers from [Scope.State], in the order in which
// the model asked for them.
func (g *Graph) State() (state []float64) {
	for _, node := range g.scope.mode.state {
		state = append(state, tensors.Float64s(node.Value())...)
	}
	return state
}

// SetState overwrites the numbers that [Graph.State] returns.
func (g *Graph) SetState(state []float64) error {
	if size := len(g.State()); size != len(state) {
		return fmt.Errorf("the model needs %d numbers of state, and there are %d", size, len(state))
	}
	for _, node := range g.scope.mode.state {
		tensors.Assign(node.Value(), state)
		state = state[len(tensors.Float64s(node.Value())):]
	}
	for _, u := range g.scope.mode.updates {
		u.next = nil // it followed from the old state
	}
	return nil
}

func (m *mode) draw(node *G.Node) {
	drawUniform(tensors.Memory[float32](node.Value()), m.random)
	drawUniform(tensors.Memory[float64](node.Value()), m.random)
}

// drawUniform makes four numbers of each draw, since drawing is most of dropout's cost.
// They are the same in either type.
func drawUniform[T kernel.Float](numbers []T, random *rand.PCG) {
	fraction := func(bits uint64) T { return (T(uint16(bits)) + 0.5) / (1 << 16) }
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		bits := random.Uint64()
		numbers[0], numbers[1], numbers[2], numbers[3] = fraction(bits), fraction(bits>>16), fraction(bits>>32), fraction(bits>>48)
	}
	for i := range numbers {
		numbers[i] = fraction(random.Uint64())
	}
}
