// Package synthetic generates a regression problem whose true weights are known.
//
// Each row has 101 inputs, of which only 91 are linearly independent. With
// noise(v) an independent normal draw of mean 0 and variance v:
//
//	x0            1
//	x1..x50       noise(1)
//	i = 51..60    x1 + 0.5·x[i−50] + noise(0.1)
//	i = 61..70    x[i−60] − x[i−50] + x[i−40] + noise(0.1)
//	i = 71..80    x[6(i−70)] + 3·x[i−70] + noise(0.1)
//	i = 81..90    5 − x[i−10]
//	i = 91..100   0.5·x[50+4(i−90)] + 0.5·x[50+3(i−90)] + noise(0.1)
//	y             Σ over i = 1..50 of (−0.88)^i·x[2i], + noise(0.01)
package synthetic

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
)

const (
	// NoiseFloor is the variance of the noise in y, and so the least mean
	// squared error that any model can expect on new rows.
	NoiseFloor = 0.01
	// maxRows is the size of the largest set, which takes about 4 GB.
	maxRows = 5_000_000

	inputs     = 101
	inputNoise = 0.1
	// Each run of this many rows has a generator of its own, so that runs can
	// be made in parallel. Changing it changes the data.
	runRows = 1024
)

// A seed gives one stream of rows for training and another for testing.
const (
	trainStream = iota
	testStream
)

// TrueWeights returns the weights that y is made with.
func TrueWeights() []float64 {
	w := make([]float64, inputs)
	for i := 1; 2*i < inputs; i++ {
		w[2*i] = math.Pow(-0.88, float64(i))
	}
	return w
}

// Generate returns a set with inputs x0 to x100 and target y.
// With the same seed, a smaller set is the start of a larger one.
func Generate(rows int, seed uint64) (*datasets.Set, error) {
	train, _, err := Pair(rows, 0, seed)
	return train, err
}

// Pair returns the set that [Generate] would, and an independent test set that
// does not depend on trainRows. The test set is nil if testRows is 0.
func Pair(trainRows, testRows int, seed uint64) (train, test *datasets.Set, err error) {
	if trainRows < 1 || trainRows > maxRows {
		return nil, nil, fmt.Errorf("cannot generate %d rows: ask for 1 to %d", trainRows, maxRows)
	}
	if testRows < 0 || testRows > maxRows-trainRows {
		return nil, nil, fmt.Errorf("cannot generate %d test rows as well: ask for 0 to %d", testRows, maxRows-trainRows)
	}
	train, err = generate(trainRows, seed, trainStream)
	if err == nil && testRows > 0 {
		test, err = generate(testRows, seed, testStream)
	}
	return train, test, err
}

func generate(rows int, seed, stream uint64) (*datasets.Set, error) {
	x, y, w := make([]float64, rows*inputs), make([]float64, rows), TrueWeights()
	basic.InChunks(rows, runRows, func(lo, hi int) {
		var key [32]byte
		binary.LittleEndian.PutUint64(key[0:], seed)
		binary.LittleEndian.PutUint64(key[8:], stream)
		binary.LittleEndian.PutUint64(key[16:], uint64(lo))
		rng := rand.New(rand.NewChaCha8(key))
		for i := lo; i < hi; i++ {
			y[i] = fillRow(x[i*inputs:][:inputs], w, rng)
		}
	})
	return datasets.New(x, y)
}

// fillRow draws one row of inputs into x and returns its target.
func fillRow(x, w []float64, rng *rand.Rand) float64 {
	noise := func(variance float64) float64 { return math.Sqrt(variance) * rng.NormFloat64() }
	x[0] = 1
	for i := 1; i <= 50; i++ {
		x[i] = noise(1)
	}
	for i := 51; i <= 60; i++ {
		x[i] = x[1] + 0.5*x[i-50] + noise(inputNoise)
	}
	for i := 61; i <= 70; i++ {
		x[i] = x[i-60] - x[i-50] + x[i-40] + noise(inputNoise)
	}
	for i := 71; i <= 80; i++ {
		x[i] = x[6*(i-70)] + 3*x[i-70] + noise(inputNoise)
	}
	for i := 81; i <= 90; i++ {
		x[i] = 5 - x[i-10]
	}
	for i := 91; i <= 100; i++ {
		x[i] = 0.5*x[50+4*(i-90)] + 0.5*x[50+3*(i-90)] + noise(inputNoise)
	}
	y := noise(NoiseFloor)
	for i, weight := range w {
		y += weight * x[i]
	}
	return y
}
