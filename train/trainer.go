package train

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/minimize"
)

// A trainer holds graphs of a problem, and makes one run on them at a time.
type trainer struct {
	*problem
	// Descent steps on plain. Other methods, and every verdict, use better: the
	// same model on better columns, or plain itself if its own will do.
	plain, better *objective
	testGraph     *graph.Graph // nil without a test set
	names         []string     // of the weights
	release       func() bool  // lets go of the context; only the first trainer has it
}

// bounds say when a run must end.
type bounds struct {
	tol   float64 // or None
	steps int
}

// An outcome is how a run ended.
type outcome struct {
	bounds
	method    Method
	reason    minimize.Reason
	verdict   minimize.Verdict // the last, with any escape on the design
	objective *objective       // which state belongs to
	state     *minimize.State

	firstRate, lastRate float64 // NaN but for descent
	history             []Point
	path                []Waypoint
	elapsed             time.Duration

	kept           int // the step whose weights the run ends with
	batch, heldOut int // rows, if it went in batches
}

// mostToCopyTwice is the size of design, in numbers, past which the machine may not
// keep a copy of it if it is itself a copy of the data.
const mostToCopyTwice = 1 << 22

// firstTrainer prepares the data, and completes the problem with what its first
// graph shows.
func (p *problem) firstTrainer(ctx context.Context, options ...fused.Option) (t *trainer, err error) {
	if err := p.prepareData(ctx); err != nil {
		return nil, err
	}
	if x := p.trainData.X; x != p.train.X && x.Size() > mostToCopyTwice {
		options = append(options, fused.NoCopies())
	}
	late, release := afterGrace(ctx)
	defer func() {
		if err != nil {
			release()
		}
	}()
	p.options = append([]fused.Option{fused.Until(late)}, options...)
	g, err := graph.New(p.blank.model, p.trainData, p.options...)
	if err != nil {
		return nil, p.clarify(err)
	}
	p.blank.adopt(g.Structure)
	if err := p.verifyOutputs(g); err != nil {
		return nil, err
	}
	if err := p.examineColumns(ctx, g); err != nil {
		return nil, err
	}
	if err := p.learnRelations(ctx); err != nil {
		return nil, err
	}
	if t, err = p.newTrainer(g); err != nil {
		return nil, err
	}
	t.release = release
	if p.start, err = t.chooseStart(ctx); err != nil {
		t.close()
		return nil, err
	}
	t.startAt(p.start)
	if err := t.verify(ctx); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// begin returns the state at the start of a run on o. The first run has the one that
// was verified.
func (t *trainer) begin(ctx context.Context, o *objective) *minimize.State {
	if s := o.first; s != nil && slices.Equal(s.W, o.start) && !t.derived {
		o.first = nil
		return s
	}
	return minimize.NewState(ctx, t.function(ctx, o), o.start)
}

// newTrainer returns the trainer whose plain graph is g.
func (p *problem) newTrainer(g *graph.Graph) (t *trainer, err error) {
	t = &trainer{problem: p, plain: newObjective(g), names: g.Names()}
	t.better = t.plain
	if p.columns.basis != nil {
		twin, err := graph.New(p.blank.model, p.columns.better, p.options...)
		if err != nil {
			return nil, err
		}
		t.better = newObjective(twin)
		t.better.basis = p.columns.basis
	}
	if p.test == nil {
		return t, nil
	}
	if t.testGraph, err = graph.New(p.blank.unpenalised(), p.testData, p.options...); err != nil {
		return nil, err
	}
	if t.testGraph.Size() != t.size() {
		return nil, errors.New("the model's parameters depend on the number of rows, so it cannot have a test set")
	}
	return t, nil
}

// another returns a trainer with graphs of its own.
func (t *trainer) another() (*trainer, error) {
	g, err := graph.New(t.blank.model, t.trainData, t.options...)
	if err != nil {
		return nil, err
	}
	other, err := t.newTrainer(g)
	if err == nil {
		other.startAt(t.start)
	}
	return other, err
}

func (t *trainer) size() int { return len(t.plain.Weights) }

func (t *trainer) close() {
	if t.release != nil {
		t.release()
	}
	t.plain.Close()
	t.better.Close()
	if t.testGraph != nil {
		t.testGraph.Close()
	}
}

// function returns o with all that is known to help its minimisation.
func (t *trainer) function(ctx context.Context, o *objective) minimize.Function {
	f := o.function(ctx, t.wholeHessian())
	f.Exact = t.blank.model.NoData
	if t.byResiduals() {
		f.Squares = o.squares()
	}
	if t.byResiduals() && !t.descends() { // the Jacobian gives the gradient too
		f.Eval = nil
	}
	if t.blank.model.HasL1() {
		f.Corners = corners(o.Penalised(), t.l1()*o.PenaltyUnit())
	} else if o == t.plain && t.columns.gram != nil { // it would mix weights that corners hold with the others
		f.Precondition = func(v []float64) { copy(v, o.MapFeatures(v, t.columns.decorrelate)) }
	}
	return f
}
