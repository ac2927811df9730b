package train

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
)

// annotate adds how to read a fit, and what it shows of the data.
func (p *problem) annotate(run *Run) {
	p.notePrediction(run)
	if !p.blank.structure.Linear && !p.NoStandardize {
		run.note("The weights are as trained, on standardised features.")
	}
	if levels := p.train.Target.Levels; len(levels) == 2 && !run.Network && len(run.Weights) == len(p.blank.names()) {
		run.note("A positive weight favours %q over %q.", levels[1], levels[0])
	}
	if p.blank.model.HasPenalty() && !p.blank.model.NoData {
		run.note("The training loss includes the penalty. A test loss never does.")
	}
	p.noteWeights(run)
	if run.Status == Diverged {
		return
	}
	if p.blank.hasR2() && math.IsNaN(run.Train.R2) {
		run.note("R² is undefined, because the target does not vary.")
	}
	s := p.columns.solution
	if s == nil {
		return
	}
	constants := s.Constants()
	if len(constants) > 0 {
		run.note("Constant, and so adding nothing: %s.", strings.Join(constants, ", "))
	}
	if p.dependent() && !p.blank.model.HasPenalty() && p.blank.structure.Invariant {
		run.note("The %d columns have rank %d, so many weights fit equally well. The fit tends to the smallest.", len(s.Weights), s.Rank)
	}
	if relations := s.Relations(); len(relations) > 0 {
		run.note("Dependent columns: %s.", strings.Join(relations, "; "))
	}
	if relations := s.NearRelations(); len(relations) > 0 {
		run.note("Nearly dependent columns, whose weights are very sensitive to the data: %s.", strings.Join(relations, "; "))
	}
}

// noteWeights says what the rows' weights do to the standard errors, if anything.
func (p *problem) noteWeights(run *Run) {
	const rounding = 1e-9
	rows, count := p.train.Rows(), p.train.Count()
	if math.Abs(count/float64(rows)-1) < rounding {
		return
	}
	text := fmt.Sprintf("By their weights, the %d training rows count as %.6g.", rows, count)
	if slices.ContainsFunc(p.train.Weights, func(w float64) bool { return w != math.Trunc(w) }) {
		text += fmt.Sprintf(" If the weights are no counts, but say how precise each row is, any standard errors are wrong: "+
			"scale them to add up to %d.", rows)
	}
	run.Notes = append(run.Notes, text)
}

// tuningNotes says what was chosen from the data.
func (p *problem) tuningNotes() (notes []string) {
	for _, v := range p.validations {
		notes = append(notes, fmt.Sprintf("Cross-validation on %d folds of the training rows chose Model.%s = %.6g.", v.Folds, v.Penalty, v.Chosen))
	}
	if deviation := p.blank.deviation; p.blank.structure.Spec.Kind == "huber" && deviation > 0 {
		notes = append(notes, fmt.Sprintf("Delta is %.6g, from the spread of the residuals.", graph.HuberDeviations*deviation))
	}
	return notes
}

// notePrediction says what a typed model predicts, if it was not told.
func (p *problem) notePrediction(run *Run) {
	switch s := p.blank.structure; {
	case s.Spec.Kind != "formula", s.Spec.Predict != "", p.blank.model.NoData:
	case !s.Predicts:
		run.note("The model predicts nothing, so it has no score but its loss. Use formula.Predict to say what it predicts.")
	case s.Estimates:
		run.note("The model predicts X @ w.")
	default:
		run.note("The model predicts X @ w. Its loss does not make that an estimate of y, so there is no R². Use formula.Predict to say what is.")
	}
}

// dependent reports whether some column that varies is a combination of others.
func (p *problem) dependent() bool {
	s := p.columns.solution
	return s != nil && s.Rank+len(s.Constants()) < len(s.Weights)
}
