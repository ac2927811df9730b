package study

import (
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

// checkListings checks that a page quotes the functions whole, as the files that it names have them.
func checkListings(t *testing.T, page string, functions ...string) {
	t.Helper()
	var quoted []string
	for _, match := range regexp.MustCompile(`(?s)From <code>(.*?)</code></p><pre>(.*?)</pre>`).FindAllStringSubmatch(page, -1) {
		source := string(must(os.ReadFile(filepath.Join("..", "..", match[1]))))
		for _, function := range regexp.MustCompile(`(?sm)^func (\w+).*?^}`).FindAllStringSubmatch(html.UnescapeString(match[2]), -1) {
			if strings.Contains(source, function[0]) {
				quoted = append(quoted, function[1])
			}
		}
	}
	if !slices.Equal(quoted, functions) {
		t.Errorf("the page quotes %q faithfully, want %q", quoted, functions)
	}
}

func TestAListingNeedsItsFunction(t *testing.T) {
	if _, err := newListing("graph/linear.go", "Predict", "renamed"); err == nil {
		t.Error("a missing function was accepted")
	}
}

func says(t *testing.T, page, claim string, want bool) {
	t.Helper()
	if strings.Contains(page, claim) != want {
		t.Errorf("should the page say %q? %v", claim, want)
	}
}

// withoutPictures spares the time of drawing them.
func withoutPictures(r *Report) *Report {
	for name := range r.figures {
		r.figures[name] = chart.Figure{}
	}
	return r
}

// checkFewerRows gives a report the curves of several seeds in turn.
func checkFewerRows(t *testing.T, r *Report) {
	s := r.findings.(*syntheticStudy)
	draws := [][]trial{must(drawTrials(t.Context(), 100))}
	seen := map[bool]bool{}
	for seed := range uint64(6) {
		training, test, err := synthetic.Pair(trainRows, testRows, seed)
		if err != nil {
			t.Fatal(err)
		}
		for i, rows := range curveRows {
			s.Curves[i] = must(newCurve(t.Context(), training.Head(rows), test, 10))
		}
		s.compareCurves(draws)
		page, rises := checkPage(t, withoutPictures(r)), true
		for i, fewer := range s.Curves[1:] {
			beats := fewer.TestLimit < s.Curves[i].TestLimit
			says(t, page, fmt.Sprintf("Here %d rows beat", fewer.Rows), beats)
			rises = rises && !beats
		}
		says(t, page, "test loss rises at every cut", rises)
		seen[rises] = true
	}
	if len(seen) != 2 {
		t.Error("the seeds should include both a usual draw and an upset")
	}
}

func TestSplitsMatchRealSplits(t *testing.T) {
	set := districts()
	var gaps []float64
	for seed := range uint64(300) {
		training, validation, err := set.Split(0.2, seed)
		if err != nil {
			t.Fatal(err)
		}
		run := must(train.Fit(t.Context(), graph.Linear(), training, validation, train.Settings{Method: train.Exact}))
		gaps = append(gaps, run.Test.Loss/run.Train.Loss-1)
	}
	mean, deviation := stat.MeanStdDev(gaps, nil)
	easiest, hardest := slices.Index(gaps, slices.Min(gaps)), slices.Index(gaps, slices.Max(gaps))
	typical := slices.Index(gaps, newSpread(gaps).Median)
	for _, seed := range []int{easiest, typical, hardest} {
		r := must(Housing(t.Context(), set, Options{Seed: uint64(seed), Steps: 100}))
		got, page := r.findings.(*housingStudy).Splits, checkPage(t, withoutPictures(r))
		within(t, "own gap", got.Own, gaps[seed]-1e-9, gaps[seed]+1e-9)
		within(t, "mean gap", got.MeanGap, mean-deviation/4, mean+deviation/4)
		within(t, "deviation over that of real splits", got.StdError*math.Sqrt(splitDraws)/deviation, 0.85, 1.15)
		says(t, page, "That split is unusually easy", seed == easiest)
		says(t, page, "That split is unusually hard", seed == hardest)
		says(t, page, "within the usual range", seed == typical)
	}
}

func TestThePrintedLoopAndTheCommandMatchFit(t *testing.T) {
	s := must(Housing(t.Context(), districts(), Options{Steps: 2000})).findings.(*housingStudy)
	p := s.Standardised.problem
	run := must(train.Fit(t.Context(), graph.Linear(), p.training, p.test, train.Settings{Rate: s.Loop.Rate, Steps: s.Loop.Steps, Tol: train.None}))
	within(t, "training loss over Fit's", s.Loop.TrainLoss/run.Train.Loss, 1-1e-9, 1+1e-9)
	within(t, "test loss over Fit's", s.Loop.TestLoss/run.Test.Loss, 1-1e-9, 1+1e-9)
	within(t, "steps over forecast", float64(s.Loop.Steps)/s.Standardised.Stopping.SmallRelativeGradient.Step, 0.99, 1)

	data := must(p.compressed(t.Context(), p.training))
	if _, status, err := gradientDescent(t.Context(), data, data, p.rates(1.1)[0], 1000); status != train.Diverged {
		t.Errorf("above the limit: status %q, error %v", status, err)
	}
	run = must(train.Fit(t.Context(), graph.Linear(), p.training, p.test, train.Settings{}))
	if want := (commandFit{run.Rate, float64(run.Steps)}); s.Command != want {
		t.Errorf("the report says %v of the default fit, which is %v", s.Command, want)
	}

	curves := s.convergenceFigure().Panels[0].Series
	if top := curves[len(curves)-2]; !strings.Contains(top.Name, digits(4, s.Fastest.Rate)) {
		t.Errorf("the line on top is %q, not the fastest", top.Name)
	}
}
