package homework

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A function is one of a file's, or a method of one of its classes.
type function struct {
	*syntax.Node
	class *syntax.Node
}

func (p *program) functions() (all []function) {
	for _, n := range p.file.Statements {
		switch {
		case n.Kind == syntax.Keyword && n.Op == "def":
			all = append(slices.DeleteFunc(all, func(f function) bool { return f.class == nil && f.Label == n.Label }), function{n, nil})
		case n.Kind == syntax.Keyword && n.Op == "class":
			for _, member := range n.Args[1].Args {
				if member.Kind == syntax.Keyword && member.Op == "def" {
					all = append(all, function{member, n})
				}
			}
		}
	}
	return all
}

// parameters returns those that a call must give.
func (f function) parameters() (names []string) {
	for _, p := range f.Args[0].Args {
		if p.Kind == syntax.Name && p.Args == nil && p.Op != "self" {
			names = append(names, p.Op)
		}
	}
	return names
}

// call writes a call of f, which for a method is one on the given receiver.
func (f function) call(receiver string) string {
	call := f.Label + "(" + strings.Join(f.parameters(), ", ") + ")"
	if f.class != nil {
		return receiver + "." + call
	}
	return call
}

// results returns the number of values that f's last return has.
func (f function) results() (count int) {
	syntax.Walk(f.Node, func(n *syntax.Node) {
		if n.Kind == syntax.Keyword && n.Op == "return" && n.Args[0] != nil {
			if count = 1; n.Args[0].Kind == syntax.Tuple {
				count = len(n.Args[0].Args)
			}
		}
	})
	return count
}

// advise gives an error the file's functions, and run code for the likeliest.
func (p *program) advise(e *Error) *Error {
	functions := p.functions()
	for _, f := range functions {
		if f.class == nil {
			e.Functions = append(e.Functions, f.call(""))
		} else if !strings.HasPrefix(f.Label, "_") {
			e.Functions = append(e.Functions, f.call(f.class.Label))
		}
	}
	if functions != nil {
		e.Template = template(functions)
	}
	return e
}

// template returns run code for a forward and a backward pass, or else for a loss.
func template(functions []function) (lines []string) {
	named := func(word string) int {
		return slices.IndexFunc(functions, func(f function) bool { return strings.Contains(strings.ToLower(f.Label), word) && f.results() > 0 })
	}
	f := functions[max(0, slices.Max([]int{named("loss"), named("cost"), named("grad")}))]
	var backward *function
	for _, forward := range slices.Backward(functions) {
		for _, other := range functions {
			if other.class == forward.class && other.Label != forward.Label && other.Label == strings.Replace(forward.Label, "forward", "backward", 1) {
				f, backward = forward, &other
			}
		}
	}
	if f.class != nil {
		lines = append(lines, "model = "+f.class.Label+"(…)")
	}
	var gradients []string
	for _, name := range f.parameters() {
		lines, gradients = append(lines, name+" = np.random.randn(…)"), append(gradients, "d"+name)
	}
	if gradients == nil {
		gradients = []string{"dNAME"}
	}
	some := func(count int) string { return strings.Join(gradients[:max(1, min(count, len(gradients)))], ", ") }
	switch {
	case backward != nil:
		cache := strings.Repeat(", cache", basic.OneIf(f.results() > 1))
		callee, _, _ := strings.Cut(backward.call("model"), "(")
		return append(lines, "out"+cache+" = "+f.call("model"), "dout = np.random.randn(*out.shape)", some(backward.results())+" = "+callee+"(dout"+cache+")")
	case f.results() > 1:
		return append(lines, "loss, "+some(f.results()-1)+" = "+f.call("model"))
	}
	return append(lines, "loss = …", some(1)+" = "+f.call("model"))
}
