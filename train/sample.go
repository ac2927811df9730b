package train

import (
	"math"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// sample returns at most so many of the data's rows, spread evenly.
func sample(d graph.Data, most int) graph.Data {
	if rows := d.X.Shape()[0]; rows > most {
		return take(d, spreadRows(rows, most))
	}
	return d
}

// spreadRows picks n places among so many rows.
func spreadRows(rows, n int) []int {
	picked := make([]int, n)
	for i := range picked {
		// The golden ratio falls into step with no period that the rows may have.
		_, place := math.Modf(float64(i) * math.Phi)
		picked[i] = int(place * float64(rows))
	}
	return picked
}

// take returns a copy of some of the data's rows.
func take(d graph.Data, rows []int) graph.Data {
	part := d
	part.X, part.Y = zeros(len(rows), d.X.Shape()[1]), zeros(len(rows), d.Y.Shape()[1])
	if d.Weights != nil {
		part.Weights = make([]float64, len(rows))
	}
	gather(part, d, rows)
	return part
}

// gather overwrites the rows of one data set with some of another's.
func gather(to, from graph.Data, rows []int) {
	gatherRows(to.X, from.X, rows)
	gatherRows(to.Y, from.Y, rows)
	if from.Weights != nil {
		for i, row := range rows {
			to.Weights[i] = from.Weights[row]
		}
	}
}

func gatherRows(to, from *tensor.Dense, rows []int) {
	part, all, width := to.Float64s(), from.Float64s(), from.Shape()[1]
	for i, row := range rows {
		copy(part[i*width:], all[row*width:][:width])
	}
}
