package design

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/pipeline"
)

// VerifyStart refuses a model that any method would be led astray by. s is the start of a run on g.
func VerifyStart(ctx context.Context, g *graph.Graph, s *minimize.State) error {
	switch {
	case s.Err() != nil:
		return s.Err()
	case !s.Finite():
		return undefined(g, s.W)
	case g.Spec.Kind != "": // our own models use only ops that are known to be sound
		return nil
	}
	twin, err := smallTwin(g, s.W)
	if err != nil {
		return err
	}
	return gradcheck.Verify(ctx, twin, g.Data().Seed)
}

// undefined returns the error for a loss or a gradient that is not finite at w.
func undefined(g *graph.Graph, w []float64) error {
	const problem = "the loss or its gradient is not finite at the starting weights"
	if err := g.SetWeights(w); err != nil {
		return err
	}
	if cause := formula.Undefined(g); cause != "" {
		return message.Errorf("%s: %s. Change Model.Start or the formula, or leave out the rows where it is undefined", problem, cause)
	}
	return errors.New(problem + ": look for a log, root or norm of zero, a division by zero, or data too large to square")
}

// smallTwin returns g at the weights w, on a sample of its rows if they are many. A
// wrong op is as wrong there.
func smallTwin(g *graph.Graph, w []float64) (*graph.Graph, error) {
	const rows, worthwhile = 500, 1 << 20 // numbers
	if data := g.Data(); data.X.Size() >= worthwhile && data.X.Shape()[0] >= 10*rows {
		twin, err := graph.New(g.Model(), pipeline.Sample(data, rows), fused.Threads(1))
		if err == nil && twin.Size() == g.Size() { // or else it is tied to its rows
			g = twin
		}
	}
	return g, g.SetWeights(w)
}

// clarify returns the error that best says why a model could not be built. One that takes
// images or sequences was given the column of ones only because it has some other fault.
func (d *Design) clarify(err error) error {
	if !d.Scaler.Intercept || len(d.Names()) == 1 || errors.As(err, new(*formula.Error)) {
		return err
	}
	bare := d.Pipeline
	bare.Scaler = datasets.NewScaler(d.Train, false, false)
	bare.Scaler.Omit = d.Scaler.Omit
	if _, bareErr := graph.New(bare.Model, bare.Data(d.Train)); bareErr != nil {
		return bareErr
	}
	return message.Errorf("%w (X begins with a column of ones, which Settings.NoIntercept leaves out)", err)
}

// ErrNoResiduals is the error for a robust loss whose deviation cannot be found.
var ErrNoResiduals = errors.New("the model uses Scope.Deviation, so it needs residuals: make it predict a numeric target")

// verifyOutputs refuses a model that objects to the data, or could be neither scored nor served.
func (d *Design) verifyOutputs(g *graph.Graph) error {
	switch {
	case d.Train.Y == nil && g.Supervised:
		return errors.New("the model uses the targets, and the set has none")
	case g.Refusal() != nil:
		return g.Refusal()
	case g.Robust && d.Deviation == 0:
		return ErrNoResiduals
	case !g.Estimates || d.IsBuiltIn():
		return nil
	case g.Peeks:
		return errors.New("the prediction depends on the targets, which new rows lack: make it of the features alone")
	}
	if err := d.CheckShape(g, g.Data().X.Shape()[0]); err != nil || !d.Model.Classifier {
		return err
	}
	return verifyProbabilities(g)
}

// verifyProbabilities looks at a few rows, away from the start: logits of zero would pass.
func verifyProbabilities(g *graph.Graph) error {
	const rows = 16
	few, err := graph.New(g.Model(), pipeline.Sample(g.Data(), rows), fused.Threads(1))
	if err != nil {
		return nil //nolint:nilerr // it is tied to its rows, and is checked when it is scored
	}
	random := rand.New(rand.NewPCG(1, 1))
	for j, scale := range few.Scales() {
		few.Weights[j] += scale * random.NormFloat64()
	}
	predicted, err := few.Eval(few.Prediction)
	if err == nil && !pipeline.AreProbabilities(predicted) {
		return pipeline.ErrNotProbabilities
	}
	return err
}
