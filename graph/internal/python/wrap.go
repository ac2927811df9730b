package python

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/tape"
)

// This is what is done round each call of a library function.

// synonyms has the names that the library gives to PyTorch's parameters.
var synonyms = map[string]string{"dim": "axis", "dims": "axis", "keepdim": "keepdims", "input": "a", "min": "a_min", "max": "a_max", "size": "shape", "newshape": "shape", "shifts": "shift"}

// idle are the parameters that have no effect on any number.
var idle = strings.Fields("device requires_grad generator optimize subok writeable non_blocking")

// callLibrary calls a function of the library.
func (m *Machine) callLibrary(f *function, arguments []Value, keywords []keyword) Value {
	if !f.torch && !strings.HasPrefix(f.name, "np.") {
		values, inLibrary := m.bind(f, arguments, keywords), m.inLibrary
		v := m.run(f, values)
		m.inLibrary = inLibrary
		return m.applied(f.name, v, values...)
	}
	return m.callForArrays(f, arguments, keywords)
}

// callForArrays calls a function of NumPy's or PyTorch's. Each is written for NumPy's
// arrays alone, and all of them take dtype and out.
func (m *Machine) callForArrays(f *function, arguments []Value, keywords []keyword) Value {
	own, extra := f.split(keywords)
	values, inLibrary := m.bind(f, arguments, own), m.inLibrary
	m.inLibrary = true
	hasTensor, of := slices.ContainsFunc(values, isTensor), extra["dtype"]
	givesTensors := f.torch && f.name != "torch.Tensor.numpy"
	plain := func(v Value) Value { return toNumPy(v, givesTensors) }
	values = each(values, func(v Value) Value { return m.withArrays(v, 2, plain) })
	if of != nil && len(values) > 0 && typeName(values[0]) == "np.ndarray" {
		values[0] = newArray(m, []Value{values[0], of, nil}) // the work is done in that type
	}
	v := m.run(f, values)
	if of != nil {
		v = m.retyped(v, of)
	}
	if out := extra["out"]; out != nil {
		v = into(out, m.Array(v))
	}
	switch {
	case givesTensors:
		v = m.withArrays(v, 1, m.toTensor)
	case !f.torch && !inLibrary && hasTensor && typeName(v) == "np.ndarray" && !strings.HasSuffix(f.name, "array"):
		panic(refusal("%s of a tensor may be a tensor or an array: use PyTorch's function, or .numpy() first", f.name))
	}
	m.inLibrary = inLibrary
	return m.applied(f.name, v, values...)
}

// split returns the keywords that are f's own, under its names for them, and those that all take.
func (f *function) split(keywords []keyword) (own []keyword, extra map[string]Value) {
	extra = map[string]Value{}
	for _, k := range keywords {
		if f.place(k.name) < 0 && synonyms[k.name] != "" {
			k.name = synonyms[k.name]
		}
		if f.place(k.name) < 0 && (k.name == "dtype" || k.name == "out" || slices.Contains(idle, k.name)) {
			extra[k.name] = k.value
		} else {
			own = append(own, k)
		}
	}
	return own, extra
}

// retyped returns a result in the type that was asked for. Each function rounds in its own way, so none may be needed.
func (m *Machine) retyped(v, of Value) Value {
	a := newArray(m, []Value{v, of, nil}).(*Array)
	if a.Type < m.Array(v).Type && !slices.Equal(tape.Numbers(a.Cells()), tape.Numbers(m.Array(v).Cells())) {
		panic(refusal("this dtype would round the result: leave it out, and convert afterwards"))
	}
	return result(a)
}

func isTensor(v Value) bool {
	a, ok := v.(*Array)
	return ok && a.Torch
}

// toNumPy returns a view as an array of a tensor.
func toNumPy(v Value, lent bool) Value {
	if a, ok := v.(*Array); ok && a.Torch {
		plain := *a
		plain.Torch, plain.Lent = false, lent
		return &plain
	}
	return v
}

// toTensor returns a view as a tensor of anything that NumPy gave. Python's own numbers stay.
func (m *Machine) toTensor(v Value) Value {
	if !isNumPy(v) {
		return v
	}
	tensor := *m.Array(v)
	tensor.Torch = true
	return &tensor
}
