package formula_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

var losses = flag.Int("losses", 250, "how many random losses to test")

func randomLoss(seed uint64) (generator, plainArray) {
	sizes := [][2]int{{7, 3}, {4, 4}, {2, 5}, {9, 2}, {1, 3}, {6, 1}, {1, 1}}
	size := sizes[seed%uint64(len(sizes))]
	g := generator{rand.New(rand.NewPCG(seed, 0)), sample(size[0], size[1])}
	for {
		loss := g.plainArray("", 2+g.IntN(4))
		m, err := formula.Model(loss.text)
		if err == nil {
			_, err = graph.New(m, g.data)
		}
		if err == nil || !strings.Contains(err.Error(), "no slope") {
			return g, loss
		}
	}
}

func TestRandomLosses(t *testing.T) {
	for seed := range uint64(*losses) {
		g, loss := randomLoss(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Logf("%v: %s", g.data.X.Shape(), loss.text)
			w := normals(g.Rand, g.length("d"))
			wantLoss, wantGradient := loss.differentiate(w)
			built := build(t, model(t, loss.text), g.data)
			checkAt(t, built, w, wantLoss, wantGradient)
			if err := gradcheck.Verify(t.Context(), built, seed); err != nil {
				t.Errorf("Verify refused a right gradient: %v", err)
			}

			e := explain(t, built)
			t.Logf("explained as %s\nwith gradient %s", e.Loss, e.Gradients[0])
			r, err := gradcheck.Check(t.Context(), model(t, loss.text), g.data, gradcheck.Settings{Hand: e.Gradients[0], Seed: seed})
			// A random loss may have a branch that no weights reach, and nothing there can be called right.
			if err != nil || !r.OK && !strings.HasPrefix(r.Diagnosis, "No point reached") {
				t.Errorf("the explained gradient does not pass: %v\n%v", err, r)
			}
			if got := evaluate(t, e.Loss, g.data, w); !near(got, wantLoss) {
				t.Errorf("the explained loss is %v, want %v", got, wantLoss)
			}
		})
	}
}
