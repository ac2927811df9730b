package homework

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A draw says how a program is run.
type draw struct {
	seed      uint64
	scale     float64
	unguarded bool
	patches   patches

	unrecorded bool
	allowance  int                   // the most work, if that is less than usual
	numbers    map[string][]float64  // take the place of those of some variables
	prepare    func(*python.Machine) // sets hooks
	watching   func(shape []int, before, after []tape.Cell)
}

type patches = map[*syntax.Node]*syntax.Node

// A variable is an array or a number, as it was at one moment. Those in a list or a
// dictionary are each one, with a name such as W[0].
type variable struct {
	name  string
	shape []int
	cells []tape.Cell
	value python.Value
}

// A claim is that hand is the gradient for a variable.
type claim struct {
	of, hand variable
	autodiff []float64 // once the run has been differentiated
}

// A run is one execution of a program.
type run struct {
	*program
	draw
	machine   *python.Machine
	watched   map[string][]variable // by their top-level name
	upstream  map[string][]variable // the gradients that arrive from above, by the name that they are for
	loss      tape.Cell
	claims    []claim
	uncovered []string // the variables in a container that have no claim
	gradient  tape.Gradient
	work      int
}

// run runs the program. If that fails, the run is returned too, as far as it got.
func (p *program) run(d draw) (*run, *python.Error) {
	m := python.New(p.file)
	defer m.Close()
	m.Seed, m.Scale, m.Unguarded, m.Patches, m.Off = d.seed, d.scale, d.unguarded, d.patches, d.unrecorded
	if d.allowance > 0 {
		m.Work = max(0, tape.MaxWork-d.allowance)
	}
	if d.prepare != nil {
		d.prepare(m)
	}
	r := &run{program: p, draw: d, machine: m, watched: map[string][]variable{}, upstream: map[string][]variable{}}
	start := m.Work
	err := m.Do(r.execute)
	r.work = m.Work - start
	return r, err
}

func (r *run) execute() {
	m := r.machine
	_, hasLoss := r.first["loss"]
	for i, statement := range r.statements {
		before := m.Last()
		m.Run(statement)
		m.Place = tape.Place{Statement: statement, Expression: statement}
		for _, name := range r.names {
			if r.first["d"+name] == i && !hasLoss {
				if gradient := r.variables("d"+name, m.Globals.Names["d"+name]); r.arrives(name, gradient, before) {
					r.upstream[name] = gradient
				}
			}
		}
		for _, name := range r.names {
			if r.first[name] == i {
				m.Globals.Names[name] = r.watch(name, m.Globals.Names[name], fetches(statement.Args[len(statement.Args)-1]))
				r.watched[name] = r.variables(name, m.Globals.Names[name])
			}
		}
	}
	for _, name := range r.names {
		if r.point("d" + name); r.upstream[name] == nil {
			r.claims = append(r.claims, r.pair(name, r.variables("d"+name, m.Globals.Names["d"+name]))...)
		}
	}
	if hasLoss {
		r.readLoss()
	} else {
		r.sumUpstream()
	}
	if r.claims == nil {
		refuse("every dNAME here is drawn at random, so none is left to check: assign the gradient for an input, such as x, to dx")
	}
}

// point makes the statement that first assigns a name the place of any refusal.
func (r *run) point(name string) {
	statement := r.statements[r.first[name]]
	r.machine.Place = tape.Place{Statement: statement, Expression: statement}
}

func refuse(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// arrives reports whether a gradient is made only of what was drawn since a cell. Only a
// recorded run can tell, so the program remembers it.
func (r *run) arrives(name string, gradient []variable, since int32) bool {
	if arrives, known := r.above[name]; known {
		return arrives
	}
	cells := cellsOf(gradient)
	r.above[name] = slices.ContainsFunc(cells, func(c tape.Cell) bool { return c.Drawn }) && r.machine.Sources(cells).After(since)
	return r.above[name]
}

func cellsOf(variables []variable) (cells []tape.Cell) {
	for _, v := range variables {
		cells = append(cells, v.cells...)
	}
	return cells
}

// fetches reports whether an expression only names what exists, as net.params['W'] does.
func fetches(n *syntax.Node) bool {
	if n.Kind == syntax.Tuple {
		return !slices.ContainsFunc(n.Args, func(item *syntax.Node) bool { return !fetches(item) })
	}
	return n.Kind == syntax.Name || n.Kind == syntax.Attribute || n.Kind == syntax.Index
}

// maxNesting is how deep arrays are looked for in lists and dictionaries.
const maxNesting = 4

// parts returns the items of a container, which may be changed, and a name for each.
func (r *run) parts(name string, v python.Value) (items []python.Value, names []string, ok bool) {
	keys, items, ok := r.machine.Entries(v)
	for _, key := range keys {
		names = append(names, name+"["+key+"]")
	}
	return items, names, ok && strings.Count(name, "[") < maxNesting
}

// watch gives the numbers in v a gradient of their own. An array is changed in place, so
// that an object which holds it sees that too, unless it is a new view of another variable.
func (r *run) watch(name string, v python.Value, fetched bool) python.Value {
	own := func(a *python.Array) []tape.Cell {
		cells := a.Cells()
		if numbers := r.numbers[name]; len(numbers) == len(cells) {
			for i, x := range numbers {
				cells[i].X = x
			}
		}
		watched := r.machine.Watch(cells)
		if r.watching != nil {
			r.watching(a.Shape, cells, watched)
		}
		return watched
	}
	switch x := v.(type) {
	case python.Number:
		x.Cell, x.Type = own(r.machine.Array(x))[0], ndarray.Float
		return x
	case *python.Array:
		if !fetched && r.isWatched(x) {
			x = x.As(x.Type)
		}
		x.SetCells(own(x))
		return x
	}
	items, names, ok := r.parts(name, v)
	for i, item := range items {
		if ok {
			items[i] = r.watch(names[i], item, fetched)
		}
	}
	return v
}

func (r *run) isWatched(a *python.Array) bool {
	for _, variables := range r.watched {
		if slices.ContainsFunc(variables, func(v variable) bool { b, ok := v.value.(*python.Array); return ok && a.Shares(b) }) {
			return true
		}
	}
	return false
}

// variables returns the numbers and arrays in v. A list of plain numbers counts as an array.
func (r *run) variables(name string, v python.Value) (all []variable) {
	switch v.(type) {
	case python.Number, *python.Array:
		a := r.machine.Array(v)
		return []variable{{name, a.Shape, a.Cells(), v}}
	}
	items, names, ok := r.parts(name, v)
	for i, item := range items {
		if ok {
			all = append(all, r.variables(names[i], item)...)
		}
	}
	return all
}

// pair matches the gradients for a top-level name with its variables. In a dictionary,
// that for 'W' may have the key 'dW'.
func (r *run) pair(name string, gradients []variable) (claims []claim) {
	for _, v := range r.watched[name] {
		i := slices.IndexFunc(gradients, func(g variable) bool {
			return g.name == "d"+v.name || g.name == "d"+strings.Replace(v.name, "['", "['d", 1)
		})
		if i < 0 {
			r.uncovered = append(r.uncovered, v.name)
		} else {
			claims = append(claims, claim{of: v, hand: gradients[i]})
		}
	}
	if names := r.machine.Globals.Names; claims == nil {
		refuse("d%s is %s, and %s is %s: make both arrays, or containers of arrays with the same keys", name, python.Describe(names["d"+name]), name, python.Describe(names[name]))
	}
	return claims
}

func (r *run) readLoss() {
	r.point("loss")
	v := r.machine.Globals.Names["loss"]
	loss := r.variables("loss", v)
	if len(loss) != 1 || len(loss[0].cells) != 1 {
		refuse("loss is %s: make it one number, with np.sum or np.mean", python.Describe(v))
	}
	r.loss = loss[0].cells[0]
}

// sumUpstream makes the loss the sum of each output times the gradient that arrives for it.
func (r *run) sumUpstream() {
	var terms []tape.Cell
	for _, name := range r.names {
		if r.upstream[name] == nil {
			continue
		}
		r.point("d" + name)
		for _, c := range r.pair(name, r.upstream[name]) {
			if !c.fits() {
				refuse("%s has the shape %s, and %s has %s: draw it with np.random.randn(*%[3]s.shape)", c.hand.name, ndarray.Text(c.hand.shape), c.of.name, ndarray.Text(c.of.shape))
			}
			terms = append(terms, r.machine.Map(op.Mul, c.of.cells, c.hand.cells)...)
		}
	}
	if len(r.upstream) == 0 {
		refuse("there is nothing to differentiate: assign the loss to loss, or draw the gradient for an output, as in dout = np.random.randn(*out.shape)")
	}
	r.loss = r.machine.Sums(terms, 1)[0]
}

// fits reports whether the claim has its variable's shape, apart from axes of length 1.
func (c claim) fits() bool {
	squeezed := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	}
	return slices.Equal(squeezed(c.of.shape), squeezed(c.hand.shape))
}

// differentiate gives each claim the gradient that it should be.
func (r *run) differentiate() (err error) {
	r.gradient, err = r.machine.Gradient(r.loss)
	for i, c := range r.claims {
		r.claims[i].autodiff = r.gradient.Of(c.of.cells)
	}
	return err
}
