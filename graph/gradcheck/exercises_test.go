package gradcheck_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

// An exercise is a loss with its right derivatives, and some slips in them.
type exercise struct {
	Name                string
	Param, Given        []string
	Loss, Hand, Hessian string
	Wrong               []struct{ Old, New, Says string }
}

const course = "../formula/testdata/exercises.json"

func readExercises(t testing.TB, file string) (exercises []exercise) {
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &exercises)
	}
	if err != nil {
		t.Fatal(err)
	}
	return exercises
}

func (e exercise) model(t testing.TB) graph.Model {
	var declarations []formula.Declaration
	for _, param := range e.Param {
		declarations = append(declarations, formula.Param(param))
	}
	for _, given := range e.Given {
		declarations = append(declarations, formula.Given(given))
	}
	return typed(t, e.Loss, declarations...)
}

// build returns the exercise's model, and the data that the command would give it.
func (e exercise) build(t testing.TB) (graph.Model, graph.Data) {
	m := e.model(t)
	if m.NoData {
		return m, graph.Data{Seed: 1}
	}
	set, err := synthetic.Generate(1000, 1)
	if err != nil {
		t.Fatal(err)
	}
	d := graph.Data{Seed: 1}
	if m.Classifier {
		set, d.Classes = set.Binned(-1, 1), []string{"low", "middle", "high"}
	}
	d.X, d.Y = set.X, set.Y
	return m, d
}

func TestExercises(t *testing.T) {
	for _, e := range slices.Concat(readExercises(t, course), readExercises(t, "testdata/homework.json")) {
		t.Run(e.Name, func(t *testing.T) {
			m, d := e.build(t)
			if r := check(t, m, d, gradcheck.Settings{Hand: e.Hand, Hessian: e.Hessian}); !r.OK || r.Notes != nil {
				t.Errorf("the right answer:\n%v", r)
			}
			for _, slip := range e.Wrong {
				once, everywhere := strings.Replace(e.Hand, slip.Old, slip.New, 1), strings.ReplaceAll(e.Hand, slip.Old, slip.New)
				for _, hand := range slices.Compact([]string{once, everywhere}) {
					r := check(t, m, d, gradcheck.Settings{Hand: hand})
					t.Logf("%s\n%s\n%s", hand, r.Diagnosis, r.Fix)
					if r.OK || r.Fix == "" || !strings.Contains(r.Diagnosis, slip.Says) {
						t.Errorf("want a fix and %q:\n%v", slip.Says, r)
					} else if fixed := check(t, m, d, gradcheck.Settings{Hand: r.Fix, Seed: 7}); !fixed.OK {
						t.Errorf("the fix of %s:\n%v", hand, fixed)
					}
				}
			}
		})
	}
}

func BenchmarkExercises(b *testing.B) {
	for _, e := range readExercises(b, course) {
		m, d := e.build(b)
		for name, hand := range map[string]string{"right": e.Hand, "wrong": strings.Replace(e.Hand, e.Wrong[0].Old, e.Wrong[0].New, 1)} {
			b.Run(e.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					check(b, m, d, gradcheck.Settings{Hand: hand})
				}
			})
		}
	}
}
