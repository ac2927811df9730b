package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train"
)

// A scorecard is all that is reported of how a model does on some rows.
type scorecard struct {
	name string
	train.Score
	// These are a classifier's. The baseline is the accuracy of always predicting the
	// commonest class of the training rows.
	baseline, auc float64
	confusion     *train.Confusion
}

func newScorecard(name string, s train.Score) scorecard {
	return scorecard{name: name, Score: s, baseline: math.NaN(), auc: math.NaN()}
}

// scorecards returns those of the training rows and of any test rows.
func scorecards(run *train.Run, data source) (cards []scorecard, err error) {
	cards = append(cards, newScorecard("train", run.Train))
	if run.Test != nil {
		cards = append(cards, newScorecard("test", *run.Test))
	}
	if run.Predictor == nil || run.Status == train.Interrupted || math.IsNaN(run.Train.Accuracy) {
		return cards, nil
	}
	for i := range cards {
		card := &cards[i]
		if card.confusion, err = run.Predictor.Confusion([]*datasets.Set{data.train, data.test}[i]); err != nil {
			return cards, err
		}
		card.baseline, card.auc = card.confusion.Share(cards[0].confusion.Commonest()), card.confusion.AUC
	}
	return cards, nil
}

func (c *console) scores(cards []scorecard, cv *train.CrossValidation) {
	if cards[0].Rows == 0 { // a plain function
		c.printf("loss  %s\n", short(cards[0].Loss))
		return
	}
	lines := slices.Clone(cards)
	if cv != nil {
		lines = append(lines, newScorecard(fmt.Sprintf("%d folds", len(cv.Folds)), cv.Mean), newScorecard("their spread", cv.Deviation))
	}
	rows := [][]string{{"", "rows", "loss"}}
	for _, card := range lines {
		rows = append(rows, []string{card.name, strconv.Itoa(card.Rows), short(card.Loss)})
	}
	if cv != nil {
		rows[len(lines)][1] = ""
	}
	addColumn := func(name string, value func(scorecard) float64) {
		if !slices.ContainsFunc(lines, func(card scorecard) bool { return !math.IsNaN(value(card)) }) {
			return
		}
		rows[0] = append(rows[0], name)
		for i, card := range lines {
			rows[i+1] = append(rows[i+1], short(value(card)))
		}
	}
	addColumn("R²", func(card scorecard) float64 { return card.R2 })
	addColumn("accuracy", func(card scorecard) float64 { return card.Accuracy })
	addColumn("baseline", func(card scorecard) float64 { return card.baseline })
	addColumn("AUC", func(card scorecard) float64 { return card.auc })
	c.table(rows)
}

func (c *console) confusion(card scorecard) {
	const mostClasses, longestName = 12, 16
	switch {
	case card.confusion == nil:
		return
	case len(card.confusion.Classes) > mostClasses:
		c.printf("\n%d classes; --json has the confusion matrix\n", len(card.confusion.Classes))
		return
	}
	rows := [][]string{{"actual"}}
	for i, class := range card.confusion.Classes {
		row := []string{elide(class, longestName)}
		for _, count := range card.confusion.Counts[i] {
			row = append(row, digits(count, 9))
		}
		rows[0] = append(rows[0], row[0])
		rows = append(rows, row)
	}
	c.printf("\n%s rows, by predicted class\n", card.name)
	c.table(rows)
}
