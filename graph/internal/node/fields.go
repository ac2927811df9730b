package node

import (
	"reflect"

	G "gorgonia.org/gorgonia"
)

var gorgonia = reflect.TypeFor[G.Node]().PkgPath()

// private returns the name of an op's type, or "" unless it is gorgonia's own,
// and the op's fields.
func private(o G.Op) (name string, fields reflect.Value) {
	fields = reflect.Indirect(reflect.ValueOf(o))
	if o == nil || fields.Type().PkgPath() != gorgonia {
		return "", fields
	}
	return fields.Type().Name(), fields
}

// typeName returns that name for n's op.
func typeName(n *G.Node) string {
	name, _ := private(n.Op())
	return name
}

// ints reads a private int, or a slice of them.
func ints(v reflect.Value) []int {
	if v.CanInt() {
		return []int{int(v.Int())}
	}
	numbers := make([]int, v.Len())
	for i := range numbers {
		numbers[i] = int(v.Index(i).Int())
	}
	return numbers
}

func whole(fields reflect.Value, name string) int { return int(fields.FieldByName(name).Int()) }

// pointer returns the address of a private field, which gorgonia may change between runs.
func pointer[T any](fields reflect.Value, name string) *T {
	return (*T)(fields.FieldByName(name).Addr().UnsafePointer())
}
