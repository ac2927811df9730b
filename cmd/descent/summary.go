package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

func (c *console) summarize(model graph.Model, run *train.Run) {
	outcome := string(run.Status)
	if run.Status == train.StepLimit {
		outcome = "stopped, not converged,"
	}
	headline := fmt.Sprintf("%s at step %d with rate %.4g", outcome, run.Steps, run.Rate)
	if run.Status == train.Solved {
		headline = fmt.Sprintf("solved exactly; rank %d of %d", run.Rank, len(run.Weights))
	} else if !math.IsNaN(run.MaxRate) {
		headline += fmt.Sprintf(" (stable below %.4g)", run.MaxRate)
	}
	c.printf("%s\n\n", basic.Wrap("", model.Name+" model: "+headline))

	rows := [][]string{{"", "rows", "loss", ""}}
	for i, s := range []*train.Score{&run.Train, run.Test} {
		if s != nil {
			name, value := quality(*s)
			rows[0][3] = name
			rows = append(rows, []string{[]string{"train", "test"}[i], strconv.Itoa(s.Rows), short(s.Loss), short(value)})
		}
	}
	if c.table(rows); run.Status != train.Diverged {
		c.printf("\n")
		c.weights(model, run.Weights)
	}
}

func quality(s train.Score) (name string, value float64) {
	if math.IsNaN(s.Accuracy) {
		return "R²", s.R2
	}
	return "accuracy", s.Accuracy
}

func (c *console) weights(model graph.Model, weights []train.Weight) {
	const most, few = 40, 10
	if model.NoOptimum { // a network's weights say nothing one by one
		c.printf("%d weights; --json lists them\n", len(weights))
		return
	}
	shown := weights
	if len(weights) > most {
		shown = weights[:few]
	}
	rows := [][]string{{"weight", "value", "std error"}}
	for _, w := range shown {
		name := []rune(w.Name)
		if len(name) > 48 {
			name = append(name[:47], '…')
		}
		rows = append(rows, []string{string(name), short(w.Value), short(w.StdError)})
	}
	if !slices.ContainsFunc(shown, func(w train.Weight) bool { return !math.IsNaN(w.StdError) }) {
		for i := range rows {
			rows[i] = rows[i][:2]
		}
	}
	if c.table(rows); len(shown) < len(weights) {
		c.printf("and %d more; --json lists them all\n", len(weights)-len(shown))
	}
}
