package nn

import (
	"cmp"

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

// ConvWindow is like [Conv], with any stride, padding and groups.
func ConvWindow(s *graph.Scope, name string, x *G.Node, channels int, w Window) *G.Node {
	needPositive("Conv", name, "the number of channels", channels)
	window := w.on("Conv", name, x)
	return w.biased(s, name, array.Conv(x, w.filters("Conv", s, name, width(x), channels), window))
}

// ConvTranspose enlarges images, as PyTorch's ConvTranspose2d does. A side of n pixels
// becomes one of (n−1)·Stride + Size − 2·Pad + OutputPad.
func ConvTranspose(s *graph.Scope, name string, x *G.Node, channels int, w Window) *G.Node {
	const layer = "ConvTranspose"
	needImages(layer, name, x)
	needPositive(layer, name, "the number of channels", channels)
	needPositive(layer, name, "the size of the window", w.Size)
	shape, stride := x.Shape(), max(1, w.Stride)
	side := func(n int) int { return (n-1)*stride + w.Size - 2*w.Pad + w.OutputPad }
	if w.OutputPad < 0 || w.OutputPad >= stride || side(min(shape[1], shape[2])) < 1 {
		refuse(layer, name, "the window is %+v: make its OutputPad from 0 to %d, and its Pad small enough to leave a pixel", w, stride-1)
	}
	result := []int{shape[0], side(shape[1]), side(shape[2]), channels}
	window := w.on(layer, name, array.Full(x, 0, result...))
	// Each pixel makes a patch, with the filters of a convolution that runs the other way.
	filters := w.filters(layer, s, name, channels, width(x))
	byGroup := func(a *G.Node) *G.Node { return array.Reshape(a, append(a.Shape()[:3], max(1, w.Groups), -1)...) }
	patches := array.Einsum("nhwgf,ijcgf->nhwgcij", byGroup(x), byGroup(filters))
	patches = array.Reshape(patches, shape[0], shape[1], shape[2], channels, w.Size, w.Size)
	return w.biased(s, name, array.Fold(patches, window, result...))
}

// filters returns those of a convolution from so many channels to so many.
func (w Window) filters(layer string, s *graph.Scope, name string, from, to int) *G.Node {
	groups, pixels := cmp.Or(w.Groups, 1), w.Size*w.Size
	if groups < 1 || from%groups != 0 || to%groups != 0 {
		refuse(layer, name, "%d groups cannot share %d and %d channels equally: choose a number that divides both", groups, from, to)
	}
	from /= groups
	filters := s.RandomParam(name+".W", pixels*from, to)
	s.Alias(name+".W", reversed(name+".weight", []int{to, from, w.Size, w.Size}, to, from, pixels))
	return array.Reshape(filters, w.Size, w.Size, from, to)
}

func (w Window) biased(s *graph.Scope, name string, y *G.Node) *G.Node {
	if w.NoBias {
		return y
	}
	return addBias(s, name, y)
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

	// These are for convolutions.
	Groups    int  // splits the channels into parts, each of which sees only its own; 1 by default
	NoBias    bool // leaves out b, as before a batch norm
	OutputPad int  // the pixels that [ConvTranspose] adds at the bottom and the right; less than Stride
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
	return array.Window{Size: []int{w.Size}, Stride: []int{max(1, w.Stride)}, Pad: []int{w.Pad}, Groups: w.Groups, ChannelsLast: true}
}
