package minimize

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/update"
)

// A recorder is a tensor engine that notes each operation that a solver asks for,
// to be done later by a [update.Program]. gorgonia's own engine would make a pass over
// memory for each, and Adam would copy all the weights four times a step.
//
// The solver's tensors hold no weights, only the name of a value in their first
// byte. So a clone is cheap, and a tensor that has been zeroed names zeros.
type recorder struct {
	tensor.StdEng
	weights, gradient *tensor.Dense
	model             []G.ValueGrad

	tape    update.Tape
	options tensor.OpOpt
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
	assign(r.weights, update.Weights)
	assign(r.gradient, update.Gradient)
	return solver.Step(r.model)
}

func valueOf(t tensor.Tensor) update.Value   { return update.Value(t.(*tensor.Dense).Raw[0]) }
func assign(t tensor.Tensor, v update.Value) { t.(*tensor.Dense).Raw[0] = byte(v) }

// result notes an instruction on t, and puts its result where the options say.
func (r *recorder) result(t tensor.Tensor, in update.Instruction, opts []tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.tape.Note(in)
	r.options = tensor.OpOpt{}
	for _, opt := range opts {
		opt(&r.options)
	}
	switch {
	case r.options.Incr() != nil:
		t = r.options.Incr()
		v = r.tape.Note(update.Instruction{Op: kernel.Plus, A: valueOf(t), B: v})
	case r.options.Safe():
		t = t.Clone().(tensor.Tensor)
	}
	assign(t, v)
	return t, nil
}

func (r *recorder) binary(op *kernel.Op, a, b tensor.Tensor, opts []tensor.FuncOpt) (tensor.Tensor, error) {
	return r.result(a, update.Instruction{Op: op, A: valueOf(a), B: valueOf(b)}, opts)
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
	return r.result(t, update.Instruction{Op: kernel.Plus, A: valueOf(t), B: update.Number, Number: x.(float64)}, opts)
}

func (r *recorder) MulScalar(t tensor.Tensor, x any, _ bool, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	return r.result(t, update.Instruction{Op: kernel.Times, A: valueOf(t), B: update.Number, Number: x.(float64)}, opts)
}

func (r *recorder) InvSqrt(t tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.tape.Note(update.Instruction{Op: kernel.Sqrt, A: valueOf(t), B: valueOf(t)})
	return r.result(t, update.Instruction{Op: kernel.Over, A: update.Number, B: v, Number: 1}, opts)
}

func (r *recorder) Clamp(t tensor.Tensor, least, most any, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	v := r.tape.Note(update.Instruction{Op: kernel.Max, A: valueOf(t), B: update.Number, Number: least.(float64)})
	return r.result(t, update.Instruction{Op: kernel.Min, A: v, B: update.Number, Number: most.(float64)}, opts)
}
