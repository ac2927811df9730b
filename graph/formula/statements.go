package formula

import (
	"cmp"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A binding is what a name stands for.
type binding struct {
	*expr
	// memory is the same for the names that NumPy would make views of one array, so
	// that a change through one would change the others.
	memory *expr
	holds  []*expr // the memories of the arrays in a list or a tuple
	fault  error   // why the name cannot be used
}

// run carries out the statements, and returns the value of the last.
func (in *interpreter) run(statements []syntax.Statement) (last *expr) {
	in.limit, in.indices = in.count+maxOperations, 0
	for i, s := range statements {
		switch {
		case in.language == 0 && i < len(statements)-1:
			in.defineLeniently(s)
		case s.Target == nil:
			last = in.value(s.Value)
		case s.Target.Kind == syntax.Tuple:
			last = in.unpack(s)
		case s.Target.Kind == syntax.Name && s.Op == "=":
			last = in.value(s.Value)
			in.define(s.Target.Op, binding{expr: last, memory: in.memory(s.Value), holds: in.held(s.Value)})
		default:
			last = in.update(s)
		}
	}
	return last
}

func (in *interpreter) define(name string, b binding) {
	if b.memory == nil {
		b.memory = new(expr)
	}
	in.names[name] = b
	in.defined = append(slices.DeleteFunc(in.defined, func(other string) bool { return other == name }), name)
}

// defineLeniently keeps a fault until the name is used, as the first version did.
func (in *interpreter) defineLeniently(s syntax.Statement) {
	value, err := func() (value *expr, err error) {
		defer syntax.Recover(&err)
		return in.value(s.Value), nil
	}()
	in.define(s.Target.Op, binding{expr: value, fault: err})
}

// views are the functions whose result may share its argument's memory in NumPy.
var views = []string{"T", "t", "transpose", "permute", "swapaxes", "broadcast_to", "reshape", "ravel", "squeeze", "expand_dims", "unsqueeze", "asarray", "diag", "diagonal"}

// memory returns that of the name that n is a view of, or nil.
func (in *interpreter) memory(n *syntax.Node) *expr {
	switch {
	case n.Kind == syntax.Name:
		return in.names[n.Op].memory
	case n.Kind == syntax.Index && in.read[n.Args[0]].isSequence():
		if held := in.held(n.Args[0]); len(held) == len(in.read[n.Args[0]].items) {
			return held[(in.integer(in.read[n.Args[1]], "the index")+len(held))%len(held)]
		}
		return in.memory(n.Args[0])
	case n.Op == "einsum" && len(n.Args) == 2: // of one array
		return in.memory(n.Args[1])
	case len(n.Args) == 0 || in.read[n].isScalar():
		return nil
	case n.Kind == syntax.Index && slices.ContainsFunc(n.Args[1:], func(item *syntax.Node) bool { return isIndexArray(in.read[item]) }):
		return nil
	case n.Kind == syntax.Index, n.Kind == syntax.Group, slices.Contains(views, n.Op):
		return in.memory(n.Args[0])
	}
	return nil
}

// held returns the memory of each array in the list or the tuple that n is, or nil. Python keeps the arrays themselves there.
func (in *interpreter) held(n *syntax.Node) (memories []*expr) {
	switch {
	case !in.read[n].isSequence():
	case n.Kind == syntax.Name:
		return in.names[n.Op].holds
	case n.Kind == syntax.Group, n.Kind == syntax.Index:
		return in.held(n.Args[0])
	case n.Kind == syntax.List, n.Kind == syntax.Tuple:
		for _, item := range n.Args {
			if inner := in.held(item); inner != nil {
				memories = append(memories, inner...)
			} else {
				memories = append(memories, cmp.Or(in.memory(item), new(expr)))
			}
		}
	}
	return memories
}

// unpack carries out a, b = value.
func (in *interpreter) unpack(s syntax.Statement) *expr {
	value, names := in.value(s.Value), s.Target.Args
	in.at = s.Span
	in.refusePair(value, s.Span)
	count, held := len(value.items), in.held(s.Value)
	if len(value.shape) > 0 {
		count = value.shape[0].n
	}
	if count != len(names) {
		panic(in.shapeErrorf("there are %d names, and %s has %d items: give one name for each", len(names), in.quote(value), count))
	}
	bindings := make([]binding, count)
	for i := range bindings {
		switch {
		case len(held) == count:
			bindings[i] = binding{expr: value.items[i], memory: held[i]}
		case value.isSequence():
			bindings[i] = binding{expr: value.items[i]}
		default:
			bindings[i] = binding{expr: in.call("index", value, in.sequence(tuple, in.number(float64(i)))), memory: in.memory(s.Value)}
		}
	}
	for i, name := range names {
		in.define(name.Op, bindings[i])
	}
	return value
}

// update carries out x += value, x[key] = value and the like.
func (in *interpreter) update(s syntax.Statement) *expr {
	name, key := s.Target, []*syntax.Node(nil)
	if s.Target.Kind == syntax.Index {
		name, key = s.Target.Args[0], s.Target.Args[1:]
	}
	old, items, value := in.value(name), each(key, in.value), in.value(s.Value)
	in.at = s.Span
	if old.form != numeric || old.boolean && key == nil {
		panic(s.Errorf("%s does not hold numbers that can change: define it with 1.0 * array(…)", name.Op))
	}
	var changed *expr
	switch op, mask := strings.TrimSuffix(s.Op, "="), maskIn(items, old); {
	case key == nil:
		changed = in.operator(op, old, value)
	case op == "":
		changed = in.call("assign", old, in.key(items), value)
	case mask != nil && value.isScalar() && !old.boolean:
		changed = in.call("where", mask, in.operator(op, old, value), old)
	default:
		changed = in.call("assign", old, in.key(items), in.operator(op, in.call("index", old, in.key(items)), value))
	}
	if old.isScalar() { // Python makes a new one
		in.define(name.Op, binding{expr: changed})
		return changed
	}
	if !changed.shape.fits(old.shape) {
		panic(in.shapeErrorf("%s %s, and %s cannot change that: write %[1]s = %[1]s %[4]s …", name.Op, old.shape.predicate(), s.Op, s.Op[:len(s.Op)-1]))
	}
	memory := in.names[name.Op].memory
	for other, b := range in.names {
		if b.memory == memory || slices.Contains(b.holds, memory) {
			in.names[other] = binding{fault: s.Errorf("in NumPy this would also change %s, which shares its memory with %s and is used later: put .copy() where one is made from the other", other, name.Op)}
		}
	}
	in.define(name.Op, binding{expr: changed, memory: memory})
	return changed
}
