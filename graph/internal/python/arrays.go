package python

import (
	"slices"

	_ "github.com/descent/descent/graph/array" // which adds its kinds to the table
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/op"
)

// These are the native functions on arrays.
func init() {
	for _, kind := range op.Table() {
		if kind.Kernel != nil && (kind.Signature == "x" || kind.Signature == "a, b") {
			elementwise(kind.Name, kind)
		}
	}
	for name, kind := range map[string]*op.Kind{"abs": op.Abs, "_root": op.Root, "maximum": op.Maximum, "minimum": op.Minimum} {
		elementwise(name, kind)
	}
	sum := func(a *Array, axes []int) *Array { return a.Sum(axes) }
	best := func(sign float64, part int) native {
		return reduction(func(a *Array, axes []int) *Array {
			values, places := a.Best(axes, sign)
			return [...]*Array{values, places}[part]
		})
	}
	factored := func(kind *op.Kind) native {
		return func(m *Machine, x []Value) Value { return result(m.Array(x[0]).Factored(kind)) }
	}
	natives(map[string]native{
		"np.zeros(shape, dtype=None)": func(m *Machine, x []Value) Value {
			return ndarray.New(&m.Tape, m.ints(x[0]), m.dtypeOr(x[1], ndarray.Float))
		},
		"np.array(a, dtype=None, copy=True)": newArray,
		"np._copy(a)":                        func(m *Machine, x []Value) Value { return m.Array(x[0]).Copy() },
		"np.shape(a)":                        func(m *Machine, x []Value) Value { return integers(m.Array(x[0]).Shape) },
		"np._dtype(a)":                       func(m *Machine, x []Value) Value { return dtype(m.Array(x[0]).Type) },
		"np._strides(a)":                     func(m *Machine, x []Value) Value { return integers(m.Array(x[0]).Strides()) },
		"np._item(a)":                        func(m *Machine, x []Value) Value { return m.number(x[0]) },
		"np._shares(a, b)":                   func(m *Machine, x []Value) Value { return boolean(m.Array(x[0]).Shares(m.Array(x[1]))) },

		"np._reshape(a, shape)":     func(m *Machine, x []Value) Value { return m.Array(x[0]).Reshape(m.ints(x[1])) },
		"np._transpose(a, axes)":    func(m *Machine, x []Value) Value { return m.Array(x[0]).Transpose(m.ints(x[1])) },
		"np.broadcast_to(a, shape)": func(m *Machine, x []Value) Value { return m.Array(x[0]).BroadcastTo(m.ints(x[1])) },
		"np._strided(a, shape, strides)": func(m *Machine, x []Value) Value {
			return m.Array(x[0]).Strided(m.ints(x[1]), m.ints(x[2]))
		},
		"np._axis(axis, rank)":          func(m *Machine, x []Value) Value { return integer(ndarray.Axis(m.int(x[0]), m.int(x[1]))) },
		"np._ints(x)":                   func(m *Machine, x []Value) Value { return integers(m.ints(x[0])) },
		"np._concatenate(arrays, axis)": func(m *Machine, x []Value) Value { return ndarray.Concatenate(m.arrays(x[0]), m.int(x[1])) },
		"np._where(condition, a, b)": func(m *Machine, x []Value) Value {
			return ndarray.Where(m.Array(x[0]), m.Array(x[1]), m.Array(x[2]))
		},
		"np.add.at(a, index, b)": func(m *Machine, x []Value) Value {
			m.Array(x[0]).AddAt(m.Array(x[2]), m.index(m.Array(x[0]), x[1])...)
			return nil
		},

		"np.sum(a, axis=None, *, keepdims=False)":    reduction(sum),
		"np.max(a, axis=None, *, keepdims=False)":    best(1, 0),
		"np.min(a, axis=None, *, keepdims=False)":    best(-1, 0),
		"np.argmax(a, axis=None, *, keepdims=False)": best(1, 1),
		"np.argmin(a, axis=None, *, keepdims=False)": best(-1, 1),

		"np.einsum(subscripts, *operands)": func(m *Machine, x []Value) Value {
			return result(ndarray.Einsum(m.string(x[0]), m.arrays(x[1])))
		},
		"np.linalg.inv(a)":     factored(op.Inverse),
		"np.linalg.det(a)":     factored(op.Det),
		"np.linalg._logdet(a)": factored(op.LogDet),
	})
}

// elementwise adds a kind to NumPy's functions.
func elementwise(name string, kind *op.Kind) {
	signature, count := "(a, out=None)", 1
	if kind == op.Maximum || kind == op.Minimum || kind.Signature == "a, b" {
		signature, count = "(a, b, out=None)", 2
	}
	writeFunction("np."+name+signature+": None", func(m *Machine, x []Value) Value {
		return into(x[count], ndarray.Map(kind, each(x[:count], m.Array)...))
	})
}

// into returns a result, written into out unless that is None.
func into(out Value, a *Array) Value {
	if out == nil {
		return result(a)
	}
	store(as[*Array](out, "an array to write into"), a)
	return out
}

// reduction returns a function of an array, its axes, a star, and keepdims.
func reduction(reduce func(a *Array, axes []int) *Array) native {
	return func(m *Machine, x []Value) Value {
		a := m.Array(x[0])
		axes := m.axes(x[1], a)
		reduced := reduce(a, axes)
		if !m.truth(x[3]) {
			return result(reduced)
		}
		shape := slices.Clone(a.Shape)
		for _, axis := range axes {
			shape[axis] = 1
		}
		return result(reduced.Reshape(shape))
	}
}

func (m *Machine) dtypeOr(v Value, otherwise ndarray.Type) ndarray.Type {
	if v == nil {
		return otherwise
	}
	return m.dtype(v)
}

func newArray(m *Machine, x []Value) Value {
	a := m.Array(x[0])
	if of := m.dtypeOr(x[1], a.Type); of != a.Type || m.truth(x[2]) {
		return a.As(of)
	}
	return a
}
