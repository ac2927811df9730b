package shortest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/descent/descent/cmd/descent/internal/shortest"
)

func TestAgreesWithStrconv(t *testing.T) {
	check := func(x float64) {
		for _, x := range []float64{x, -x, math.Nextafter(x, 0), math.Nextafter(x, math.Inf(1))} {
			if got, want := string(shortest.Append([]byte("a,"), x)), "a,"+strconv.FormatFloat(x, 'g', -1, 64); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	for _, x := range []float64{0, math.NaN(), math.Inf(1), math.MaxFloat64} {
		check(x)
	}
	for power := -1074; power < 1024; power++ {
		check(math.Ldexp(1, power))
		check(math.Pow10(power / 3))
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 50_000 {
		check(math.Float64frombits(random.Uint64()))
		check(random.NormFloat64() * math.Pow10(random.IntN(16)-8))
		// Few bits make ties, and few digits make zeros at the end.
		check(math.Ldexp(float64(random.Uint64()>>random.IntN(64)), random.IntN(100)-70))
		brief, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", random.Uint64()>>random.IntN(64), random.IntN(60)-35), 64)
		check(brief)
	}
}

func BenchmarkAppend(b *testing.B) {
	numbers := make([]float64, 1<<14)
	for i := range numbers {
		numbers[i] = math.Exp(2*rand.NormFloat64() - 8)
	}
	for name, spell := range map[string]func([]byte, float64) []byte{
		"shortest": shortest.Append,
		"strconv":  func(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', -1, 64) },
	} {
		b.Run(name, func(b *testing.B) {
			var text []byte
			for i := 0; b.Loop(); i++ {
				text = spell(text[:0], numbers[i%len(numbers)])
			}
		})
	}
}
