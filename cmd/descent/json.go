package main

import (
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

// The types here fix what --json prints, whatever the library's own become.

// neverNull returns a copy of a list that JSON gives as [] if it is empty.
func neverNull(list []string) []string { return append([]string{}, list...) }

type scoreJSON struct {
	Rows     int    `json:"rows"`
	Loss     number `json:"loss"`
	R2       number `json:"r2"`
	Accuracy number `json:"accuracy"`
}

func newScoreJSON(s *train.Score) *scoreJSON {
	if s == nil {
		return nil
	}
	return &scoreJSON{s.Rows, number(s.Loss), number(s.R2), number(s.Accuracy)}
}

type runJSON struct {
	Status train.Status `json:"status"`
	Steps  int          `json:"steps"`
	Rate   number       `json:"rate"`
	Train  *scoreJSON   `json:"train"`
	Test   *scoreJSON   `json:"test"`
}

func newRunJSON(run *train.Run) runJSON {
	return runJSON{run.Status, run.Steps, number(run.Rate), newScoreJSON(&run.Train), newScoreJSON(run.Test)}
}

type cardJSON struct {
	*scoreJSON
	Baseline  number      `json:"baseline"`
	AUC       number      `json:"auc"`
	Confusion [][]float64 `json:"confusion"`
}

func newCardJSON(card scorecard) *cardJSON {
	out := &cardJSON{scoreJSON: newScoreJSON(&card.Score), Baseline: number(card.baseline), AUC: number(card.auc)}
	if card.confusion != nil {
		out.Confusion = card.confusion.Counts
	}
	return out
}

type cvJSON struct {
	Folds int `json:"folds"`
	*scoreJSON
	Spread *scoreJSON `json:"spread"`
}

type tensorJSON struct {
	Name  string `json:"name"`
	Shape []int  `json:"shape"`
}

// tensorsJSON returns nil unless the model is a network. One that diverged has an empty list.
func tensorsJSON(run *train.Run) ([]tensorJSON, error) {
	if !run.Network {
		return nil, nil
	}
	list := []tensorJSON{}
	if run.Predictor == nil {
		return list, nil
	}
	tensors, err := run.Predictor.Tensors()
	for _, t := range tensors {
		list = append(list, tensorJSON{t.Name, append([]int{}, t.Shape...)})
	}
	return list, err
}

func fitJSON(run *train.Run, cards []scorecard, tensors []tensorJSON) any {
	type weight struct {
		Name     string `json:"name"`
		Value    number `json:"value"`
		StdError number `json:"std_error"`
		Low      number `json:"low"`
		High     number `json:"high"`
		P        number `json:"p"`
	}
	out := struct {
		Method train.Method `json:"method"`
		runJSON
		Train       *cardJSON        `json:"train"` // these two hide runJSON's
		Test        *cardJSON        `json:"test"`
		CV          *cvJSON          `json:"cv"`
		Classes     []string         `json:"classes"`
		Kept        int              `json:"kept_step"`
		L1          float64          `json:"l1"`
		L2          float64          `json:"l2"`
		Delta       *float64         `json:"delta"`
		MaxRate     number           `json:"max_rate"`
		Rank        *int             `json:"rank"`
		Weights     []weight         `json:"weights"`
		Tensors     []tensorJSON     `json:"tensors,omitzero"`
		Errors      *train.ErrorKind `json:"errors"`
		Notes       []string         `json:"notes"`
		StepSeconds float64          `json:"step_seconds"`
		Seconds     float64          `json:"seconds"`
	}{
		Method: run.Method, runJSON: newRunJSON(run), MaxRate: number(run.MaxRate), Notes: neverNull(run.Notes),
		Train: newCardJSON(cards[0]), Kept: run.Kept, L1: run.L1, L2: run.L2, Weights: []weight{}, Tensors: tensors,
		StepSeconds: run.StepTime.Seconds(), Seconds: run.Time.Seconds(),
	}
	if run.Test != nil {
		out.Test = newCardJSON(cards[1])
	}
	if cv := run.CV; cv != nil {
		out.CV = &cvJSON{len(cv.Folds), newScoreJSON(&cv.Mean), newScoreJSON(&cv.Deviation)}
	}
	if run.Predictor != nil {
		out.Classes = run.Predictor.Schema().Target.Levels
	}
	if run.Deviation > 0 {
		out.Delta = new(graph.HuberDeviations * run.Deviation)
	}
	if run.Rank >= 0 {
		out.Rank = &run.Rank
	}
	if run.Errors != "" {
		out.Errors = &run.Errors
	}
	if run.Advice != "" {
		out.Notes = append(out.Notes, run.Advice)
	}
	for _, w := range run.Weights {
		out.Weights = append(out.Weights, weight{w.Name, number(w.Value), number(w.StdError), number(w.Low), number(w.High), number(w.P)})
	}
	return out
}

func sweepJSON(c *train.Comparison) any {
	out := struct {
		MaxRate  number    `json:"max_rate"`
		BestRate *float64  `json:"best_rate"`
		Runs     []runJSON `json:"runs"`
		Notes    []string  `json:"notes"`
		Seconds  float64   `json:"seconds"`
	}{MaxRate: number(c.MaxRate), Notes: neverNull(c.Notes), Seconds: c.Time.Seconds()}
	if c.Best != nil {
		out.BestRate = &c.Best.Rate
	}
	for _, run := range c.Runs {
		out.Runs = append(out.Runs, newRunJSON(run))
	}
	return out
}

type slopeJSON struct {
	Name     string `json:"name"`
	Autodiff number `json:"autodiff"`
	Hand     number `json:"hand"`
	Numeric  number `json:"numeric"`
}

func slopesJSON(r *gradcheck.Report) (slopes []slopeJSON) {
	for _, c := range r.Coordinates {
		slopes = append(slopes, slopeJSON{c.Name, number(c.Autodiff), number(c.Hand), number(c.Numeric)})
	}
	return slopes
}

type verdictJSON struct {
	OK        bool      `json:"ok"`
	Diagnosis string    `json:"diagnosis"`
	Fix       *string   `json:"fix"`
	Notes     []string  `json:"notes"`
	Formula   string    `json:"formula"`
	Loss      number    `json:"loss"`
	Point     []float64 `json:"point"`
}

func newVerdictJSON(r *gradcheck.Report) verdictJSON {
	v := verdictJSON{r.OK, r.Diagnosis, nil, neverNull(r.Notes), r.Formula, number(r.Loss), r.Weights}
	if r.Fix != "" {
		v.Fix = &r.Fix
	}
	return v
}

// faultJSON stands in for a verdict when there was nothing to compare.
type faultJSON struct {
	OK    bool   `json:"ok"`
	Error string `json:"error"`
}

type hessianJSON struct {
	verdictJSON
	Entries []slopeJSON `json:"entries"`
}

type gradientJSON struct {
	verdictJSON
	Rule      string       `json:"rule"`
	Uncovered []string     `json:"uncovered"`
	Gradient  []slopeJSON  `json:"gradient"`
	Hessian   *hessianJSON `json:"hessian"`
}

func gradcheckJSON(r *gradcheck.Report) gradientJSON {
	out := gradientJSON{newVerdictJSON(r), r.Rule, neverNull(r.Uncovered), slopesJSON(r), nil}
	if r.Hessian != nil {
		out.Hessian = &hessianJSON{newVerdictJSON(r.Hessian), slopesJSON(r.Hessian)}
	}
	return out
}
