package homework_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/gradcheck/homework"
)

// What is explained of a file must pass as a hand gradient for its model.
func TestClosedForms(t *testing.T) {
	looped := []string{"hinge-loops", "conv-padded", "maxpool-overlapping", "lstm", "embedding", "module-chain", "torch-script", "torch-static-methods"}
	for _, s := range samples(t) {
		t.Run(s.Name, func(t *testing.T) {
			model, err := homework.Model(read(t, s.File), homework.Settings{Run: s.Run})
			if slices.Contains(looped, s.Name) {
				if !errors.As(err, new(*homework.Error)) {
					t.Fatalf("it should have no closed form, but the error is %v", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			g, err := graph.New(model, graph.Data{})
			if err != nil {
				t.Fatal(err)
			}
			defer g.Close()
			explanation, err := formula.Explain(g)
			if err != nil {
				t.Fatal(err)
			}
			if report, err := gradcheck.Check(t.Context(), model, graph.Data{}, gradcheck.Settings{Hand: explanation.Text, At: g.Layout[0].Name + " = 0.3"}); err != nil || !report.OK {
				t.Errorf("%s\n%v%v", explanation.Text, report, err)
			}
		})
	}
}
