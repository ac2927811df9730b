package train

import (
	"cmp"
	"context"
	"errors"
	"math"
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

	kept           int   // the step whose weights the run ends with
	end            Point // their losses
	batch, heldOut int   // rows, if it went in batches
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
		return nil, err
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

// verify checks the graph that will be stepped on. Batches have one of their own.
func (t *trainer) verify(ctx context.Context) error {
	o := t.better
	switch {
	case t.inRounds():
		return nil
	case t.descends():
		o = t.plain
	}
	o.first = minimize.NewState(ctx, t.function(ctx, o), o.start)
	return t.verifyStart(ctx, o.Graph, o.first)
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

// afterGrace returns a context that ends a little after ctx does, and for the same
// cause. That leaves an interrupted run time to finish its step and be scored,
// unless a pass over the data is so long that the user would be kept waiting.
func afterGrace(ctx context.Context) (late context.Context, release func() bool) {
	const grace = 500 * time.Millisecond
	late, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	return late, context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() { cancel(ctx.Err()) })
	})
}

// unlessInterrupted drops an error that only says that ctx has ended.
func unlessInterrupted(ctx context.Context, err error) error {
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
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
		f.Squares = o.squares(t.train.Rows())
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

// The most weights for which the whole Hessian is formed.
const (
	maxHessian        = 2500 // 50 MB, factored in a tenth of a second
	maxNetworkHessian = 50   // it takes a product for each weight, and is seldom needed
)

// maxHessianWork is the most multiply-adds that a whole Hessian may cost: about a
// quarter of a minute on two cores.
const maxHessianWork = 2e12

// hessianWork estimates those of a model that is linear in the columns. Each pair
// of its outputs, such as classes, takes a second derivative of every row's loss.
func (t *trainer) hessianWork() float64 {
	const perDerivative = 250 // measured on softmax, beside the speed of a matrix product
	weights := float64(t.size())
	outputs := weights / float64(t.trainData.X.Shape()[1])
	return float64(t.trainData.X.Shape()[0]) * (weights*weights/2 + perDerivative*outputs*outputs)
}

// wholeHessian reports whether Newton's equations are best solved with the whole
// Hessian, rather than with its products.
func (t *trainer) wholeHessian() bool {
	const worthwhile = 200 // weights: conjugate gradients would cost no less
	switch {
	case !t.better.TwiceDifferentiable(), t.hessianWork() > maxHessianWork:
		return false
	case t.blank.structure.Network:
		return t.size() <= maxNetworkHessian
	case t.blank.model.HasPenalty() || t.size() > t.train.Rows(): // no standard errors will need it
		return t.size() <= worthwhile
	}
	return t.size() <= maxHessian
}

// A journal is the [minimize.Stopper] that never stops a run, but keeps its history
// and reports its progress.
type journal struct {
	*trainer
	objective *objective
	began     time.Time

	heldOutLoss float64 // the latest loss of any rows that are held out
	history     []Point
	nextRecord  int
	recorder    pathRecorder
	err         error

	outlook              Progress
	progress             func(Progress)
	interval, nextReport int
}

func (t *trainer) newJournal(o *objective, outlook Progress, progress func(Progress)) *journal {
	const millisecond, overhead = 2e6, 1e4 // in multiply-adds
	interval := int(max(1, millisecond/(t.stepCost(t.size())+overhead)))
	return &journal{trainer: t, objective: o, began: time.Now(), heldOutLoss: math.NaN(), recorder: t.newPathRecorder(), outlook: outlook, progress: progress, interval: interval}
}

func (j *journal) Check(s *minimize.State) minimize.Reason {
	if s.Step >= j.nextRecord && !j.NoHistory {
		j.record(s)
	}
	if j.recorder.due(s.Step) {
		j.recorder.keep(s.Step, s.Loss, j.objective.onDesign(s.W))
	}
	if s.Step >= j.nextReport && j.progress != nil {
		j.nextReport = s.Step + j.interval
		j.outlook.Done, j.outlook.Total = s.Step, max(s.Step, j.outlook.Total)
		j.progress(j.outlook)
	}
	if j.err != nil {
		return minimize.Interrupted
	}
	return minimize.Continue
}

func (j *journal) record(s *minimize.State) {
	point := Point{Step: s.Step, Train: s.Loss, Test: math.NaN(), HeldOut: j.heldOutLoss}
	if j.testGraph != nil && j.err == nil {
		copy(j.testGraph.Weights, j.objective.onDesign(s.W))
		if point.Test, j.err = j.testGraph.Forward(); j.err != nil {
			point.Test = math.NaN()
		}
	}
	j.history, j.nextRecord = append(j.history, point), nextRecorded(s.Step, j.runs > maxFullHistories)
}

// close completes the outcome of a run. A cancelled one is no error.
func (j *journal) close(ctx context.Context, o outcome) (outcome, error) {
	if len(j.history) == 0 || j.history[len(j.history)-1].Step != o.state.Step {
		j.record(o.state)
	}
	if j.KeepPath {
		j.recorder.keep(o.state.Step, o.state.Loss, j.objective.onDesign(o.state.W))
	}
	o.kept, o.end = o.state.Step, j.history[len(j.history)-1]
	o.objective, o.history, o.path, o.elapsed = j.objective, j.history, j.recorder.path, time.Since(j.began)
	return o, cmp.Or(unlessInterrupted(ctx, o.state.Err()), unlessInterrupted(ctx, j.err))
}
