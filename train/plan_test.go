package train

import (
	"cmp"
	"testing"

	"github.com/descent/descent/graph"
)

func TestThePlanFollowsTheSettingsAndTheModel(t *testing.T) {
	var (
		layout    = []graph.Param{{Name: "w"}}
		squares   = graph.Structure{Layout: layout, Linear: true, LeastSquares: true, Squares: 1}
		smooth    = graph.Structure{Layout: layout, Linear: true}
		curve     = graph.Structure{Layout: layout, ByColumns: true, Squares: 1}
		detaching = graph.Structure{Layout: layout, Detaches: true}
		network   = graph.Structure{Layout: layout, Network: true}
		dropout   = graph.Structure{Layout: layout, Network: true, HasTrainingMode: true}
	)
	// The plan is summed up as its route, and then the words that hold of it.
	for name, c := range map[string]struct {
		graph.Structure
		Settings
		model graph.Model
		rows  int
		want  string
	}{
		"least squares":         {Structure: squares, want: "by descent, forecast, may solve"},
		"with a rate":           {Structure: squares, Settings: Settings{Rate: 0.1}, want: "by descent, forecast"},
		"with the usual solver": {Structure: squares, Settings: Settings{Solver: Vanilla}, want: "by descent, forecast"},
		"with another":          {Structure: squares, Settings: Settings{Solver: Adam}, want: "by descent, forecast, own solver"},
		"exactly":               {Structure: squares, Settings: Settings{Method: Exact}, want: "exactly"},
		"in batches":            {Structure: squares, Settings: Settings{Batch: 99}, want: "in batches"},
		"in one batch":          {Structure: squares, Settings: Settings{Batch: 100}, want: "by descent, forecast"},
		"chosen ridge":          {Structure: squares, model: graph.Model{L2: Validated}, want: "by descent, may solve"},
		"lasso":                 {Structure: squares, model: graph.Model{L1: 1}, want: "by curvature"},
		"exact lasso":           {Structure: squares, model: graph.Model{L1: 1}, Settings: Settings{Method: Exact}, want: "refused"},

		"classifier":      {Structure: smooth, model: graph.Model{Classifier: true}, want: "by curvature, may penalise"},
		"never penalised": {Structure: smooth, model: graph.Model{Classifier: true, L2: None}, want: "by curvature"},
		"with steps":      {Structure: smooth, Settings: Settings{Steps: 5}, want: "by descent"},
		"in float32":      {Structure: smooth, Settings: Settings{Float32: true}, want: "in batches"},
		"stopping early":  {Structure: smooth, Settings: Settings{EarlyStop: true}, want: "refused"},
		"curve":           {Structure: curve, Settings: Settings{Steps: 5, Tol: 0.1}, want: "by curvature"},
		"curve at a rate": {Structure: curve, Settings: Settings{Rate: 0.1}, want: "by descent"},
		"detaching":       {Structure: detaching, want: "by descent"},

		"network":             {Structure: network, want: "in batches, stops early"},
		"network's batch":     {Structure: network, Settings: Settings{Batch: 8}, want: "in batches, stops early"},
		"network's steps":     {Structure: network, Settings: Settings{Steps: 8}, want: "in batches, stops early"},
		"network's Adam":      {Structure: network, Settings: Settings{Solver: Adam}, want: "in batches, stops early"},
		"network's solver":    {Structure: network, Settings: Settings{Solver: Vanilla}, want: "in batches, stops early, own solver"},
		"network's rate":      {Structure: network, Settings: Settings{Rate: 0.1}, want: "by descent"},
		"network's tolerance": {Structure: network, Settings: Settings{Tol: None}, want: "by descent"},
		"network's descent":   {Structure: network, Settings: Settings{Method: Descent, Batch: 8}, want: "in batches"},
		"early at a rate":     {Structure: network, Settings: Settings{Rate: 0.1, EarlyStop: true}, want: "in batches, stops early"},
		"network on few rows": {Structure: network, rows: 19, want: "by descent"},
		"network by L-BFGS":   {Structure: network, Settings: Settings{Method: LBFGS}, want: "by curvature"},
		"dropout at a rate":   {Structure: dropout, Settings: Settings{Rate: 0.1}, want: "in batches"},
		"dropout by Newton":   {Structure: dropout, Settings: Settings{Method: Newton}, want: "refused"},
	} {
		p, err := newPlan(c.Settings, c.model, c.Structure, cmp.Or(c.rows, 100))
		got := string(p.route)
		for _, word := range []struct {
			text  string
			holds bool
		}{
			{"forecast", p.wants.Solution && p.wants.Forecast}, {"may solve", p.maySolve}, {"may penalise", p.mayPenalise},
			{"stops early", p.stopsEarly}, {"own solver", p.Solver != nil},
		} {
			if word.holds {
				got += ", " + word.text
			}
		}
		if err != nil {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
