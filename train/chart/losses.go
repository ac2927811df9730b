package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/train"
)

func methodName(run *train.Run) string {
	if run.Batch > 0 {
		return "descent on batches of " + count(run.Batch, "row")
	}
	if run.Method == train.Exact || run.Method == train.Auto { // it has no steps of its own to show
		return train.Descent.Title()
	}
	return run.Method.Title()
}

// Losses shows a run's losses against the step, and the validation curve of each
// penalty that was chosen.
func Losses(run *train.Run) Figure {
	panel := lossPanel(Curves(run))
	if run.HeldOut > 0 {
		held := Series{Name: "validation loss", Color: Green}
		for _, p := range run.History {
			held.Add(float64(p.Step), p.HeldOut)
		}
		panel.Series = append(panel.Series, held)
		panel.X.Rules = []Rule{{english.Sprintf("weights kept, of step %d", run.Kept), float64(run.Kept), Black}}
	}
	f := Figure{Title: "Loss during " + methodName(run), Subtitle: "This run " + outcome(run), Panels: []Panel{panel}}
	if run.HeldOut > 0 {
		f.Subtitle += ". Each cut of the rate went back to the best weights so far."
	}
	if run.Status == train.Solved && run.Validations != nil { // it has no steps to show
		f.Title, f.Panels = "Choice of the penalty", nil
	}
	for _, v := range run.Validations {
		f.Panels = append(f.Panels, validationPanel(v))
	}
	return f
}

func validationPanel(v train.Validation) Panel {
	curve := Series{Name: fmt.Sprintf("mean of %d folds, ± a standard error", v.Folds), Style: Linked, Color: Purple}
	for _, t := range slices.Backward(withoutFlatTail(v)) {
		curve.Add(t.Strength, t.Loss)
		curve.Low, curve.High = append(curve.Low, t.Loss-t.StdError), append(curve.High, t.Loss+t.StdError)
	}
	return Panel{
		X:      Axis{Label: v.Penalty + " penalty", Log: true, Rules: []Rule{{fmt.Sprintf("chosen %s, %.3g", v.Penalty, v.Chosen), v.Chosen, Red}}},
		Y:      Axis{Label: "loss on rows held out", Log: true},
		Series: []Series{curve},
	}
}

// withoutFlatTail drops the weakest penalties, where they differ from none too little to
// be seen, so that the rest has room.
func withoutFlatTail(v train.Validation) []train.Trial {
	const shown = 2 // of the flat ones
	trials := v.Trials
	last := trials[len(trials)-1]
	isFlat := func(t train.Trial) bool {
		return t.Strength < v.Chosen && math.Abs(t.Loss-last.Loss) < 0.01*last.StdError
	}
	for len(trials) > shown && isFlat(trials[len(trials)-1-shown]) && isFlat(trials[len(trials)-1]) {
		trials = trials[:len(trials)-1]
	}
	return trials
}

// Curves returns a run's history as two series. The second is empty if the run
// had no test set.
func Curves(run *train.Run) (training, test Series) {
	training, test = Series{Name: "training loss", Color: Blue}, Series{Name: "test loss", Color: Orange}
	for _, p := range run.History {
		training.Add(float64(p.Step), p.Train)
		if run.Test != nil && run.Batch == 0 || !math.IsNaN(p.Test) { // batches leave gaps
			test.Add(float64(p.Step), p.Test)
		}
	}
	return training, test
}

func lossPanel(curves ...Series) Panel {
	return Panel{X: Axis{Label: "step", Log: true}, Y: Axis{Label: "loss", Log: true}, Series: curves}
}

func outcome(run *train.Run) string {
	if run.Status == train.Solved {
		return "was solved exactly, without any steps"
	}
	ending := map[train.Status]string{train.Converged: "converged", train.Diverged: "diverged", train.EarlyStop: "stopped early", train.Interrupted: "was interrupted"}
	if run.OK {
		ending[train.StepLimit] = "ended"
	}
	steps := english.Sprint(run.Steps)
	text := fmt.Sprintf("%s at step %s", cmp.Or(ending[run.Status], "stopped without converging"), steps)
	if math.IsNaN(run.Rate) {
		return text
	}
	return fmt.Sprintf("%s, with a rate of %.4g", text, run.Rate)
}
