package datasets

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A Scaler turns features into the design matrix that a model trains on.
// Feature j becomes (x − Center[j]) / Scale[j].
type Scaler struct {
	// Intercept puts a column of ones first.
	Intercept bool      `json:"intercept"`
	Center    []float64 `json:"center"`
	// A Scale of 0 marks a constant feature that the intercept covers.
	// Its column of the design is all zeros.
	Scale []float64 `json:"scale"`
	// Omit is a number of features, the last ones, that the design leaves out.
	Omit int `json:"omit,omitempty"`
}

// NewScaler returns the scaler for the training set s. Standardising uses the
// mean and the population deviation, by any weights. Without an intercept to take up the shift
// it does not centre, and it leaves a constant feature as it is.
func NewScaler(s *Set, standardize, intercept bool) Scaler {
	d := s.Cols()
	sc := Scaler{Intercept: intercept, Center: make([]float64, d), Scale: slices.Repeat([]float64{1}, d)}
	if !standardize {
		return sc
	}
	for j, m := range columnMoments(s.X.Float64s(), d, s.Weights) {
		switch {
		case intercept && m.constant():
			sc.Center[j], sc.Scale[j] = m.mean, 0
		case intercept:
			sc.Center[j], sc.Scale[j] = m.mean, m.deviation
		case !m.constant():
			sc.Scale[j] = m.deviation
		}
	}
	return sc
}

// NewSharedScaler returns the scaler that standardises all the features together, as
// the pixels of an image should be. It has no intercept.
func NewSharedScaler(s *Set) Scaler {
	var all moments
	for _, m := range columnMoments(s.X.Float64s(), s.Cols(), s.Weights) {
		all = all.merge(m)
	}
	if all.constant() {
		all.deviation = 1
	}
	return Scaler{Center: slices.Repeat([]float64{all.mean}, s.Cols()), Scale: slices.Repeat([]float64{all.deviation}, s.Cols())}
}

// Design returns the design matrix for the features x, which is x itself if
// the scaler changes nothing.
func (sc Scaler) Design(x *tensor.Dense) *tensor.Dense {
	if sc.identity() {
		return x
	}
	features, d := x.Float64s(), len(sc.Scale)
	n, width := x.Shape()[0], sc.first()+d-sc.Omit
	const chunkNumbers = 1 << 18 // what one page table maps, so that each core fills its own
	design := kernel.New(width, n).Data
	basic.InChunks(n, max(1, chunkNumbers/max(1, width)), func(lo, hi int) { sc.DesignTo(design[lo*width:hi*width], features[lo*d:hi*d]) })
	return matrix(design, n)
}

// DesignTo writes the design for the rows of features x at the start of dst.
// With no features to count the rows by, it fills all of dst.
func (sc Scaler) DesignTo(dst, x []float64) {
	d, first := len(sc.Scale), sc.first()
	if d == 0 {
		for i := range dst {
			dst[i] = 1
		}
		return
	}
	sc = sc.Kept()
	n, kept, width := len(x)/d, len(sc.Scale), first+len(sc.Scale)
	// A row-major matrix is its own transpose to the kernels.
	in := kernel.Matrix{Data: x, Rows: kept, Cols: n, Stride: d}
	out := kernel.Matrix{Data: dst[first:], Rows: kept, Cols: n, Stride: width}
	if kept > 0 {
		kernel.Minus.Apply(&out, &in, kernel.Column(sc.Center))
		kernel.Over.Apply(&out, &out, kernel.Column(sc.Scale))
	}
	fillColumn := func(j int, value float64) {
		for i := range n {
			dst[i*width+j] = value
		}
	}
	if sc.Intercept {
		fillColumn(0, 1)
	}
	for j, scale := range sc.Scale {
		if scale == 0 {
			fillColumn(first+j, 0)
		}
	}
}

// Names returns the names of the design's columns, given those of the features.
func (sc Scaler) Names(features []string) []string {
	features = features[:len(features)-sc.Omit]
	if sc.Intercept {
		return append([]string{"intercept"}, features...)
	}
	return features
}

// Unscale converts weights on the design to weights on the features in their
// own units, with the intercept first if there is one.
func (sc Scaler) Unscale(w []float64) []float64 {
	own := make([]float64, len(w))
	first := sc.first()
	shift := 0.0
	for j, scale := range sc.Kept().Scale {
		if scale != 0 {
			own[first+j] = w[first+j] / scale
			shift += own[first+j] * sc.Center[j]
		}
	}
	if sc.Intercept {
		own[0] = w[0] - shift
	}
	return own
}

// Kept returns the scaler of just the features that are in the design.
func (sc Scaler) Kept() Scaler {
	kept := len(sc.Scale) - sc.Omit
	return Scaler{Intercept: sc.Intercept, Center: sc.Center[:kept], Scale: sc.Scale[:kept]}
}

// first returns the column of the design that holds the first feature.
func (sc Scaler) first() int { return basic.OneIf(sc.Intercept) }

func (sc Scaler) identity() bool {
	for j, scale := range sc.Scale {
		if scale != 1 || sc.Center[j] != 0 {
			return false
		}
	}
	return !sc.Intercept && sc.Omit == 0
}
