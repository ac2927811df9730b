package study

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic"
)

// splitDraws is enough to meet the rare splits that dominate the mean gap.
const splitDraws = 1000

// splits measures the gap over many random splits of the rows. The gap is the share
// by which the validation error exceeds the training error.
type splits struct {
	Draws             int // those that gave a single solution, and a gap
	Gap               spread
	MeanGap, StdError float64
	LargestGap        float64
	TextbookGap       float64 // twice the weights over the rows, which holds if no row is extreme
	Own               float64 // the gap of the study's split
	Among             standing
	Extreme           extreme
}

// An extreme is the value that lies furthest from its feature's mean.
type extreme struct {
	Feature    string
	Deviations float64
}

func (s *housingStudy) measureSplits(ctx context.Context) error {
	p := s.Standardised.problem
	var training, validation, table mat.Dense // each row is a 1, the features and the target
	training.Augment(p.design(p.training), targets(p.training))
	validation.Augment(p.design(p.test), targets(p.test))
	table.Stack(&training, &validation)

	gaps := drawGaps(ctx, &table, s.ValidationRows, s.Seed)
	if len(gaps) < 2 {
		return nil
	}
	mean, deviation := stat.MeanStdDev(gaps, nil)
	own := p.loss(p.test, p.solution.Weights)/p.solution.Loss - 1
	s.Splits = splits{
		Draws: len(gaps), Gap: newSpread(gaps), LargestGap: floats.Max(gaps),
		MeanGap: mean, StdError: stat.StdErr(deviation, float64(len(gaps))),
		TextbookGap: 2 * float64(p.solution.Rank) / float64(s.TrainRows),
		Own:         own, Among: newStanding(own, gaps), Extreme: mostExtreme(&table, s.Features),
	}
	return nil
}

// drawGaps fits the table's last column to the others, with so many random rows held out
// each time. The products of the training rows are those of all the rows less those of
// the rows held out, so a split costs only a pass over the latter.
func drawGaps(ctx context.Context, table *mat.Dense, heldOut int, seed uint64) (gaps []float64) {
	rows, columns := table.Dims()
	var all, validation mat.SymDense
	var training mat.Dense
	all.SymOuterK(1, table.T())

	random := rand.New(rand.NewPCG(seed, 1))
	order, held := random.Perm(rows), make([]float64, columns*heldOut) // column by column
	for draw := 0; draw < splitDraws && ctx.Err() == nil; draw++ {
		for i := range heldOut {
			pick := i + random.IntN(rows-i)
			order[i], order[pick] = order[pick], order[i]
			for j, v := range table.RawRowView(order[i]) {
				held[j*heldOut+i] = v
			}
		}
		validation.SymOuterK(1, mat.NewDense(columns, heldOut, held))
		training.Sub(&all, &validation)

		last := columns - 1
		var w mat.VecDense
		if w.SolveVec(training.Slice(0, last, 0, last), training.Slice(0, last, last, columns).(*mat.Dense).ColView(0)) != nil {
			continue
		}
		toError := mat.NewVecDense(columns, append(w.RawVector().Data, -1)) // a row times this is its error
		validationMSE := mat.Inner(toError, &validation, toError) / float64(heldOut)
		trainingMSE := mat.Inner(toError, &training, toError) / float64(rows-heldOut)
		if gap := validationMSE/trainingMSE - 1; basic.Finite(gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func mostExtreme(table *mat.Dense, features []string) (most extreme) {
	for j, name := range features {
		column := mat.Col(nil, 1+j, table)
		mean, deviation := stat.MeanStdDev(column, nil)
		floats.AddConst(-mean, column)
		if furthest := floats.Norm(column, math.Inf(1)) / deviation; furthest > most.Deviations {
			most = extreme{name, furthest}
		}
	}
	return most
}
