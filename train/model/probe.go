package model

import (
	"errors"
	"math"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// A file holds only the weights of a model that is written in Go, and its function may
// change. A probe is a digest of what it predicted for a few made-up rows.
type probe struct {
	Sum  float64 `json:"sum"`  // of the predictions, each with a factor of its own
	Size float64 `json:"size"` // the same, without their signs
}

var errOtherFunction = errors.New("its function no longer predicts what it did with these weights: undo the change to its layers or " +
	"their order, train it again, or if the change is meant delete the key probe")

// probe returns nil if the model has no finite predictions for such rows.
func (p *Predictor) probe() *probe {
	const rows = 4
	data := p.pipe.ZeroData(rows)
	x := data.X.Float64s()
	for i := range x {
		value := math.Sin(float64(i * i))
		if p.pipe.Structure.Form == graph.Raw { // an id of any embedding
			value = float64(basic.OneIf(value > 0))
		}
		x[i] = value
	}
	g, err := p.build(data)
	if err != nil || !g.Predicts {
		return nil
	}
	predicted, err := g.Eval(g.Prediction)
	digest := new(probe)
	for i, v := range predicted {
		term := v * math.Cos(float64(i))
		digest.Sum, digest.Size = digest.Sum+term, digest.Size+math.Abs(term)
	}
	if err != nil || !basic.Finite(digest.Size) {
		return nil
	}
	return digest
}

// check compares a saved probe, if there is one, with what p gives now.
func (saved *probe) check(p *Predictor) error {
	const rounding = 1e-7 // processors differ, and a deep network magnifies that
	if saved == nil {
		return nil
	}
	if now := p.probe(); now == nil || math.Abs(now.Sum-saved.Sum) > rounding*saved.Size {
		return errOtherFunction
	}
	return nil
}
