package main

import (
	"fmt"
	"math"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

func (c *console) summarize(model string, run *train.Run, cards []scorecard) {
	c.printf("%s\n\n", basic.Wrap("", model+" model: "+headline(run)))

	c.scores(cards, run.CV)
	c.confusion(cards[len(cards)-1])
	if run.Status != train.Diverged {
		c.printf("\n")
		c.weights(run)
	}
}

func headline(run *train.Run) string {
	outcome := string(run.Status)
	switch run.Status {
	case train.StepLimit:
		outcome = "stopped, not converged,"
	case train.EarlyStop:
		outcome = "stopped early"
	}
	if run.Method == train.Exact {
		return fmt.Sprintf("solved exactly; rank %d of %d", run.Rank, len(run.Weights))
	}
	if run.Method != train.Descent {
		return fmt.Sprintf("%s at step %d of %s", outcome, run.Steps, run.Method.Title())
	}
	text := fmt.Sprintf("%s at step %d with rate %.4g", outcome, run.Steps, run.Rate)
	if run.Batch > 0 {
		text += fmt.Sprintf(", in batches of %d", run.Batch)
	}
	if !math.IsNaN(run.MaxRate) {
		text += fmt.Sprintf(" (stable below %.4g)", run.MaxRate)
	}
	return text
}

func quality(s train.Score) (name string, value float64) {
	if math.IsNaN(s.Accuracy) {
		return "R²", s.R2
	}
	return "accuracy", s.Accuracy
}

func (c *console) weights(run *train.Run) {
	const most, few, longestName = 40, 10, 48
	if run.Network { // its weights say nothing one by one
		c.printf("%d weights; --json lists %s\n", run.Size, map[bool]string{true: "them", false: "their tensors"}[run.Weights != nil])
		return
	}
	shown := run.Weights
	if len(shown) > most {
		shown = shown[:few]
	}
	columns := 2
	if run.Errors != "" {
		columns = 6
	}
	rows := [][]string{[]string{"weight", "value", "std error", "95% from", "to", "p"}[:columns]}
	for _, w := range shown {
		row := []string{elide(w.Name, longestName), short(w.Value), digits(w.StdError, 3), short(w.Low), short(w.High), digits(w.P, 2)}
		rows = append(rows, row[:columns])
	}
	c.table(rows)
	if len(shown) < len(run.Weights) {
		c.printf("and %d more; --json lists them all\n", len(run.Weights)-len(shown))
	}
	if run.Errors != "" {
		c.printf("\nstandard errors: %s\n", run.Errors)
	}
}

// elide cuts the middle out of a long name, since levels differ at the end.
func elide(name string, width int) string {
	runes := []rune(name)
	if len(runes) <= width {
		return name
	}
	return string(runes[:width/2-1]) + "…" + string(runes[len(runes)-width/2:])
}
