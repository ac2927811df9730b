package array

import (
	"cmp"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"

	G "gorgonia.org/gorgonia"
)

// A Window says how a filter or a pooling moves over a batch of signals, images or volumes. Their
// shape is N×C×H×W, with any number of sides in place of H and W. Each list has a number for each
// side, or one for all, or none for the default.
type Window struct {
	Size     []int // how many elements it covers; [Conv] takes that from the filters
	Stride   []int // how far it moves at a time; by default 1, but its size in a pooling
	Dilation []int // how far apart the elements that it covers are; 1 by default
	Pad      []int // how many zeros are added at each end; none by default
	PadAfter []int // how many are added at the far end, if that differs

	// Groups makes [Conv] split the channels and the filters into so many parts, each of which
	// sees only its own. It is 1 by default.
	Groups int
	// ChannelsLast says that the shape is N×H×W×C, and that of filters h×w×C×F.
	ChannelsLast bool
}

// Conv slides filters over x, and gives a channel for each. Like PyTorch's, they have the shape
// F×C×h×w, where C counts the channels in one group, and they are not flipped.
func Conv(x, filters *G.Node, w Window) *G.Node {
	const row, group, channel, filter, firstSide = 0, 1, 2, 3, 4 // labels
	sides, groups := sidesOf(x), cmp.Or(w.Groups, 1)
	images, bank := x.Shape(), filters.Shape()
	channelsAt, filtersAt, filterChannelsAt, sizesAt := 1, 0, 1, 2
	if w.ChannelsLast {
		channelsAt, filtersAt, filterChannelsAt, sizesAt = sides+1, sides+1, sides, 0
	}
	if len(bank) != len(images) || groups < 1 || bank[filterChannelsAt]*groups != images[channelsAt] || bank[filtersAt]%groups != 0 {
		op.Refuse("filters of shape %v do not suit the shape %v in %d groups: give them as many axes, and the channels of one group, and each group as many of them",
			bank, images, groups)
	}
	w.Size = bank[sizesAt:][:sides]
	places, within := basic.Range(firstSide, firstSide+sides), basic.Range(firstSide+sides, firstSide+2*sides)
	arranged := func(channels int) []int {
		return slices.Insert(append([]int{row}, places...), channelsAt, group, channels)
	}
	ofFilters := slices.Concat([]int{group, filter, channel}, within)
	if w.ChannelsLast {
		ofFilters = slices.Concat(within, []int{channel, group, filter})
	}
	factors := [2]*G.Node{split(Windows(x, w), channelsAt, groups), split(filters, filtersAt, groups)}
	y := op.Product(factors, [2][]int{append(arranged(channel), within...), ofFilters}, arranged(filter))
	return op.Reshaped(y, slices.Replace(y.Shape(), channelsAt, channelsAt+2, bank[filtersAt]))
}

// split makes two axes of one, the first with the given length.
func split(x *G.Node, axis, parts int) *G.Node {
	shape := x.Shape()
	return op.Reshaped(x, slices.Replace(shape, axis, axis+1, parts, shape[axis]/parts))
}

// Windows returns what the window covers in each of its places. The result has x's axes, with
// the places along the sides, and then an axis for each side of the window.
func Windows(x *G.Node, w Window) *G.Node {
	windows := w.over(x)
	return op.Op{Kind: op.Windows, Operands: G.Nodes{x}, Windows: windows, Shape: checked(op.Covered(x.Shape(), windows))}.Node()
}

// Fold is the transpose of [Windows] on an array of the given shape. It adds each element of
// the patches to the place that Windows would take it from, as PyTorch's fold does.
func Fold(patches *G.Node, w Window, shape ...int) *G.Node {
	zeros := Full(patches, 0, shape...)
	windows := w.over(zeros)
	if covered := op.Covered(shape, windows); !slices.Equal(patches.Shape(), covered) {
		op.Refuse("the patches have shape %v, and the window covers %v of the shape %v: make them agree", patches.Shape(), tensor.Shape(covered), zeros.Shape())
	}
	return op.Op{Kind: op.Unwindows, Operands: G.Nodes{patches}, Windows: windows, Shape: zeros.Shape()}.Node()
}

// MaxPool returns the largest element that the window covers in each of its places. It ignores
// the padding, and in a tie the first element gets the gradient.
func MaxPool(x *G.Node, w Window) *G.Node {
	windows := w.forPooling().over(x)
	for _, along := range windows {
		for place := range along.Places {
			start := place*along.Stride - along.Pad
			skipped := basic.CeilDiv(max(0, -start), along.Dilation)
			if skipped >= along.Size || start+skipped*along.Dilation >= x.Shape()[along.Axis] {
				op.Refuse("in one of its places on the shape %v, the window covers only padding: pad less", x.Shape())
			}
		}
	}
	return op.Op{Kind: op.Pool, Operands: G.Nodes{x, x}, Windows: windows, Shape: op.Covered(x.Shape(), windows)[:x.Dims()]}.Node()
}

// MeanPool is like [MaxPool], for the mean. As in PyTorch, the padding counts as zeros.
func MeanPool(x *G.Node, w Window) *G.Node {
	return Mean(Windows(x, w.forPooling()), basic.Range(x.Dims(), 2*x.Dims()-2)...)
}

func (w Window) forPooling() Window {
	if len(w.Stride) == 0 {
		w.Stride = w.Size
	}
	return w
}

// sidesOf returns the number of axes that a window can move along.
func sidesOf(x *G.Node) int {
	if x.Dims() < 3 {
		op.Refuse("the shape %v has no side to move along: give it an axis of rows, one of channels, and one or more sides", x.Shape())
	}
	return x.Dims() - 2
}

// over returns the window along each side of x.
func (w Window) over(x *G.Node) []compiler.Window {
	shape, windows := x.Shape(), make([]compiler.Window, sidesOf(x))
	for side := range windows {
		setting := func(name string, list []int, fallback, least int) int {
			if len(list) > 0 {
				fallback = list[min(side, len(list)-1)]
			}
			if len(list) > 1 && len(list) != len(windows) || fallback < least || fallback > End {
				op.Refuse("the window's %s is %v, for the shape %v: give one number of %d or more, or one for each of the %d sides", name, list, shape, least, len(windows))
			}
			return fallback
		}
		along := compiler.Window{
			Axis: side + 2 - basic.OneIf(w.ChannelsLast),
			Size: setting("Size", w.Size, 0, 1), Stride: setting("Stride", w.Stride, 1, 1),
			Dilation: setting("Dilation", w.Dilation, 1, 1), Pad: setting("Pad", w.Pad, 0, 0),
		}
		reach, room := (along.Size-1)*along.Dilation+1, along.Pad+shape[along.Axis]+setting("PadAfter", w.PadAfter, along.Pad, 0)
		if reach > room {
			op.Refuse("a window of size %v does not fit axis %d of the shape %v: make it smaller, or pad more", tensor.Shape(w.Size), along.Axis, shape)
		}
		along.Places = (room-reach)/along.Stride + 1
		windows[side] = along
	}
	return windows
}
