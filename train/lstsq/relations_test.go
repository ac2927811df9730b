package lstsq_test

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRelations(t *testing.T) {
	type v = []float64
	set := random(1, 50, 8, 8)
	x, y := columns(set), set.Y.Float64s()
	total, steps := make(v, 50), make(v, 50)
	for k, c := range x {
		total = sum(total, affine(float64(k+1), c, 0))
	}
	for i := range steps {
		steps[i] = float64(i % 2)
	}
	for _, c := range []struct {
		name                 string
		columns              []v
		relations, constants []string
		open                 []int // the weights with no standard error, 0 being the intercept
	}{
		{"none", x, nil, nil, nil},
		{"twins", []v{x[0], x[1], x[0]}, []string{"c = a"}, nil, []int{1, 3}},
		{"dummies", []v{steps, affine(-1, steps, 1), x[0]}, []string{"b = 1 − a"}, nil, []int{0, 1, 2}},
		{"temperatures", []v{x[0], affine(1.8, x[0], 32)}, []string{"b = 1.8·a + 32"}, nil, []int{0, 1, 2}},
		{"multiple of an offset", []v{affine(1, x[0], 1e4), affine(-0.3, affine(1, x[0], 1e4), 0)}, []string{"b = −0.3·a"}, nil, []int{1, 2}},
		{"rounded by an offset", []v{x[0], affine(1, x[0], 123456)}, []string{"b = a + 123456"}, nil, []int{0, 1, 2}},
		{"difference", []v{x[0], x[1], x[2], sum(x[0], affine(-11, x[2], -1))}, []string{"d = a − 11·c − 1"}, nil, []int{0, 1, 3, 4}},
		{"long", append(x[:8:8], total), []string{"i = 3·c + 4·d + 5·e + 6·f + 7·g + 8·h + … (2 more)"}, nil, []int{1, 2, 3, 4, 5, 6, 7, 8, 9}},
		{"zeros", []v{make(v, 50), x[0]}, nil, []string{"a"}, []int{1}},
	} {
		for _, raw := range []bool{false, true} {
			t.Run(c.name, func(t *testing.T) {
				s := problem{set: table(y, c.columns...), raw: raw}.solve(t)
				wantEach(t, "relations", s.Relations(), c.relations, 0)
				wantEach(t, "constants", s.Constants(), c.constants, 0)
				wantEach(t, "near relations", s.NearRelations(), nil, 0)
				for j, e := range s.Classical() {
					if math.IsNaN(e) != slices.Contains(c.open, j) {
						t.Errorf("raw %v: weight %d has standard error %v", raw, j, e)
					}
				}
			})
		}
	}
}

func TestOffsetsAddNoStrayTerms(t *testing.T) {
	set := random(1, 50, 2, 2)
	x := columns(set)
	shifted := affine(1, x[0], 1e4)
	p := problem{set: table(set.Y.Float64s(), affine(0, x[0], 1), x[1], shifted, affine(0.3, shifted, 0)), raw: true, noIntercept: true}
	wantEach(t, "relations", p.solve(t).Relations(), []string{"d = 0.3·c"}, 0)
}

func TestWideDataHasOnlyConstants(t *testing.T) {
	type v = []float64
	for _, raw := range []bool{false, true} {
		s := problem{set: table(v{1, 2}, v{1, 2}, v{0.1, 0.1}, v{5, 3}), raw: raw}.solve(t)
		wantEach(t, "relations", s.Relations(), nil, 0)
		wantEach(t, "constants", s.Constants(), []string{"b"}, 0)
	}
}

func TestRoundedRelationIsKeptAndReported(t *testing.T) {
	set := random(2, 200, 3, 3)
	x := columns(set)
	rounded := sum(x[0], affine(2, x[2], 0))
	for i, v := range rounded {
		rounded[i] = float64(float32(v))
	}
	s := problem{set: table(set.Y.Float64s(), append(x, rounded)...)}.solve(t)
	wantEach(t, "rank", s.Rank, 5, 0)
	got := strings.Join(s.NearRelations(), "; ")
	if !regexp.MustCompile(`^d ≈ a \+ 2·c \(to 1 part in \de\+07\)$`).MatchString(got) {
		t.Errorf("near relations: %s", got)
	}
}

func TestRedundantColumnsLeaveOtherErrorsAlone(t *testing.T) {
	set := random(3, 40, 3, 3)
	_, want, _ := byRationals(set)
	x := columns(set)
	s := problem{set: table(set.Y.Float64s(), x[0], x[0], affine(0, x[0], 7), x[1], x[2])}.solve(t)
	nan := math.NaN()
	wantEach(t, "standard errors", s.Classical(), []float64{want[0], nan, nan, nan, want[2], want[3]}, 1e-13)
}

func TestLaterColumnsDependOnEarlierOnesAmongMany(t *testing.T) {
	set := random(1, 120, 90, 90)
	x := set.X.Float64s()
	for row := range slices.Chunk(x, 90) {
		row[5], row[24], row[25], row[70] = 2*row[3], row[0]+row[23], -row[1], row[30]-row[69]
	}
	want := []string{"x5 = 2·x3", "x24 = x0 + x23", "x25 = −x1", "x70 = x30 − x69"}
	wantEach(t, "relations", problem{set: set}.solve(t).Relations(), want, 0)
}
