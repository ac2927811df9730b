package minibatch

import (
	"context"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/pipeline"
)

// A source scales the rows of a set as they are asked for, so that the set is never copied whole.
type source struct {
	*design.Design
	set     *datasets.Set
	factors []float64 // of the rows' losses, or nil
	raw     []float64 // room for the features of a batch
}

func newSource(d *design.Design, set *datasets.Set) *source {
	return &source{Design: d, set: set, factors: pipeline.RowFactors(set, d.Sums)}
}

// zeros returns data that has room for so many rows.
func (s *source) zeros(rows int) graph.Data {
	data := s.ZeroData(rows)
	if s.factors != nil {
		data.Weights = make([]float64, rows)
	}
	return data
}

// fill overwrites data with some rows.
func (s *source) fill(data *graph.Data, rows []int) {
	if size := len(rows) * s.set.Cols(); len(s.raw) != size {
		s.raw = make([]float64, size)
	}
	pipeline.Gather(s.raw, s.set.X.Float64s(), rows)
	s.Scaler.DesignTo(data.X.Float64s(), s.raw)
	s.FillColumns(data.Columns, s.raw)
	pipeline.Gather(data.Weights, s.factors, rows)
	if data.Y != nil {
		pipeline.Gather(data.Y.Float64s(), s.set.Y.Float64s(), rows)
	}
}

func (s *source) take(rows []int) graph.Data {
	data := s.zeros(len(rows))
	s.fill(&data, rows)
	s.raw = nil
	return data
}

func lossOf(g *graph.Graph) (G.Nodes, error) { return G.Nodes{g.Loss}, nil }

// meter returns the function that gives the loss of some rows, without any penalty, at
// whatever the params then hold. Many rows are taken a block at a time if the loss is their mean.
func (s *source) meter(params *graph.Params, rows []int) (func() (float64, error), error) {
	const mostToCopy, blockRows = 1 << 20, 256 // numbers; rows
	if len(rows)*s.set.Cols() <= mostToCopy || !s.Structure.RowWise && !s.Structure.HasTrainingMode || s.Sums() {
		data := s.take(rows)
		g, err := graph.NewOn(params, s.Unpenalised(), data, s.Machine...)
		if err != nil {
			return nil, clarify(s.Design, err, s.Unpenalised(), data)
		}
		return g.Forward, nil
	}
	f := graph.FuncOf(params, s.Unpenalised(), s.zeros, lossOf, s.Machine...)
	return func() (mean float64, err error) {
		for first := 0; first < len(rows); first += blockRows {
			block := rows[first:min(first+blockRows, len(rows))]
			m, err := f.Borrow([]int{len(block)})
			if err != nil {
				return 0, err
			}
			s.fill(new(m.Graph().Data()), block)
			if err := m.RunOnData(context.Background()); err != nil { // the options say when to give up
				return 0, err
			}
			mean += m.Output(0)[0] * float64(len(block)) / float64(len(rows))
			m.Release()
		}
		return mean, nil
	}, nil
}

// batches are a few of a source's rows at a time. The rows are shuffled anew for each
// epoch, and a batch runs on from one epoch into the next.
type batches struct {
	*source
	data    graph.Data // of this batch
	tensors []*tensor.Dense
	rows    []int
	first   []int // the rows of the first batch

	random *rand.Rand
	order  []int
	taken  int // of order
}

func newBatches(s *source, rows []int, size int, seed uint64) *batches {
	b := &batches{source: s, data: s.take(rows[:size]), rows: make([]int, size), random: rand.New(rand.NewPCG(seed, 5)), order: rows, taken: len(rows)}
	b.tensors = b.data.Tensors()
	copy(b.rows, rows)
	b.advance()
	b.first = slices.Clone(b.rows)
	return b
}

// advance moves to the next batch.
func (b *batches) advance() {
	if len(b.rows) == len(b.order) {
		return
	}
	for filled := 0; filled < len(b.rows); {
		if b.taken == len(b.order) {
			b.random.Shuffle(len(b.order), func(i, j int) { b.order[i], b.order[j] = b.order[j], b.order[i] })
			b.taken = 0
		}
		n := copy(b.rows[filled:], b.order[b.taken:])
		filled, b.taken = filled+n, b.taken+n
	}
	b.fill(&b.data, b.rows)
}
