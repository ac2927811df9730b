package minimize

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// A recorder is a tensor engine that notes each operation that a solver asks for,
// to be done later by a [program]. gorgonia's own engine would make a pass over
// memory for each, and Adam would copy all the weights four times a step.
//
// The solver's tensors hold no weights, only the name of a value in their first
// byte. So a clone is cheap, and a tensor that has been zeroed names zeros.
type recorder struct {
	tensor.StdEng
	weights, gradient *tensor.Dense
	model             []G.ValueGrad

	tape    []instruction
	options tensor.OpOpt
}

// A value is what an instruction reads. Those from firstResult on are the results
// of the instructions in order. One that is read before it is written is what the
// solver remembers from the step before.
type value byte

const (
	zeros value = iota
	weights
	gradient
	number // the instruction's own
	firstResult
)

type instruction struct {
	op     *kernel.Op
	a, b   value
	number float64
}

func newRecorder() *recorder {
	r := &recorder{}
	newTensor := func() *tensor.Dense { // of two numbers, since one might be taken for a scalar
		return tensor.New(tensor.WithShape(2), tensor.Of(tensor.Float64), tensor.WithEngine(r))
	}
	r.weights, r.gradient = newTensor(), newTensor()
	r.model = modelOf(r.weights, r.gradient)
	return r
}

// record has the solver take a step, and leaves what it did on the tape. The last
// instruction gives the new weights.
func (r *recorder) record(solver G.Solver) error {
	r.tape = r.tape[:0]
	assign(r.weights, weights)
	assign(r.gradient, gradient)
	return solver.Step(r.model)
}

func valueOf(t tensor.Tensor) value   { return value(t.(*tensor.Dense).Raw[0]) }
func assign(t tensor.Tensor, v value) { t.(*tensor.Dense).Raw[0] = byte(v) }

func (r *recorder) note(in instruction) value {
	r.tape = append(r.tape, in)
	return firstResult + value(len(r.tape)-1)
}

// result notes an instruction on t, and puts its result where the options say.
func (r *recorder) result(t tensor.Tensor, in instruction, opts []tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.note(in)
	r.options = tensor.OpOpt{}
	for _, opt := range opts {
		opt(&r.options)
	}
	switch {
	case r.options.Incr() != nil:
		t = r.options.Incr()
		v = r.note(instruction{op: kernel.Plus, a: valueOf(t), b: v})
	case r.options.Safe():
		t = t.Clone().(tensor.Tensor)
	}
	assign(t, v)
	return t, nil
}

func (r *recorder) binary(op *kernel.Op, a, b tensor.Tensor, opts []tensor.FuncOpt) (tensor.Tensor, error) {
	return r.result(a, instruction{op: op, a: valueOf(a), b: valueOf(b)}, opts)
}

// These are the methods of an engine that the solvers in [twinOf] call.

func (r *recorder) Add(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Plus, a, b, opts)
}

func (r *recorder) Sub(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Minus, a, b, opts)
}

func (r *recorder) Mul(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Times, a, b, opts)
}

func (r *recorder) Div(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Over, a, b, opts)
}

func (r *recorder) Square(t tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Times, t, t, opts)
}

func (r *recorder) Sqrt(t tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Sqrt, t, t, opts)
}

func (r *recorder) Sign(t tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.binary(kernel.Sign, t, t, opts)
}

func (r *recorder) AddScalar(t tensor.Tensor, x any, _ bool, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.result(t, instruction{kernel.Plus, valueOf(t), number, x.(float64)}, opts)
}

func (r *recorder) MulScalar(t tensor.Tensor, x any, _ bool, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.result(t, instruction{kernel.Times, valueOf(t), number, x.(float64)}, opts)
}

func (r *recorder) InvSqrt(t tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.note(instruction{op: kernel.Sqrt, a: valueOf(t), b: valueOf(t)})
	return r.result(t, instruction{kernel.Over, number, v, 1}, opts)
}

func (r *recorder) Clamp(t tensor.Tensor, least, most any, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.note(instruction{kernel.Max, valueOf(t), number, least.(float64)})
	return r.result(t, instruction{kernel.Min, v, number, most.(float64)}, opts)
}
