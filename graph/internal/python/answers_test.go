package python

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

var (
	answersFile = flag.String("answers", "testdata/answers.json.gz", "what testdata/answers.py wrote")
	full        = flag.Bool("full", false, "check the gradient of every sample, and give the endless programs all the work that there is")
)

// A sample is a program, with its marks from snippets.txt and real Python's answer.
type sample struct{ marks, program, answer string }

// stored returns the file of definitions that the samples use, and the samples.
func stored(t testing.TB) (prelude *File, snippets, programs []sample) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("testdata/snippets.txt")
	check(err)
	file, err := os.Open(*answersFile)
	check(err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(err)
	var all struct {
		Hash               string
		Snippets, Programs [][3]string
	}
	check(json.NewDecoder(unzipped).Decode(&all))
	source := strings.ReplaceAll(string(text), "\r", "")
	if fmt.Sprintf("%x", sha256.Sum256([]byte(source))) != all.Hash {
		t.Fatal("snippets.txt has changed: run answers.py")
	}
	source, _, _ = strings.Cut(source, "\n---\n")
	asSample := func(row [3]string) sample { return sample{row[0], row[1], row[2]} }
	return Parse(source), each(all.Snippets, asSample), each(all.Programs, asSample)
}

// execute runs a program, and returns the value of its last statement if that is an expression.
func (m *Machine) execute(program *syntax.Node) (v Value) {
	for _, n := range program.Args {
		if v = nil; n.Kind < syntax.Assignment || n.Op == "lambda" {
			v = m.whole(n, m.Globals)
		} else {
			m.Run(n)
		}
	}
	return v
}

// given returns the prelude's arrays that a program names.
func (m *Machine) given(program *syntax.Node) (arrays []*Array) {
	for _, name := range syntax.Names(program) {
		if v, ok := m.define(name); ok && isNumeric(v) {
			arrays = append(arrays, m.Array(v))
		}
	}
	return arrays
}

// words describes a value as the function of the same name in answers.py does.
func (m *Machine) words(v Value, given []*Array) string {
	number := func(c tape.Cell) string { return strconv.FormatFloat(c.X, 'g', 8, 64) }
	all := func(items []Value) string {
		return strings.Join(each(items, func(item Value) string { return m.words(item, given) }), " ")
	}
	switch v := v.(type) {
	case *Array:
		_, name, _ := strings.Cut(typeName(v), ".")
		head := []string{name, "bif"[v.Type:][:1], strings.ReplaceAll(ndarray.Text(v.Shape), " ", "")}
		if v.Size() > 0 && slices.ContainsFunc(given, v.Shares) {
			head = append(head, "view")
		}
		return strings.Join(append(head, each(v.Cells(), number)...), " ")
	case Number:
		if v.Type != ndarray.Bool {
			return "bif"[v.Type:][:1] + " " + number(v.Cell)
		}
		if v.numpy {
			return "np." + m.repr(v) + "_"
		}
	case Tuple:
		return "( " + all(v) + " )"
	case *List:
		return "[ " + all(v.Items) + " ]"
	case *Dict:
		if v.isSet {
			return "set " + m.words(m.call(m.member("sorted"), v), given)
		}
		return "dict " + m.words(m.call(m.attribute(v, "items")), given)
	}
	return m.repr(v)
}

func sameWord(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX != nil || errY != nil {
		return a == b
	}
	return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 1e-12+2e-7*min(math.Abs(x), math.Abs(y))
}

func isInternal(err *Error) bool {
	return err != nil && strings.Contains(err.Cause.Message, errInternal.Error())
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	prelude, snippets, programs := stored(t)
	for _, s := range slices.Concat(snippets, programs) {
		m, program, got := New(prelude), syntax.ParseFile(s.program), ""
		err := m.Do(func() {
			given := m.given(program)
			got = m.words(m.execute(program), given)
		})
		m.Close()
		switch {
		case err != nil && strings.Contains(err.Cause.Message, "that it also reads") && s.marks == "random": // PyTorch leaves it undefined
		case isInternal(err), err != nil && s.answer != "raises" && !strings.Contains(s.marks, "?"):
			t.Errorf("%s\nis refused: %v\nwant %s", s.program, err.Cause, s.answer)
		case err != nil, s.answer == "raises" && strings.Contains(s.marks, "~"):
		case !slices.EqualFunc(strings.Fields(got), strings.Fields(s.answer), sameWord):
			t.Errorf("%s\n got %s\nwant %s", s.program, got, s.answer)
		}
	}
	t.Logf("%d snippets and %d random programs", len(snippets), len(programs))
}

// isPublic reports whether a user may write a name of the library's.
func isPublic(name string) bool { return !strings.Contains("."+name, "._") }

func TestEveryNameHasASnippet(t *testing.T) {
	t.Parallel()
	prelude, snippets, _ := stored(t)
	used := map[string]bool{}
	for _, s := range snippets {
		m, program, written := New(prelude), syntax.ParseFile(s.program), map[string]bool{}
		syntax.Walk(program, func(n *syntax.Node) { written[n.Op], written[strings.TrimSuffix(n.Op, "_")] = true, true })
		_ = m.Do(func() { m.execute(program) }) // some names are only there to be refused
		m.Close()
		for name := range m.library {
			used[name] = used[name] || written[name[strings.LastIndexByte(name, '.')+1:]]
		}
	}
	m := New(prelude)
	for _, name := range slices.Sorted(maps.Keys(library)) {
		switch m.member(name).(type) {
		case inert, Module:
		default:
			if isPublic(name) && !used[name] {
				t.Errorf("%s has no snippet", name)
			}
		}
	}
}

// floats returns the finite floats in a value.
func (m *Machine) floats(v Value) []tape.Cell {
	if isNumeric(v) && m.Array(v).Type == ndarray.Float {
		return slices.DeleteFunc(m.Array(v).Cells(), func(c tape.Cell) bool { return !(math.Abs(c.X) < 1e6) })
	}
	items, _ := sequence(v)
	return slices.Concat(each(items, m.floats)...)
}

// moved runs a program with its inputs moved by a step in a random direction. It returns a
// random sum of the outputs and, if the step is 0, the tape's slope in that direction.
func moved(prelude *File, program *syntax.Node, step float64) (sum, slope float64, err *Error) {
	m, random := New(prelude), rand.New(rand.NewPCG(1, 2))
	defer m.Close()
	err = m.Do(func() {
		var inputs []tape.Cell
		var direction []float64
		for _, a := range m.given(program) {
			if cells := a.Cells(); a.Type == ndarray.Float {
				for i := range cells {
					direction = append(direction, random.NormFloat64())
					cells[i].X += step * direction[len(direction)-1]
				}
				a.SetCells(m.Watch(cells))
				inputs = append(inputs, a.Cells()...)
			}
		}
		outputs := m.floats(m.execute(program))
		weights := each(outputs, func(tape.Cell) tape.Cell { return tape.Cell{X: random.NormFloat64()} })
		loss := m.Sums(m.Map(op.Mul, outputs, weights), 1)[0]
		if sum = loss.X; step != 0 {
			return
		}
		gradient, err := m.Gradient(loss)
		if err != nil {
			panic(fmt.Errorf("%w: %w", errInternal, err))
		}
		for i, x := range gradient.Of(inputs) {
			slope += x * direction[i]
		}
	})
	return sum, slope, err
}

func TestGradients(t *testing.T) {
	t.Parallel()
	const step = 1e-6
	prelude, snippets, programs := stored(t)
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*(1+math.Abs(b)) }
	checked := 0
	for i, s := range slices.Concat(snippets, programs) {
		if i%3 > 0 && !*full {
			continue
		}
		program := syntax.ParseFile(s.program)
		middle, slope, err := moved(prelude, program, 0)
		if isInternal(err) {
			t.Errorf("%s\n%v", s.program, err.Cause)
		}
		if err != nil || slices.Contains(syntax.Names(program), "odd") {
			continue
		}
		above, _, _ := moved(prelude, program, step)
		below, _, _ := moved(prelude, program, -step)
		if !near((above-middle)/step, (middle-below)/step) || math.Abs(above-below) > 0.01 { // a kink or a jump has no slope
			continue
		}
		if want := (above - below) / (2 * step); !near(slope, want) {
			t.Errorf("%s\nhas the slope %v, want %v", s.program, slope, want)
		} else if want != 0 {
			checked++
		}
	}
	if t.Logf("%d slopes other than 0 were checked", checked); checked < len(programs)/3 {
		t.Error("those are too few")
	}
}
