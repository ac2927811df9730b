package homework

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// Model returns a file's loss as a formula's model, if it has a closed form. Its parameters
// are the inputs that have a dNAME, and it takes no data. The error is an [*Error].
func Model(f File, s Settings) (graph.Model, error) {
	p, err := newProgram(f, s.Run)
	if err != nil {
		return graph.Model{}, err
	}
	if model, err := p.model(s.Seed, true); err == nil {
		return model, nil
	}
	return p.model(s.Seed, false)
}

const (
	noFormula    = "the loss has no closed form here"
	useGradcheck = "write it on whole arrays, or check the file with gradcheck"
)

func (p *program) model(seed uint64, unshifted bool) (graph.Model, error) {
	w := &writer{unshifted: unshifted, origins: map[uint64]*origin{}, names: map[uint64]string{}, written: map[uint64]string{}, seed: maphash.MakeSeed()}
	r, fault := p.run(draw{seed: seed, scale: 1, prepare: w.listen, watching: w.watch})
	var loss string
	if fault == nil {
		fault = r.machine.Do(func() { loss = w.loss(r) })
	}
	if fault != nil {
		return graph.Model{}, p.errorAt(fault.Expression.Span, "%s", fault.Cause.Message)
	}
	model, err := formula.Model(loss, w.declarations...)
	if err == nil {
		err = p.confirm(model, seed, w.parameters)
	}
	if err != nil {
		cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), "\n", ":"), ":")
		return model, &Error{Position: p.position(syntax.Span{}), Message: fmt.Sprintf("%s, since %s: %s", noFormula, cause, useGradcheck)}
	}
	return model, nil
}

// confirm checks that a formula gives the file's loss, at several points. It would not if
// an if or an index depended on the parameters, since it has only the path of one run.
func (p *program) confirm(model graph.Model, seed uint64, parameters []variable) error {
	const points = 5
	g, err := graph.New(model, graph.Data{})
	if err != nil {
		return err
	}
	defer g.Close()
	random := rand.New(rand.NewPCG(seed, 0))
	for point := range points {
		d := draw{seed: seed, scale: 1, unrecorded: true, numbers: map[string][]float64{}}
		var weights []float64
		for _, v := range parameters {
			numbers := tape.Numbers(v.cells)
			for i := range numbers {
				numbers[i] += 0.5 * float64(point) * random.NormFloat64()
			}
			d.numbers[v.name], weights = numbers, append(weights, numbers...)
		}
		r, fault := p.run(d)
		if point > 0 && (fault != nil || !basic.Finite(r.loss.X)) {
			continue
		}
		if err := g.SetWeights(weights); err != nil {
			return err
		}
		if loss, err := g.Forward(); err != nil || !(math.Abs(loss-r.loss.X) <= tolerance*math.Abs(r.loss.X)) {
			return cmp.Or(err, errors.New("its steps depend on the values of the parameters"))
		}
	}
	return nil
}

// An origin is the application that first made a value. Its arguments are as they were then.
type origin struct {
	python.Application
	tape.Place
}

// A writer turns a run into a formula. It knows a value by its shape and its cells.
type writer struct {
	machine *python.Machine
	seed    maphash.Seed
	origins map[uint64]*origin
	names   map[uint64]string // the first that each value had

	unshifted    bool // x - max(x) is written as x, as is right inside a softmax
	parameters   []variable
	written      map[uint64]string
	taken        []string
	definitions  []string
	declarations []formula.Declaration
}

func (w *writer) hash(shape []int, cells []tape.Cell) uint64 {
	var h maphash.Hash
	h.SetSeed(w.seed)
	for _, length := range shape {
		maphash.WriteComparable(&h, length)
	}
	for _, c := range cells {
		maphash.WriteComparable(&h, [2]uint64{uint64(c.ID), math.Float64bits(c.X)})
	}
	return h.Sum64()
}

func (w *writer) key(v python.Value) (key uint64, ok bool) {
	if _, ok := shapeOf(v); !ok {
		return 0, false
	}
	a := w.machine.Array(v)
	return w.hash(a.Shape, a.Cells()), true
}

func (w *writer) listen(m *python.Machine) {
	w.machine = m
	m.Evaluated = func(n *syntax.Node, v python.Value, _ *python.Scope) {
		assigns := m.Statement.Kind == syntax.Assignment && isResult(n, m.Statement)
		if n.Kind == syntax.Assignment {
			n = n.Args[0]
		}
		if key, ok := w.key(v); ok && assigns && w.names[key] == "" && (n.Kind == syntax.Name || n.Kind == syntax.Attribute) {
			w.names[key] = n.Op
		}
	}
	m.Applied = func(a python.Application) {
		key, ok := w.key(a.Result)
		if earlier := w.origins[key]; !ok || spellings[a.Name] == nil || earlier != nil && earlier.Place != m.Place {
			return
		}
		for i, argument := range a.Arguments {
			if own, ok := w.key(argument); ok && own == key {
				return
			}
			a.Arguments[i] = snapshot(argument)
		}
		a.Result = snapshot(a.Result)
		w.origins[key] = &origin{a, m.Place}
	}
}

func snapshot(v python.Value) python.Value {
	if a, ok := v.(*python.Array); ok {
		return a.Copy()
	}
	return v
}

func (w *writer) watch(shape []int, before, after []tape.Cell) {
	old, key := w.hash(shape, before), w.hash(shape, after)
	w.origins[key], w.names[key] = w.origins[old], w.names[old]
}

// loss returns the formula's text.
func (w *writer) loss(r *run) string {
	w.machine.Work, w.machine.Applied = 0, nil
	for _, c := range r.claims {
		if !w.varies(c.of.cells) { // or else it is an intermediate
			name := w.fresh(c.of.name)
			w.written[w.hash(c.of.shape, c.of.cells)] = name
			w.parameters = append(w.parameters, c.of)
			w.declarations = append(w.declarations, formula.Param(strings.TrimSuffix(name+":"+commas(c.of.shape), ":")))
		}
	}
	var terms []string
	for _, name := range r.names {
		for i, gradient := range r.upstream[name] {
			terms = append(terms, fmt.Sprintf("sum(%s * %s)", w.text(w.array(gradient)), w.text(w.array(r.watched[name][i]))))
		}
	}
	if terms == nil {
		terms = []string{"sum(" + w.text(w.machine.Globals.Names["loss"]) + ")"}
	}
	return strings.Join(append(w.definitions, strings.Join(terms, " + ")), "\n")
}

func (w *writer) array(v variable) *python.Array {
	return ndarray.Of(&w.machine.Tape, v.cells, v.shape, ndarray.Float)
}

func (w *writer) varies(cells []tape.Cell) bool {
	return w.machine.Depends(cells, cellsOf(w.parameters))
}

var notInName = regexp.MustCompile(`[^\pL\d_]+`)

// fresh returns a name like the given one that the formula does not have yet.
func (w *writer) fresh(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	for base, i := name, 2; slices.Contains(w.taken, name) || name == "loss" || spellings["np."+name] != nil || !syntax.IsName(name); i++ {
		name = fmt.Sprintf("%s_%d", base, i)
	}
	w.taken = append(w.taken, name)
	return name
}

// text returns a value as an operand.
func (w *writer) text(v python.Value) string {
	a := w.machine.Array(v)
	key, _ := w.key(a)
	if w.written[key] != "" {
		return w.written[key]
	}
	text, ok := "", false
	o, name := w.origins[key], w.names[key]
	varies := w.varies(a.Cells())
	switch {
	case !varies && len(a.Shape) == 0:
		return "(" + literal(a) + ")"
	case !varies && (name != "" || o == nil):
	case o != nil:
		w.machine.Place = o.Place
		text, ok = spellings[o.Name](w, o)
	}
	switch {
	case !ok && varies:
		refuse("%s, since part of it is made in a loop, or by an operation that formulas lack: %s", noFormula, useGradcheck)
	case !ok:
		text = w.given(cmp.Or(name, "C"), a)
	case name != "" && name != "loss":
		name = w.fresh(name)
		w.definitions, text = append(w.definitions, name+" = "+text), name
	default:
		text = "(" + text + ")"
	}
	if len(text) > formula.MaxLength {
		refuse("%s, since its formula is too long: %s", noFormula, useGradcheck)
	}
	w.written[key] = text
	return text
}

func (w *writer) given(name string, a *python.Array) string {
	name = w.fresh(name)
	w.declarations = append(w.declarations, formula.Given(name+" = "+literal(a)))
	return name
}

func literal(a *python.Array) string {
	if len(a.Shape) == 0 {
		return strings.NewReplacer("+Inf", "inf", "Inf", "inf").Replace(fmt.Sprint(a.Item().X))
	}
	rows := make([]string, a.Shape[0])
	for i := range rows {
		rows[i] = literal(a.Get(i))
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func commas(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
