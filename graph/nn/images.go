package nn

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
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
	return array.Transpose(array.Reshape(x, -1, channels, height, width), 0, 2, 3, 1)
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
	window := w.on("Conv", name, x)
	filters := s.RandomParam(name+".W", w.Size*w.Size*width(x), channels)
	y := array.Conv(x, array.Reshape(filters, w.Size, w.Size, -1, channels), window)
	return array.Add(y, s.Bias(name+".b", channels))
}

// MaxPool returns the largest value of each channel in squares of size×size pixels,
// and drops any pixels that are left over. In a tie the first gets the gradient.
func MaxPool(x *G.Node, size int) *G.Node {
	return array.MaxPool(x, Window{Size: size, Stride: size}.on("MaxPool", "", x))
}

// MeanPool is like [MaxPool], for the mean.
func MeanPool(x *G.Node, size int) *G.Node {
	return array.MeanPool(x, Window{Size: size, Stride: size}.on("MeanPool", "", x))
}

// Patches returns images whose pixels are the places of a window on x. The channels of
// each are those of all the pixels that the window covers there, row by row.
func Patches(x *G.Node, w Window) *G.Node {
	patches := array.Transpose(array.Windows(x, w.on("Patches", "", x)), 0, 1, 2, 4, 5, 3)
	return array.Reshape(patches, append(patches.Shape()[:3], -1)...)
}

// A Window is a square that moves over an image.
type Window struct {
	Size   int // of its side, in pixels
	Stride int // how far it moves at a time; 1 by default
	Pad    int // the pixels of zeros that are added around the image
}

// on returns w with its defaults, if it fits the images x.
func (w Window) on(layer, name string, x *G.Node) array.Window {
	needImages(layer, name, x)
	needPositive(layer, name, "the size of the window", w.Size)
	height, width := x.Shape()[1], x.Shape()[2]
	switch {
	case w.Stride < 0 || w.Pad < 0 || w.Pad >= w.Size:
		refuse(layer, name, "the window is %+v: make its stride positive, and its padding from 0 to %d", w, w.Size-1)
	case w.Size > min(height, width)+2*w.Pad:
		refuse(layer, name, "a window of %d×%[1]d does not fit images of %d×%d: make it smaller, or pool less before it", w.Size, height, width)
	}
	return array.Window{Size: []int{w.Size}, Stride: []int{max(1, w.Stride)}, Pad: []int{w.Pad}, ChannelsLast: true}
}
