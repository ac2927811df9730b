package formula

import (
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/syntax"
)

// A scope holds the names that a text may use before it defines any.
type scope struct {
	*builder
	names map[string]binding
}

func newScope(language int) *scope { return &scope{newBuilder(language), map[string]binding{}} }

func (s *scope) set(name string, e *expr) { s.names[name] = binding{expr: e, memory: e} }

// addData gives the scope the data's names. x and y may be nil if no numbers will be computed.
func (s *scope) addData(l lengths, x, y []float64) {
	rows, features := l.size("N"), l.size("d")
	s.dataSize = shape{rows, features}.count()
	s.set("N", s.length(rows))
	s.set("d", s.length(features))

	design := s.input("X", shape{rows, features}, func() []float64 { return x })
	design.emit = func(m *emitter, _ ...*G.Node) *G.Node { return m.scope.X }
	s.set("X", design)
	target := s.input("y", shape{rows}, func() []float64 { return y })
	target.emit = (*emitter).target
	s.set("y", target)
	s.target = target

	if classes := l.size("K"); classes.n > 0 {
		target.classes = true
		s.oneHot = s.input("Y", shape{rows, classes}, func() []float64 { return oneHot(y, classes.n) })
		s.oneHot.emit = func(m *emitter, _ ...*G.Node) *G.Node { return m.scope.OneHot() }
		s.oneHot.stored = false
		s.set("Y", s.oneHot)
		s.set("K", s.length(classes))
	}
}

func oneHot(y []float64, classes int) []float64 {
	values := make([]float64, len(y)*classes)
	for i, class := range y {
		if k := int(class); 0 <= k && k < classes {
			values[i*classes+k] = 1
		}
	}
	return values
}

// addParam adds the parameter whose weights begin at offset.
func (s *scope) addParam(name string, sh shape, offset int) {
	e := s.input(name, sh, nil)
	e.learned, e.differentiable = true, true
	e.compute = func(weights ...[]float64) []float64 { return weights[0][offset:][:int(sh.count())] }
	s.set(name, e)
}

// addAliases adds the other spellings of built-in names, unless they are taken.
func (s *scope) addAliases() {
	for alias, name := range aliases {
		if _, taken := s.names[alias]; !taken && s.names[name].expr != nil {
			s.names[alias] = s.names[name]
		}
	}
}

func (s *scope) known() []string { return slices.Sorted(maps.Keys(s.names)) }

// interpret runs statements whose names have been resolved.
func (s *scope) interpret(statements []syntax.Statement) (in *interpreter, last *expr) {
	in = &interpreter{builder: s.builder, names: maps.Clone(s.names), read: map[*syntax.Node]*expr{}}
	return in, in.run(statements)
}
