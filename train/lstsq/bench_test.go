package lstsq_test

import (
	"fmt"
	"testing"
)

func benchmarkShapes(b *testing.B, shapes [][2]int, run func(b *testing.B, p problem)) {
	for _, shape := range shapes {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			run(b, problem{set: random(1, shape[0], shape[1], shape[1])})
		})
	}
}

// BenchmarkExact times all of an exact fit: standardising, New and Solve.
func BenchmarkExact(b *testing.B) {
	shapes := [][2]int{{1000, 101}, {16512, 9}, {500000, 101}, {2000000, 3}, {5000, 1000}, {5000, 2000}, {100, 3000}}
	benchmarkShapes(b, shapes, func(b *testing.B, p problem) {
		b.ReportAllocs()
		for b.Loop() {
			p.solve(b)
		}
	})
}

func BenchmarkForecast(b *testing.B) {
	benchmarkShapes(b, [][2]int{{1000, 101}, {5000, 1000}, {5000, 2000}, {100, 3000}}, func(b *testing.B, p problem) {
		s := p.solve(b)
		for b.Loop() {
			f := forecast(b, s)
			f.Steps(f.FastestRate(1e-6), 1e-6)
		}
	})
}

func BenchmarkWideRidge(b *testing.B) {
	p := problem{set: random(1, 100, 3000, 3000), l2: 0.1}
	for b.Loop() {
		forecast(b, p.solve(b))
	}
}

func BenchmarkForecastWeights(b *testing.B) {
	s := problem{set: random(1, 1000, 101, 101)}.solve(b)
	for b.Loop() {
		forecast(b, s).Weights(0.01, 1e6)
	}
}

func BenchmarkGap(b *testing.B) {
	benchmarkShapes(b, [][2]int{{1000, 9}, {1000, 101}}, func(b *testing.B, p problem) {
		s := p.solve(b)
		w := make([]float64, len(s.Weights))
		for b.Loop() {
			s.Gap(w)
		}
	})
}
