package nn

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
)

// Image returns the rows of x as N×H×W×C images. The columns of x must hold one channel
// after another, each of them row by row. If they hold each pixel's channels
// together, use [Reshape].
func Image(x *G.Node, channels, height, width int) *G.Node {
	needPositive("Image", "", "a size", min(channels, height, width))
	if x.Dims() != 2 || x.Shape()[1] != channels*height*width {
		refuse("Image", "", "its input has shape %v, and %d×%d×%d pixels take %d columns: correct the sizes, or give it the pixels alone, with no column of ones",
			x.Shape(), channels, height, width, channels*height*width)
	}
	if channels == 1 {
		return Reshape(x, -1, height, width, 1)
	}
	return G.Must(G.Transpose(Reshape(x, -1, channels, height, width), 0, 2, 3, 1))
}

// Conv convolves images with filters of size×size pixels, one for each of the result's
// channels. The size is odd, and padding keeps the height and the width.
func Conv(s *graph.Scope, name string, x *G.Node, channels, size int) *G.Node {
	if size > 0 && size%2 == 0 {
		refuse("Conv", name, "a filter of %d×%[1]d has no centre: make its size odd, or choose the padding with nn.ConvWindow", size)
	}
	return ConvWindow(s, name, x, channels, Window{Size: size, Pad: size / 2})
}

// ConvWindow is like [Conv], with any stride and padding.
func ConvWindow(s *graph.Scope, name string, x *G.Node, channels int, w Window) *G.Node {
	needPositive("Conv", name, "the number of channels", channels)
	w.on("Conv", name, x)
	return Dense(s, name, Patches(x, w), channels)
}

// MeanPool is like [MaxPool], for the mean.
func MeanPool(x *G.Node, size int) *G.Node {
	w := Window{Size: size, Stride: size}
	w.on("MeanPool", "", x)
	patches, channels := Patches(x, w), width(x)
	pixels := make(G.Nodes, size*size)
	for i := range pixels {
		pixels[i] = Slice(patches, 3, i*channels, (i+1)*channels)
	}
	return scaled(G.Must(G.ReduceAdd(pixels)), 1/float64(len(pixels)))
}
