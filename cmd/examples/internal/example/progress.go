package example

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/train/chart"
)

// Progress records the losses of a run, logs them now and then, and draws them.
type Progress struct {
	// HeldOut is for losses on data that is not trained on. It is drawn as it is.
	HeldOut chart.Series
	// LogScale suits a loss that falls by orders of magnitude.
	LogScale bool

	steps    int
	curves   []chart.Series
	logged   int // how many steps had been recorded at the last line
	lastLine time.Time
}

// NewProgress returns the record of a run of so many steps, with a name for each loss.
func NewProgress(steps int, names ...string) *Progress {
	p := &Progress{steps: steps, lastLine: time.Now()}
	for i, name := range names {
		p.curves = append(p.curves, chart.Series{Name: name, Color: chart.Color(i)})
	}
	p.HeldOut = chart.Series{Name: "held-out loss", Style: chart.Linked, Color: chart.Color(len(names))}
	return p
}

// Record notes the losses of a step, in the order of their names. Every few seconds, and
// at the last step, it logs their means over the latest steps.
func (p *Progress) Record(step int, losses ...float64) {
	const pause, latest = 5 * time.Second, 20
	for i, loss := range losses {
		p.curves[i].Add(float64(step), loss)
	}
	elapsed := time.Since(p.lastLine)
	if elapsed < pause && step < p.steps {
		return
	}

	recorded := len(p.curves[0].Y)
	var line strings.Builder
	fmt.Fprintf(&line, "step %d of %d", step, p.steps)
	for _, c := range p.curves {
		fmt.Fprintf(&line, ", %s %#.4g", c.Name, stat.Mean(c.Y[max(0, recorded-latest):], nil))
	}
	log.Printf("%s, %.1f ms a step", &line, 1000*elapsed.Seconds()/float64(recorded-p.logged))
	p.logged, p.lastLine = recorded, time.Now()
}

// Draw writes a picture of the losses. If no step was taken, it leaves any older one alone.
func (p *Progress) Draw(path, title string) error {
	const mostPoints = 200 // More would show the noise of the batches, and hide the trend.
	recorded := len(p.curves[0].Y)
	if recorded == 0 {
		return nil
	}
	window := (recorded + mostPoints - 1) / mostPoints

	panel := chart.Panel{X: chart.Axis{Label: "step"}, Y: chart.Axis{Label: "loss", Log: p.LogScale}}
	for _, c := range p.curves {
		c.X, c.Y = means(c.X, window), means(c.Y, window)
		panel.Series = append(panel.Series, c)
	}
	panel.Series = append(panel.Series, p.HeldOut)

	figure := chart.Figure{Title: title, Panels: []chart.Panel{panel}}
	if window > 1 {
		figure.Subtitle = fmt.Sprintf("Losses in training are averaged over %d steps at a time.", window)
	}
	return figure.Save(path)
}

// means returns the mean of each window of so many values.
func means(values []float64, window int) (all []float64) {
	for chunk := range slices.Chunk(values, window) {
		all = append(all, stat.Mean(chunk, nil))
	}
	return all
}
