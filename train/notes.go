package train

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/lstsq"
)

// allNotes returns the job's notes, and then what it has chosen from the data.
func (j *job) allNotes(ctx context.Context) []string {
	notes := slices.Clone(j.notes)
	for _, v := range j.validations {
		setting := message.New("Model.L2 =")
		if v.Penalty == "L1" {
			setting = message.New("Model.L1 =")
		}
		notes.Add("Cross-validation on %d folds of the training rows chose %v %.6g.", v.Folds, setting, v.Chosen)
	}
	if p := j.problem; p.Structure.Spec.Kind == "huber" && p.Deviation > 0 {
		notes.Add("Delta is %.6g, from the spread of the residuals.", graph.HuberDeviations*p.Deviation)
	}
	return notes.In(ctx)
}

// readingNotes says how to read a fit's predictions, weights and scores.
func readingNotes(p *design.Problem, run *Run) (notes message.Notes) {
	switch s := p.Structure; {
	case s.Spec.Kind != "formula", s.Spec.Predict != "", p.Model.NoData: // the user knows what it predicts
	case !s.Predicts:
		notes.Add("The model predicts nothing, so it has no score but its loss. Use formula.Predict to say what it predicts.")
	case s.Estimates:
		notes.Add("The model predicts X @ w.")
	default:
		notes.Add("The model predicts X @ w. Its loss does not make that an estimate of y, so there is no R². Use formula.Predict to say what is.")
	}
	if !p.Structure.Linear && p.Standardized {
		notes.Add("The weights are as trained, on standardised features.")
	}
	if levels := p.Train.Target.Levels; len(levels) == 2 && !run.Network && len(run.Weights) == len(p.Names()) {
		notes.Add("A positive weight favours %q over %q.", levels[1], levels[0])
	}
	if p.Model.HasPenalty() && !p.Model.NoData {
		notes.Add("The training loss includes the penalty. A test loss never does.")
	}
	if run.Status != Diverged && p.HasR2() && math.IsNaN(run.Train.R2) {
		notes.Add("R² is undefined, because the target does not vary.")
	}
	return notes
}

// countNotes says how many rows the counts stand for, and doubts those that are no whole numbers.
func countNotes(p plan, set *datasets.Set) (notes message.Notes) {
	const rounding = 1e-9
	switch rows, count := set.Rows(), set.Count(); {
	case p.Weighting != Counts, math.Abs(count/float64(rows)-1) < rounding:
	case slices.ContainsFunc(set.Weights, func(w float64) bool { return w != math.Trunc(w) }):
		notes.Add("The %d training rows count as %.6g. If those numbers are no counts, but say how precise each row is, "+
			"any standard errors are wrong: use Settings.Weighting = Precisions.", rows, count)
	default:
		notes.Add("The %d training rows count as %.6g.", rows, count)
	}
	return notes
}

// columnNotes names the constant and the dependent columns that a solution shows, if there is one.
func columnNotes(p *design.Problem, run *Run, s *lstsq.Solution) (notes message.Notes) {
	if s == nil || run.Status == Diverged {
		return nil
	}
	if constants := s.Constants(); len(constants) > 0 {
		notes.Add("Constant, and so adding nothing: %s.", strings.Join(constants, ", "))
	}
	if design.AreDependent(s) && !p.Model.HasPenalty() && p.Structure.Invariant {
		notes.Add("The %d columns have rank %d, so many weights fit equally well. The fit tends to the smallest.", len(s.Weights), s.Rank)
	}
	if relations := s.Relations(); len(relations) > 0 {
		notes.Add("Dependent columns: %s.", strings.Join(relations, "; "))
	}
	if relations := s.NearRelations(); len(relations) > 0 {
		notes.Add("Nearly dependent columns, whose weights are very sensitive to the data: %s.", strings.Join(relations, "; "))
	}
	return notes
}
