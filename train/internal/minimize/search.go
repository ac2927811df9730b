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

// A Search looks for the lowest minimum of a function with Squares, from seeded
// starts. Weights that the residuals are linear in are solved for, not drawn.
type Search struct {
	Function Function
	// Start holds the weights to keep in every fresh start, and NaN for the rest.
	Start []float64
	// Samples has some values of each of the data's columns. A weight is often one
	// of those, or a share of their range, or one over that.
	Samples [][]float64
	Seed    uint64

	random          *rand.Rand
	state           *State
	linear, sampled []int
}

const (
	// A search ends when so many fresh starts have led to its best minimum, or when
	// it has made so many runs for each weight that is drawn.
	enoughHits, runsPerWeight = 12, 80

	draws       = 20  // for each run, of which the lowest is its start
	searchSteps = 150 // of a run: one that needs more is not ranked wrongly by them
	searchTol   = 1e-8
)

// An End is where one run of a search got to.
type End struct {
	Point
	// Strain is how much the loss would change if each weight in turn were doubled.
	// Of two ends with one loss, the more strained is the more contrived, as an
	// alias of a period is.
	Strain float64
}

// Run returns where each of its runs ended, the lowest first. It returns none if
// the function was nowhere finite.
func (h *Search) Run(ctx context.Context) (ends []End, err error) {
	h.random = rand.New(rand.NewPCG(h.Seed, 3))
	h.state = NewState(ctx, h.Function, make([]float64, len(h.Start)))
	h.sortWeights()
	hits := 0
	for run := 0; run < max(1, runsPerWeight*len(h.sampled)) && hits < enoughHits; run++ {
		// Every other run keeps most of the best so far.
		fresh := run%2 == 0 || len(ends) == 0
		start := h.bestOf(func() []float64 { return h.draw(fresh, ends) })
		if err := h.state.Err(); err != nil {
			return ends, err
		}
		if start == nil {
			continue
		}
		s := NewState(ctx, h.Function, start)
		s.Run(new(Marquardt), levelled{}, &Limits{Steps: searchSteps})
		if len(ends) > 0 && !s.asLowAs(ends[0].Loss, s.Loss) {
			hits = 0
		}
		ends = append(ends, End{s.Point, s.bulk})
		slices.SortStableFunc(ends, func(a, b End) int { return cmp.Compare(a.Loss, b.Loss) })
		if fresh && s.asLowAs(s.Loss, ends[0].Loss) {
			hits++
		}
	}
	return ends, h.state.Err()
}

// asLowAs reports whether a loss is no higher than another, as far as a search can tell.
func (s *State) asLowAs(loss, other float64) bool { return s.noHigher(loss, other*(1+100*searchTol)) }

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
	h.sampled = all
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
	given := func(j int) bool { return !math.IsNaN(h.Start[j]) }
	h.sampled = slices.DeleteFunc(slices.Clone(all), func(j int) bool { return given(j) || slices.Contains(h.linear, j) })
	h.linear = slices.DeleteFunc(h.linear, given)
}

// draw returns a fresh start, or the best end with one or two weights drawn again.
func (h *Search) draw(fresh bool, ends []End) []float64 {
	if fresh {
		return h.redraw(slices.Clone(h.Start), h.sampled)
	}
	chosen := slices.Clone(h.sampled)
	h.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return h.redraw(slices.Clone(ends[0].W), chosen[:min(len(chosen), 1+h.random.IntN(2))])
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
		for _, j := range h.linear {
			w[j] = 1
		}
		l := h.state.linearise(w)
		if l == nil {
			continue
		}
		loss := math.Pow(floats.Norm(l.r.Col(len(w)), 2), 2)
		if len(h.linear) > 0 {
			sp := l.spectrum(l.lengths, h.linear)
			if sp == nil {
				continue
			}
			step, fall := sp.step(0)
			floats.Add(w, step)
			loss = max(loss-fall, 0) + eps*loss
		}
		if loss < lowest {
			best, lowest = w, loss
		}
	}
	return best
}
