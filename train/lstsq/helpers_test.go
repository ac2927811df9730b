package lstsq_test

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/lstsq"
)

// A problem is a set and the way to fit it. The zero options are the defaults.
type problem struct {
	set              *datasets.Set
	raw, noIntercept bool
	l2               float64
}

func (p problem) scaler() datasets.Scaler { return datasets.NewScaler(p.set, !p.raw, !p.noIntercept) }

func (p problem) factor(t testing.TB) *lstsq.Factor {
	t.Helper()
	f, err := lstsq.New(t.Context(), p.set, p.scaler())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (p problem) solve(t testing.TB) *lstsq.Solution {
	t.Helper()
	s, err := p.factor(t).Solve(t.Context(), p.l2)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func forecast(t testing.TB, s *lstsq.Solution) *lstsq.Forecast {
	t.Helper()
	f, err := s.Forecast(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// An objective is a loss computed the plain way.
type objective struct {
	x       *mat.Dense
	y       []float64
	penalty []float64 // for each weight
}

func (p problem) objective() objective { return p.objectiveOn(p.scaler().Design(p.set.X), p.set.Y) }

func (p problem) objectiveOn(x, y *tensor.Dense) objective {
	o := objective{mat.NewDense(x.Shape()[0], x.Shape()[1], x.Float64s()), y.Float64s(), slices.Repeat([]float64{p.l2}, x.Shape()[1])}
	if !p.noIntercept {
		o.penalty[0] = 0
	}
	return o
}

func (o objective) at(w []float64) (loss float64, gradient []float64) {
	n := float64(len(o.y))
	gradient = make([]float64, len(w))
	for i, y := range o.y {
		r := floats.Dot(o.x.RawRowView(i), w) - y
		loss += r * r / n
		floats.AddScaled(gradient, 2*r/n, o.x.RawRowView(i))
	}
	for j, l2 := range o.penalty {
		loss += l2 * w[j] * w[j]
		gradient[j] += 2 * l2 * w[j]
	}
	return loss, gradient
}

// descend steps from zero until done, or for limit steps.
func (o objective) descend(rate float64, limit int, done func(w []float64) bool) (w []float64, steps int) {
	w = make([]float64, len(o.penalty))
	for ; steps < limit && (done == nil || !done(w)); steps++ {
		_, gradient := o.at(w)
		floats.AddScaled(w, -rate, gradient)
	}
	return w, steps
}

// bySVD returns the shortest minimiser and the Hessian's nonzero eigenvalues.
func (o objective) bySVD(t testing.TB) (w, eigenvalues []float64) {
	t.Helper()
	n, d := o.x.Dims()
	a, b := mat.NewDense(n+d, d, nil), mat.NewVecDense(n+d, append(slices.Clone(o.y), make([]float64, d)...))
	a.Copy(o.x)
	for j, l2 := range o.penalty {
		a.Set(n+j, j, math.Sqrt(float64(n)*l2))
	}
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		t.Fatal("the reference SVD failed")
	}
	rank := svd.Rank(1e-11)
	w = make([]float64, d)
	if rank > 0 {
		svd.SolveVecTo(mat.NewVecDense(d, w), b, rank)
	}
	for _, v := range svd.Values(nil)[:rank] {
		eigenvalues = append(eigenvalues, 2*v*v/float64(n))
	}
	return w, eigenvalues
}

// byRationals solves the normal equations for an intercept and independent
// features without any rounding. It also returns the standard errors.
func byRationals(set *datasets.Set) (w, stdErrors []float64, mse float64) {
	n, d := set.Rows(), set.Cols()+1
	// Gauss–Jordan elimination on the first d columns of [ [X y]ᵀ[X y]  I ].
	a := make([][]big.Rat, d+1)
	for j := range a {
		a[j] = make([]big.Rat, 2*d+2)
		a[j][d+1+j].SetInt64(1)
	}
	var u, v big.Rat
	for i, y := range set.Y.Float64s() {
		row := slices.Concat([]float64{1}, set.X.Float64s()[i*(d-1):][:d-1], []float64{y})
		for j := range row {
			for k := range row {
				a[j][k].Add(&a[j][k], u.Mul(u.SetFloat64(row[j]), v.SetFloat64(row[k])))
			}
		}
	}
	for j := range d {
		v.Inv(&a[j][j])
		for k := range a[j] {
			a[j][k].Mul(&a[j][k], &v)
		}
		for i := range a {
			for v.Set(&a[i][j]); i != j && a[i][j].Sign() != 0; {
				for k := range a[i] {
					a[i][k].Sub(&a[i][k], u.Mul(&v, &a[j][k]))
				}
			}
		}
	}
	value := func(r *big.Rat) float64 { v, _ := r.Float64(); return v }
	squares := value(&a[d][d])
	for j := range d {
		w = append(w, value(&a[j][d]))
		stdErrors = append(stdErrors, math.Sqrt(squares/float64(n-d)*value(&a[j][d+1+j])))
	}
	return w, stdErrors, squares / float64(n)
}

// table makes a set of features named a, b, c, … from their columns.
func table(y []float64, columns ...[]float64) *datasets.Set {
	var x []float64
	for i := range y {
		for _, c := range columns {
			x = append(x, c[i])
		}
	}
	var names []string
	for j := range columns {
		names = append(names, string(rune('a'+j)))
	}
	return must(datasets.New(x, y, names...))
}

// random returns a noisy linear problem whose features have the given rank.
func random(seed uint64, rows, cols, rank int) *datasets.Set {
	rng := rand.New(rand.NewPCG(seed, 1))
	normal := func(rows, cols int) *mat.Dense {
		data := make([]float64, rows*cols)
		for i := range data {
			data[i] = rng.NormFloat64()
		}
		return mat.NewDense(rows, cols, data)
	}
	x, y := normal(rows, rank), new(mat.Dense)
	y.Mul(x, normal(rank, 1))
	y.Add(y, normal(rows, 1))
	if rank < cols {
		factors := x
		x = new(mat.Dense)
		x.Mul(factors, normal(rank, cols))
	}
	return must(datasets.New(x.RawMatrix().Data, y.RawMatrix().Data))
}

// columns returns copies of the features of set.
func columns(set *datasets.Set) [][]float64 {
	x := mat.NewDense(set.Rows(), set.Cols(), set.X.Float64s())
	all := make([][]float64, set.Cols())
	for j := range all {
		all[j] = mat.Col(nil, j, x)
	}
	return all
}

// affine returns a·x + b.
func affine(a float64, x []float64, b float64) []float64 {
	y := floats.ScaleTo(make([]float64, len(x)), a, x)
	floats.AddConst(b, y)
	return y
}

func sum(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// wantEach requires every number in got to be within a relative tol of want's.
func wantEach[T any](t testing.TB, what string, got, want T, tol float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(tol, 0), cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantClose requires got to be within tol of want, relative to its largest element.
func wantClose(t testing.TB, what string, got, want []float64, tol float64) {
	t.Helper()
	margin := tol * floats.Norm(want, math.Inf(1))
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, margin), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// publicData returns the path of other people's data, which is not in the repository.
func publicData(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		t.Skipf("set DESCENT_TESTDATA to the folder that holds %s", name)
	}
	return filepath.Join(dir, name)
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile(path)), into); err != nil {
		t.Fatal(err)
	}
}

// readCSV reads a numeric table whose target is named y.
func readCSV(path string) *datasets.Set {
	file := must(os.Open(path))
	defer file.Close()
	records := must(csv.NewReader(file).ReadAll())
	target := slices.Index(records[0], "y")
	var x, y []float64
	for _, record := range records[1:] {
		for j, cell := range record {
			if v := must(strconv.ParseFloat(cell, 64)); j == target {
				y = append(y, v)
			} else {
				x = append(x, v)
			}
		}
	}
	return must(datasets.New(x, y, slices.Delete(records[0], target, target+1)...))
}
