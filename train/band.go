package train

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
)

// A Band is the 95% confidence interval of a fitted value, for each of some rows.
// It is about the curve itself, so new observations scatter more widely.
type Band struct{ Low, High []float64 }

// A covariance is that of the weights as trained, C. It is known by the variance
// aᵀCa that it gives a value whose slopes in the weights are a.
type covariance func(a []float64) (variance float64)

// keepCovariance lets the run give bands, if it may be a curve in one input. Any
// other is spared the memory that a covariance holds on to.
func (p *problem) keepCovariance(run *Run, c covariance) {
	if len(p.train.Inputs) == 1 || p.blank.structure.ByColumns {
		run.covariance = c
	}
}

// squaresCovariance is σ²(XᵀX)⁻¹, by way of the T for which X·T is white.
func squaresCovariance(solution *lstsq.Solution, rows float64) covariance {
	whitening := sync.OnceValue(solution.Whitening)
	return func(a []float64) (variance float64) {
		t := whitening()
		for k := range t.Cols {
			variance += math.Pow(floats.Dot(a, t.Col(k)), 2)
		}
		return variance * solution.MSE / (rows - float64(solution.Rank))
	}
}

// curveCovariance is σ²(JᵀJ)⁻¹, given the variance σ² of the noise.
func curveCovariance(spectrum *minimize.Spectrum, noise float64) covariance {
	return func(a []float64) (variance float64) {
		for k, direction := range spectrum.Directions[:spectrum.Rank] {
			variance += math.Pow(floats.Dot(a, direction)/spectrum.Values[k], 2)
		}
		return variance * noise
	}
}

// curvatureCovariance is H⁻¹·S·H⁻¹ in the basis b, or with no scatter S it is H⁻¹/N.
func curvatureCovariance(b basis, hessian *cholesky.Factor, scatter *mat.SymDense, rows float64) covariance {
	return func(a []float64) float64 {
		change, slopes := matrixOf(b.onDesign, len(a)), make([]float64, len(a))
		for j := range slopes {
			slopes[j] = floats.Dot(a, change.Col(j))
		}
		solved := slices.Clone(slopes)
		hessian.Solve(solved)
		if scatter == nil {
			return floats.Dot(slopes, solved) / rows
		}
		u := mat.NewVecDense(len(solved), solved)
		return mat.Inner(u, scatter, u)
	}
}

// Band returns the interval of the prediction at each of set's rows or, for a
// classifier, of the probability of the given class. It follows by the delta method
// from the covariance that gave the standard errors; a probability's is found for
// its log-odds, and so stays between 0 and 1.
//
// It is nil unless the run has standard errors, and has one input or is a curve.
// A prediction without slopes, such as a threshold, has none either.
func (r *Run) Band(set *datasets.Set, class int) (*Band, error) {
	if r.covariance == nil {
		return nil, nil
	}
	values, slopes, err := r.Predictor.slopes(set, class)
	if slopes == nil {
		return nil, err
	}
	band, a := new(Band), make([]float64, slopes.Cols)
	for i, value := range values {
		for j := range a {
			a[j] = slopes.Col(j)[i]
		}
		reach := r.reach * math.Sqrt(r.covariance(a))
		low, high := value-reach, value+reach
		if r.Predictor.model.Classifier {
			low, high = shiftOdds(value, -reach), shiftOdds(value, reach)
		}
		band.Low, band.High = append(band.Low, low), append(band.High, high)
	}
	return band, nil
}

// shiftOdds moves the log-odds of p by what a small change in p would move them.
func shiftOdds(p, change float64) float64 {
	if p <= 0 || p >= 1 { // rounding has left no odds
		return math.NaN()
	}
	return p / (p + (1-p)*math.Exp(-change/(p*(1-p))))
}

// slopes returns one output of the model for each of set's rows, and its Jacobian
// unless it has none. A graph gives that of its residuals, so the output is made to
// stand for those.
func (p *Predictor) slopes(set *datasets.Set, class int) ([]float64, *kernel.Matrix, error) {
	classes := len(p.schema.Target.Levels)
	if class < 0 || class >= max(1, classes) {
		return nil, nil, errors.New("the model has no such class: give a class's index, or 0 if it is no classifier")
	}
	probe := *p
	probe.model.Build = func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction, _ = p.model.Build(s)
		output := prediction
		if prediction.Dims() == 2 {
			choice := make([]float64, prediction.Shape()[1])
			choice[min(class, len(choice)-1)] = 1
			output = G.Must(G.Mul(prediction, s.Input("the output to follow", choice, len(choice))))
		}
		if classes == 2 && class == 0 && prediction.Shape().TotalSize() == s.Rows() {
			output = G.Must(G.Sub(G.NewConstant(1.0), output))
		}
		return output, s.MeanSquare(output)
	}
	g, set, err := probe.graphOn(set, false)
	if err != nil {
		return nil, nil, err
	}
	defer g.Close()
	columns, err := g.Jacobian()
	if sloped := err == nil; !sloped {
		return nil, nil, nil
	}
	slopes := kernel.New(set.Rows(), len(p.weights))
	for j := range slopes.Cols {
		copy(slopes.Col(j), columns[j])
	}
	return columns[slopes.Cols], &slopes, nil
}

// Estimates reports whether the model's prediction is one of its target. That of a
// typed loss may be a log or a score, or missing, unless it was told what to predict.
func (p *Predictor) Estimates() bool { return p.structure.Estimates }

// Uses returns the inputs that the model looks at. A curve looks only at those that
// it names.
func (p *Predictor) Uses() []datasets.Column {
	return slices.DeleteFunc(slices.Clone(p.schema.Inputs), func(c datasets.Column) bool {
		return p.structure.ByColumns && !slices.ContainsFunc(c.Features(), func(name string) bool { return slices.Contains(p.structure.Columns, name) })
	})
}
