package graph

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

// The types of number that a graph can compute in.
var (
	Float32 = tensor.Float32
	Float64 = tensor.Float64
)

// MaxWeights is the most that a model, or one set of Params, may have.
const MaxWeights = 1_000_000_000

// Params holds weights and running statistics by name. Each is made when a function
// first asks its [Scope] for it, and all functions of the same Params then share it.
type Params struct {
	dtype tensor.Dtype
	seed  uint64

	listing sync.Mutex // guards the fields below it
	tensors []*Tensor
	byName  map[string]*Tensor
	size    int
	source  string // the file that they were loaded from, if no others may be made
	flat    *flat  // nil unless they are cut from given memory

	// A call reads the numbers, and a step of training writes them.
	use sync.RWMutex
	// These count the runs that drew noise. Only those in training are saved, so
	// that a run takes the same course however often it stops to predict.
	trainingDraws, otherDraws atomic.Uint64
}

// A Tensor is one of some Params.
type Tensor struct {
	Name  string
	Shape []int // empty for a scalar
	Role  Role
	// Aliases are the forms that it has in PyTorch, the usual one first. See [Scope.Alias].
	Aliases []Alias

	value, gradient G.Value
	spoilt          bool // a build has written to it
	offset          int  // in the flat weights or state, if it is cut from those
}

// A Role says what a tensor is for.
type Role uint8

// The roles.
const (
	Unused    Role = iota // it was loaded, and no function has asked for it yet
	Weight                // it is trained
	Bias                  // it is trained, but penalties spare it; a gain is one too
	Statistic             // it has no gradient: see [Scope.State]
)

// An Alias is another name and layout for a tensor. The numbers under that name, given
// the shape Split and then transposed by Order, are the tensor's own, row by row.
type Alias struct {
	Name         string
	Shape        []int
	Split, Order []int // nil if the numbers are in the same order
}

// NewParams returns an empty set, of the type [Float32] or [Float64]. The seed sets
// the random starts, and any noise.
func NewParams(dtype tensor.Dtype, seed uint64) *Params {
	return &Params{dtype: dtype, seed: seed, byName: map[string]*Tensor{}}
}

// Type returns that of the numbers.
func (p *Params) Type() tensor.Dtype { return p.dtype }

// Tensors returns those that there are so far, in the order in which they were made.
func (p *Params) Tensors() []*Tensor {
	p.listing.Lock()
	defer p.listing.Unlock()
	return slices.Clone(p.tensors)
}

// Find returns the tensor of a name, or nil.
func (p *Params) Find(name string) *Tensor {
	p.listing.Lock()
	defer p.listing.Unlock()
	return p.byName[name]
}

// Size returns the number of a tensor's elements.
func (t *Tensor) Size() int { return tensors.Size(t.Shape) }

// Data returns the tensor's own memory, row by row: a []float32 or a []float64. Do not
// use it while a step is being taken.
func (t *Tensor) Data() any { return memoryOf(t.value) }

func memoryOf(v G.Value) any {
	if narrow := tensors.Memory[float32](v); narrow != nil {
		return narrow
	}
	return tensors.Memory[float64](v)
}

// Numbers returns a copy of the tensor's, row by row.
func (t *Tensor) Numbers() []float64 { return slices.Clone(tensors.Float64s(t.value)) }

// Fill overwrites the tensor's numbers, row by row, with what next returns for each index.
func (t *Tensor) Fill(next func(i int) float64) {
	narrow, wide := tensors.Memory[float32](t.value), tensors.Memory[float64](t.value)
	for i := range narrow {
		narrow[i] = float32(next(i))
	}
	for i := range wide {
		wide[i] = next(i)
	}
}

// claim returns the tensor of a name. If that is new, start fills it unless it is nil.
// The numbers come from random or, if that is nil, from the name and the seed.
func (p *Params) claim(name string, shape []int, role Role, start func(*rand.Rand) float64, random *rand.Rand) (t *Tensor, err error) {
	p.listing.Lock()
	defer p.listing.Unlock()
	switch t = p.byName[name]; {
	case t == nil && p.source != "":
		return nil, fmt.Errorf("%s has no tensor %s: use the model that it was saved from, or call Params.AllowNew to start that one afresh", p.source, name)
	case t == nil:
		if t, err = p.add(name, shape, role); err == nil && start != nil && p.flat == nil {
			random = cmp.Or(random, basic.RandomFor(name, p.seed))
			t.Fill(func(int) float64 { return start(random) })
		}
		return t, err
	case !slices.Equal(t.Shape, shape):
		return nil, fmt.Errorf("%s has the shape %v, and is now asked for with %v: give each tensor one shape, whatever the size of the inputs", name, t.Shape, shape)
	case t.Role == Unused:
		t.Role = role
	case (t.Role == Statistic) != (role == Statistic):
		return nil, fmt.Errorf("%s is asked for both as a parameter and as state: give each a name of its own", name)
	}
	return t, nil
}

// add makes a tensor of zeros, or cuts one from the flat memory.
func (p *Params) add(name string, shape []int, role Role) (t *Tensor, err error) {
	size := 1
	for _, n := range shape {
		if n < 1 {
			return nil, fmt.Errorf("parameter %s has shape %v: sizes must be positive", name, shape)
		} else if n > (MaxWeights-p.size)/size {
			return nil, fmt.Errorf("a model may have at most %d weights, and %s of shape %v takes this one past that: make it smaller", MaxWeights, name, shape)
		}
		size *= n
	}
	t = &Tensor{Name: name, Shape: slices.Clone(shape), Role: role}
	if p.flat == nil {
		t.value = tensors.Zeros(shape, p.dtype)
	} else if err := p.flat.cut(t); err != nil {
		return nil, err
	}
	p.tensors, p.byName[name], p.size = append(p.tensors, t), t, p.size+size
	return t, nil
}

// gradientOf returns the memory for a tensor's gradient, which all functions share.
func (p *Params) gradientOf(t *Tensor) G.Value {
	p.listing.Lock()
	defer p.listing.Unlock()
	switch {
	case t.gradient != nil:
	case p.flat != nil:
		t.gradient = tensors.Part(p.flat.gradient(), t.offset, t.Shape)
	default:
		t.gradient = tensors.Zeros(t.Shape, p.dtype)
	}
	return t.gradient
}
