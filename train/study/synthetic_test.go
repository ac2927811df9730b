package study

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/synthetic"
)

func TestSynthetic(t *testing.T) {
	r := must(Synthetic(t.Context(), Options{Seed: 1, Steps: 5000, Draws: 7}))
	s := r.findings.(*syntheticStudy)

	t.Run("runs obey the stable limit", func(t *testing.T) {
		within(t, "measured boundary over limit", s.Boundary.Rises/s.Spectrum.StableLimit, 1, 1.001)
		for _, o := range s.Rates {
			if unstable := o.ShareOfLimit > 1; o.Diverged() != unstable || (o.FirstRise > 0) != unstable {
				t.Errorf("at %g of the limit: %s, first rising at step %d", o.ShareOfLimit, o.Status, o.FirstRise)
			}
		}
		run := s.Curve(1000).Run
		within(t, "steps over forecast", float64(run.Steps)/run.ForecastSteps, 0.9999, 1.0001)
		within(t, "loss over least", run.TrainLoss/s.Curve(1000).TrainLimit, 1, 1+2*tolerance)
	})

	t.Run("every final loss has a place and a tick", func(t *testing.T) {
		panel := s.finalLossesPanel()
		if panel.Y.Min != 0 || panel.Y.Max != 0 || panel.Series[0].Y[4] != 0 || !slices.Equal(panel.X.Ticks, panel.Series[0].X) {
			t.Errorf("the panel is %+v", panel)
		}
	})

	t.Run("twins differ but predict alike", func(t *testing.T) {
		last := s.Twins[len(s.Twins)-1]
		within(t, "length", last.Norm, 1e4, 1e5)
		within(t, "change", last.LargestChange, 0, 1e-9)
		within(t, "loss over the run's", last.TestLoss/s.Curve(1000).Run.TestLoss, 1-1e-8, 1+1e-8)
	})

	t.Run("medians by size match NumPy's", func(t *testing.T) {
		for rows, want := range map[int]measures[[2]float64]{
			50: {
				StableLimit: [2]float64{0.00319, 0.00394}, SmallestEigenvalue: [2]float64{0.03, 0.079},
				FastestRate: [2]float64{0.00318, 0.00394}, FewestSteps: [2]float64{2.4e4, 9.5e4},
				BestTrainRate: [2]float64{0.00315, 0.00388}, BestTestRate: [2]float64{0.04 * 0.00319, 0.00394},
				TestAtBudget: [2]float64{0.14, 0.43}, TestLimit: [2]float64{0.137, 0.428},
			},
			91: {
				StableLimit: [2]float64{0.00322, 0.00381}, SmallestEigenvalue: [2]float64{8.4e-9, 3.8e-5},
				FastestRate: [2]float64{0.00322, 0.00381}, FewestSteps: [2]float64{6.1e7, 3.3e11},
				BestTrainRate: [2]float64{0.0032, 0.00376}, BestTestRate: [2]float64{0.08 * 0.00322, 0.00381},
				TestAtBudget: [2]float64{0.079, 0.14}, TestLimit: [2]float64{0.208, 4390},
			},
			1000: {
				StableLimit: [2]float64{0.00344, 0.0036}, SmallestEigenvalue: [2]float64{0.0067, 0.0084},
				FastestRate: [2]float64{0.00344, 0.0036}, FewestSteps: [2]float64{1.4e5, 2.1e5},
				BestTrainRate: [2]float64{0.00343, 0.00358}, BestTestRate: [2]float64{0.00343, 0.0036},
				TestAtBudget: [2]float64{0.016, 0.023}, TestLimit: [2]float64{0.00891, 0.0131},
			},
		} {
			got := s.Sizes.At(rows)
			for i, ends := range want.all() {
				if median := got.all()[i].Median; !(ends[0] <= median && median <= ends[1]) {
					t.Errorf("%d rows, measure %d: median %g is outside %g", rows, i, median, *ends)
				}
			}
		}
		if s.Sizes.Peak.Rows != 91 || s.Sizes.Slowest.Rows != 91 {
			t.Errorf("the test loss peaks at %d rows and the steps at %d", s.Sizes.Peak.Rows, s.Sizes.Slowest.Rows)
		}
	})

	t.Run("sentences follow the numbers", func(t *testing.T) {
		claims := []string{"It is learning", "ends 34% higher", "close but not equal", "Most of it is the noise", "They part", "Hardly at all", "So more data can"}
		page := checkPage(t, r, "data", "model", "stopping", "tolerance", "rates", "learning", "generalising", "weights", "best-weights", "overfitting", "best-rate")
		checkListings(t, page, "generate", "fillRow", "Predict", "MSE", "gradientDescent")
		for i := range s.Sizes.All {
			s.Sizes.All[i].Over.TestLimit.Median = 1
		}
		s.Fit.Milestones[0].Test, s.Curves[0].Run.TestLoss, s.Curves[0].TestLimit = 0, 0, 10
		s.Weights.Distance, s.Weights.Unseen, s.Sizes.FastestRateDrift = 1, 1, 1
		changed := checkPage(t, r)
		for _, claim := range claims {
			if !strings.Contains(page, claim) || strings.Contains(changed, claim) {
				t.Errorf("%q should appear only while it is true", claim)
			}
		}
	})

	t.Run("findings on fewer rows follow each seed", func(t *testing.T) { checkFewerRows(t, r) })
}

func TestSyntheticMediansMatchNumPy(t *testing.T) {
	found := tally{}
	for seed := range uint64(5) {
		training, test, err := synthetic.Pair(trainRows, testRows, seed)
		if err != nil {
			t.Fatal(err)
		}
		p := must(newProblem(t.Context(), training, test, asGenerated))
		stops, w := p.stops(p.rates(0.9)[0]), must(compareWeights(t.Context(), p, p.solution.Weights))
		found.add("condition number", p.spectrum().Condition, 6.7e4, 8.4e4)
		found.add("steps", stops.Gap.Step, 1.6e5, 2.4e5)
		found.add("first rise at 1.01 of the limit", float64(firstRise(must(p.descend(t.Context(), p.rates(1.01)[0], 1000)))), 40, 160)
		found.add("weight error", w.Distance, 0.102, 0.193)
		found.add("expected weight error", w.ExpectedNoise, 0.102, 0.193)
		// NumPy's medians for these are 0.98, 0.011, 0.004 and 2e-6.
		found.add("excess at a small change", stops.SmallChange.Excess, 0.8, 1.2)
		found.add("excess at a small relative change", stops.SmallRelativeChange.Excess, 0.009, 0.014)
		found.add("excess at a small gradient", stops.SmallGradient.Excess, 0.003, 0.005)
		found.add("excess at a small relative gradient", stops.SmallRelativeGradient.Excess, 1e-6, 4e-6)

		within(t, "unseen part", w.Unseen, 0.005925, 0.005935)
		within(t, "parts over the whole", math.Hypot(w.Unseen, w.Noise)/w.Distance, 1-1e-9, 1+1e-9)
	}
	found.check(t)
}
