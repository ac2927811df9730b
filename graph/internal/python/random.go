package python

import (
	"math"
	"math/rand/v2"

	"github.com/descent/descent/graph/internal/ndarray"
)

// Python, NumPy and PyTorch share one stream of random numbers here.
func init() {
	natives(map[string]native{
		"np.random.seed(seed=None)": func(m *Machine, x []Value) Value {
			if x[0] != nil {
				m.random = rand.New(rand.NewPCG(m.Seed, math.Float64bits(m.number(x[0]).X)))
			}
			return nil
		},
		"np.random.random(size=None)": draw(func(m *Machine) float64 { return m.random.Float64() }),
		"np.random.standard_normal(size=None)": draw(func(m *Machine) float64 {
			return m.Scale * m.random.NormFloat64()
		}),
	})
	write(`
np.random.random_sample np.random.sample np.random.ranf = np.random.random
np.random.rand(*shape): np.random.random(shape or None)
np.random.randn(*shape): np.random.standard_normal(shape or None)
np.random._shape(size, a, b): np.shape(np.add(a, b)) if size is None else size
np.random.normal(loc=0.0, scale=1.0, size=None): loc + scale * np.random.standard_normal(np.random._shape(size, loc, scale))
np.random.uniform(low=0.0, high=1.0, size=None): low + np.subtract(high, low) * np.random.random(np.random._shape(size, low, high))
np.random.randint(low, high=None, size=None): np.int64(np.floor(np.random.uniform(*((0, low) if high is None else (low, high)), size)))
np.random.integers = np.random.randint
np.random.binomial(n, p, size=None): np.sum(np.random.random((n,) + np._ints(np.random._shape(size, n, p))) < p, 0)
np.random.permutation(x): np.take(x, np.random.permutation(len(x)), 0) if np.ndim(x) else np.argsort(np.random.random(x))
np.random.shuffle = random.shuffle
np.random._weighted(p, size): np.sum(np.expand_dims(np.random.random(size), -1) >= np.cumsum(p)[:-1], -1)
np.random._distinct(n, size, p): keys = -np.log(np.random.random(n)) / (1 if p is None else p); shape = () if size is None else np._ints(size); np._reshape(np.argsort(keys)[:math.prod(shape)], shape)
np.random.choice(a, size=None, replace=True, p=None): all = np.asarray(a) if np.ndim(a) else np.arange(a); all[np.random._distinct(len(all), size, p) if not replace else np.random.randint(len(all), size=size) if p is None else np.random._weighted(p, size)]
np.random.default_rng(seed=None): np.random.seed(seed); np.random
np.random.RandomState = np.random.default_rng

random.seed = np.random.seed
random.shuffle(x): order = np.random.permutation(len(x)); x[:] = [x[i] for i in order]
random.random(): float(np.random.random())
random.uniform(a, b): float(np.random.uniform(a, b))
random.gauss(mu=0.0, sigma=1.0): float(np.random.normal(mu, sigma))
random.normalvariate = random.gauss
random.randint(a, b): int(np.random.randint(a, b + 1))
random.randrange(a, b=None): int(np.random.randint(a, b))
random.choice(x): x[np.random.randint(len(x))]
random.sample(x, k): [x[i] for i in np.random.permutation(len(x))[:k]]`)
}

// draw returns the function that fills a shape with random numbers.
func draw(next func(*Machine) float64) native {
	return func(m *Machine, x []Value) Value {
		if m.random == nil {
			m.random = rand.New(rand.NewPCG(m.Seed, math.MaxUint64))
		}
		var shape []int
		if x[0] != nil {
			shape = m.ints(x[0])
		}
		a := ndarray.New(&m.Tape, shape, ndarray.Float)
		cells := a.Cells()
		for i := range cells {
			cells[i].X, cells[i].Drawn = next(m), true
		}
		a.SetCells(m.Watch(cells))
		return result(a)
	}
}
