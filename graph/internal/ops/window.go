package ops

import (
	"math"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
)

// Images have the shape N×H×W×C, so that a pixel's channels lie together.

// A Window is a square that moves over an image.
type Window struct {
	Size   int // of its side, in pixels
	Stride int // how far it moves at a time
	Pad    int // the pixels that are added around the image
}

// Places returns how often the window fits along a side of the given length.
func (w Window) Places(length int) int { return (length+2*w.Pad-w.Size)/w.Stride + 1 }

// each visits the pixels of images in each place of the window, row by row and
// without the padding. It gives the number of the place, that of the pixel within
// the window, and that of the pixel within the images.
func (w Window) each(images []int, visit func(place, within, pixel int)) {
	height, width := images[1], images[2]
	down, across := w.Places(height), w.Places(width)
	for place := range images[0] * down * across {
		image := place / across / down
		top, left := place/across%down*w.Stride-w.Pad, place%across*w.Stride-w.Pad
		for y := max(top, 0); y < min(top+w.Size, height); y++ {
			for x := max(left, 0); x < min(left+w.Size, width); x++ {
				visit(place, (y-top)*w.Size+x-left, (image*height+y)*width+x)
			}
		}
	}
}

// Patches gives a matrix with a row for each place of a window on images of the given
// shape, which holds the pixels that it covers there. The padding is zeros.
func Patches(images []int, w Window) *Op {
	to := []int{images[0] * w.Places(images[1]) * w.Places(images[2]), w.Size * w.Size * images[3]}
	return &Op{
		Name: "patches", Shape: to, Window: w, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			patches := make([]float64, Size(to))
			w.pairPixels(patches, x[0], images, func(copied, pixel []float64) { copy(copied, pixel) })
			return patches
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) G.Nodes { return G.Nodes{unpatches(images, w).Apply(gradient)} },
	}
}

// unpatches is the transpose of [Patches]. It adds each patch to its place.
func unpatches(images []int, w Window) *Op {
	return &Op{
		Name: "unpatches", Shape: images, Window: w, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			pixels := make([]float64, Size(images))
			w.pairPixels(x[0], pixels, images, func(copied, pixel []float64) { floats.Add(pixel, copied) })
			return pixels
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) G.Nodes { return G.Nodes{Patches(images, w).Apply(gradient)} },
	}
}

// pairPixels visits each pixel of the patches with the one that it is a copy of.
func (w Window) pairPixels(patches, pixels []float64, images []int, visit func(copied, pixel []float64)) {
	channels := images[3]
	w.each(images, func(place, within, pixel int) {
		visit(patches[(place*w.Size*w.Size+within)*channels:][:channels], pixels[pixel*channels:][:channels])
	})
}

// Pool takes images x and v of the given shape. For each channel and each place of
// the window, it gives v where x has its first maximum. So of x and x it is max
// pooling, and a tie does not multiply the gradient as it does in [G.Max].
func Pool(images []int, w Window) *Op {
	to := []int{images[0], w.Places(images[1]), w.Places(images[2]), images[3]}
	return &Op{
		Name: "pool", Shape: to, Window: w, differentiable: []bool{false, true},
		Compute: func(x ...[]float64) []float64 {
			pooled := make([]float64, Size(to))
			for i, at := range w.maxima(x[0], images) {
				pooled[i] = x[1][at]
			}
			return pooled
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{nil, unpool(images, w).Apply(x[0], gradient)}
		},
	}
}

// unpool is the transpose of [Pool] in its second operand.
func unpool(images []int, w Window) *Op {
	return &Op{
		Name: "unpool", Shape: images, Window: w, differentiable: []bool{false, true},
		Compute: func(x ...[]float64) []float64 {
			pixels := make([]float64, Size(images))
			for i, at := range w.maxima(x[0], images) {
				pixels[at] += x[1][i]
			}
			return pixels
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{nil, Pool(images, w).Apply(x[0], gradient)}
		},
	}
}

// maxima returns the index in x of the first maximum for each place and channel. A
// NaN counts as one, so that it is not lost.
func (w Window) maxima(x []float64, images []int) []int {
	channels := images[3]
	var best []int
	w.each(images, func(place, _, pixel int) {
		for c := range channels {
			switch i, at := place*channels+c, pixel*channels+c; {
			case i == len(best):
				best = append(best, at)
			case x[at] > x[best[i]] || math.IsNaN(x[at]):
				best[i] = at
			}
		}
	})
	return best
}
