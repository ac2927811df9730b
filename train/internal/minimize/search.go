package minimize

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// A Search looks for the lowest minimum of a function, from seeded starts. If it has Squares,
// the weights that the residuals are linear in are solved for, not drawn.
type Search struct {
	Function Function
	// Start holds the weights to keep in every fresh start, and NaN for the rest.
	Start []float64
	// Samples has some values of each of the data's columns. A weight is often one
	// of those, or a share of their range, or one over that.
	Samples [][]float64
	// Hints, if set, gives values that are worth trying, given the best weights so far or nil.
	Hints func(best []float64) []float64
	Seed  uint64

	hints           []float64
	random          *rand.Rand
	state           *State
	linear, sampled []int
}

const (
	// A search ends when so many fresh starts have led to its best minimum, or when
	// it has made so many runs for each weight that is drawn.
	enoughHits, runsPerWeight = 12, 80

	hopeless    = 200 // runs, none of which has come to a minimum
	draws       = 20  // for each run, of which the lowest is its start
	searchSteps = 150 // of a run: one that needs more is not ranked wrongly by them
	searchTol   = 1e-8
)

// An End is where one run of a search got to.
type End struct {
	Point
	// Sensitivity is how much the loss would change if each weight in turn were doubled.
	// Of two ends with one loss, the more sensitive is the more contrived, as an
	// alias of a period is.
	Sensitivity float64
}

// Run returns where each of its runs ended, the lowest first. It returns none if
// the function was nowhere finite.
func (h *Search) Run(ctx context.Context) (ends []End, err error) {
	h.random = rand.New(rand.NewPCG(h.Seed, 3))
	h.state = NewState(ctx, h.Function, make([]float64, len(h.Start)))
	h.sortWeights()
	h.takeHints(nil)
	hits := 0
	for run := 0; run < max(1, runsPerWeight*len(h.sampled)) && hits < enoughHits; run++ {
		if run == hopeless && len(ends) == 0 && h.Function.Squares == nil {
			break
		}
		// Every other run keeps most of the best so far.
		fresh := run%2 == 0 || len(ends) == 0
		start := h.begin(fresh, ends)
		if err := h.state.Err(); err != nil {
			return ends, err
		}
		if start == nil {
			continue
		}
		s := NewState(ctx, h.Function, start)
		if !s.Finite() || !s.descendBriefly() {
			continue
		}
		if len(ends) == 0 || !s.asLowAs(ends[0].Loss, s.Loss) {
			hits = 0
			h.takeHints(s.W)
		}
		ends = append(ends, End{s.Point, s.bulk})
		slices.SortStableFunc(ends, func(a, b End) int { return cmp.Compare(a.Loss, b.Loss) })
		if fresh && s.asLowAs(s.Loss, ends[0].Loss) {
			hits++
		}
	}
	return ends, h.state.Err()
}

func (h *Search) takeHints(best []float64) {
	if h.Hints != nil {
		h.hints = h.Hints(best)
	}
}

// descendBriefly makes one run of a search, and reports whether its end counts. A sum of squares
// cannot fall far, but a likelihood can fall without end, so that must have come to a minimum.
func (s *State) descendBriefly() bool {
	const tol = 1e-5
	if s.function.Squares != nil {
		s.Run(new(Marquardt), levelled{}, &Limits{Steps: searchSteps})
		return true
	}
	for j, slope := range s.Gradient {
		if w := s.W[j]; w != 0 && math.Abs(slope*w) < searchTol*math.Abs(s.Loss) { // it has drifted off already
			return false
		}
	}
	if here, ok := s.curvatureHere().(*dense); ok { // the weights' units must make no difference
		f := s.function
		f.Scales, f.Precondition = make([]float64, len(s.W)), nil
		for j, slope := range s.Gradient {
			f.Scales[j] = 1 / cmp.Or(math.Sqrt(math.Abs(here.h.At(j, j))+slope*slope), 1)
		}
		s.Restart(f, s.W)
	}
	if s.Run(new(QuasiNewton), levelled{}, &Limits{Steps: searchSteps}) != Stalled {
		return false
	}
	v := s.Judge(tol)
	if v.Reason != Converged || s.Drift(v.Goal) != nil {
		return false
	}
	if c := s.curvatureHere(); c != nil {
		s.bulk = c.size(s.W)
	}
	return true
}

// asLowAs reports whether a loss is no higher than another, as far as a search can tell.
func (s *State) asLowAs(loss, other float64) bool {
	return s.noHigher(loss, other+100*searchTol*math.Abs(other))
}

// levelled is the [Stopper] for a run that needs no proof.
type levelled struct{}

func (levelled) Check(s *State) Reason {
	if s.Step > 0 && s.slowed(searchTol) {
		return Stalled
	}
	return Continue
}

// sortWeights finds a set of weights that the residuals are linear in, all at once:
// changing them changes none of their columns of the Jacobian.
func (h *Search) sortWeights() {
	const tries, rounding = 200, 1e-9
	all := basic.Range(0, len(h.Start))
	given := func(j int) bool { return !math.IsNaN(h.Start[j]) }
	if h.Function.Squares == nil {
		h.sampled = slices.DeleteFunc(all, given)
		return
	}
	var w []float64
	var before *linearisation
	for range tries {
		w = h.redraw(make([]float64, len(all)), all)
		if before = h.state.linearise(w); before != nil && floats.Min(before.lengths) > 0 {
			break
		}
	}
	for _, j := range all {
		candidates, moved := append(slices.Clone(h.linear), j), slices.Clone(w)
		for _, k := range candidates {
			moved[k] *= 1.5 + h.random.Float64()
		}
		after := h.state.linearise(moved)
		if before != nil && after != nil && !slices.ContainsFunc(candidates, func(k int) bool {
			return !(math.Abs(after.lengths[k]-before.lengths[k]) < rounding*before.lengths[k])
		}) {
			h.linear = candidates
		}
	}
	h.sampled = slices.DeleteFunc(slices.Clone(all), func(j int) bool { return given(j) || slices.Contains(h.linear, j) })
	h.linear = slices.DeleteFunc(h.linear, given)
}

// begin returns a fresh start, or the best end with one or two weights drawn again. It may find none.
func (h *Search) begin(fresh bool, ends []End) []float64 {
	shuffled := func() []int {
		order := slices.Clone(h.sampled)
		h.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		return order
	}
	switch {
	case !fresh:
		return h.bestOf(func() []float64 {
			return h.redraw(slices.Clone(ends[0].W), shuffled()[:min(len(h.sampled), 1+h.random.IntN(2))])
		})
	case h.Function.Squares != nil:
		return h.bestOf(func() []float64 { return h.redraw(slices.Clone(h.Start), h.sampled) })
	}
	return h.oneByOne(shuffled)
}

// oneByOne returns a fresh start where there are no weights to solve for, so that too many would have to be
// lucky at once. They begin between 0 and 1, which suits a share, and most are then drawn in turn, a few times over.
func (h *Search) oneByOne(shuffled func() []int) []float64 {
	const sweeps, stays = 3, 1.0 / 3
	w := slices.Clone(h.Start)
	for _, j := range h.sampled {
		w[j] = h.random.Float64()
	}
	drawn := slices.DeleteFunc(shuffled(), func(int) bool { return h.random.Float64() < stays })
	for _, j := range slices.Repeat(drawn, sweeps) {
		next := h.bestOf(func() []float64 { return h.redraw(slices.Clone(w), []int{j}) })
		if next != nil && !(h.promise(w) < h.promise(next)) {
			w = next
		}
	}
	return w
}

func (h *Search) redraw(w []float64, which []int) []float64 {
	for _, j := range which {
		w[j] = h.value()
	}
	return w
}

// value draws a number of any size and either sign, most often one that the data suggests.
func (h *Search) value() float64 {
	const negative = 0.25 // people write their formulas so that most weights are positive
	decades := func(low, high float64) float64 { return math.Pow(10, low+(high-low)*h.random.Float64()) }
	if len(h.hints) > 0 && h.random.IntN(2) == 0 {
		return h.hints[h.random.IntN(len(h.hints))]
	}
	sign := 1.0
	if h.random.Float64() < negative {
		sign = -1
	}
	size := decades(-4, 4)
	if len(h.Samples) == 0 {
		return sign * size
	}
	sample := h.Samples[h.random.IntN(len(h.Samples))]
	span := floats.Max(sample) - floats.Min(sample)
	switch kind := h.random.IntN(6); {
	case !basic.Positive(span), kind == 0:
	case kind == 1:
		size = decades(-1, 1)
	case kind == 2:
		size = sample[h.random.IntN(len(sample))] + span*h.random.NormFloat64()/100
	case kind == 3:
		size = span * decades(-2, 1)
	case kind == 4:
		size = decades(-1, 2) / span
	case h.Function.Squares == nil: // as for the logarithm of a scale
		return math.Log(span * decades(-2, 0))
	default: // as for a power of the column
		size = decades(-1, 1) / math.Pow(span, float64(1+h.random.IntN(3)))
	}
	return sign * size
}

// bestOf returns the lowest of some starts once their linear weights are solved
// for, or nil if none is finite.
func (h *Search) bestOf(draw func() []float64) (best []float64) {
	lowest := math.Inf(1)
	for range 1 + h.random.IntN(draws) { // sometimes few, lest one basin always win
		w := draw()
		if loss := h.promise(w); loss < lowest {
			best, lowest = w, loss
		}
	}
	return best
}

// promise solves for the linear weights in w, and returns a measure of the loss there, or NaN.
func (h *Search) promise(w []float64) float64 {
	if h.Function.Squares == nil {
		if h.state.MoveTo(w); !h.state.Finite() {
			return math.NaN()
		}
		return h.state.Loss
	}
	for _, j := range h.linear {
		w[j] = 1
	}
	l := h.state.linearise(w)
	if l == nil {
		return math.NaN()
	}
	loss := math.Pow(floats.Norm(l.r.Col(len(w)), 2), 2)
	if len(h.linear) == 0 {
		return loss
	}
	sp := l.spectrum(l.lengths, h.linear)
	if sp == nil {
		return math.NaN()
	}
	step, fall := sp.step(0)
	floats.Add(w, step)
	return max(loss-fall, 0) + eps*loss
}
