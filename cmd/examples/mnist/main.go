// Mnist trains the convolutional network of PyTorch's MNIST example.
//
//	go run ./cmd/examples/mnist -data FOLDER
//
// The folder holds the four IDX files of MNIST or Fashion-MNIST, plain or gzipped, under
// their usual names, such as train-images-idx3-ubyte.gz. Nothing is downloaded.
//
// It prints the test accuracy after each epoch. Then, and on Ctrl-C, it writes
// weights.safetensors and loss.png to the folder that -out names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/cmd/examples/internal/example"
	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/datasets/idx"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

const classes, batchSize = 10, 64

type config struct {
	data, out string
	epochs    int
	seed      uint64
}

func main() {
	var c config
	flag.StringVar(&c.data, "data", ".", "the `folder` of IDX files")
	flag.StringVar(&c.out, "out", "mnist-out", "the `folder` to write to")
	flag.IntVar(&c.epochs, "epochs", 14, "how many times to go through the training set")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the weights, the batches and dropout")
	example.Main(func(ctx context.Context) error { return run(ctx, c, os.Stdout) })
}

// network returns the logits of N×H×W images whose pixels run from 0 to 255.
func network(s *graph.Scope, images *G.Node) *G.Node {
	const mean, deviation = 0.1307 * 255, 0.3081 * 255 // of MNIST's pixels
	h := array.Div(array.Sub(images, mean), deviation)
	h = array.ExpandDims(h, -1) // There is one channel.
	h = nn.ReLU(nn.ConvWindow(s, "conv1", h, 32, nn.Window{Size: 3}))
	h = nn.ReLU(nn.ConvWindow(s, "conv2", h, 64, nn.Window{Size: 3}))
	h = nn.Dropout(s, nn.MaxPool(h, 2), 0.25)
	h = nn.ReLU(nn.Dense(s, "fc1", nn.Flatten(h), 128))
	h = nn.Dropout(s, h, 0.5)
	return nn.Dense(s, "fc2", h, classes)
}

// score takes images and their labels, and returns the loss and the accuracy.
func score(s *graph.Scope, in ...*G.Node) G.Nodes {
	images, labels := in[0], in[1]
	logits := network(s, images)
	s.Y = labels
	_, loss := nn.CrossEntropy(s, logits)

	// An image is classified rightly if its label's logit ranks first, without a tie.
	ofLabel := array.GatherElements(logits, 1, array.ExpandDims(labels, 1))
	rank := array.Sum(array.GreaterEqual(logits, ofLabel), 1)
	return G.Nodes{loss, array.Mean(array.Equal(rank, 1))}
}

func run(ctx context.Context, c config, stdout io.Writer) error {
	if c.epochs < 1 {
		return fmt.Errorf("-epochs is %d: make it at least 1", c.epochs)
	}
	training, err := readSet(c.data, "train")
	if err != nil {
		return err
	}
	test, err := readSet(c.data, "t10k")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.out, 0o777); err != nil {
		return err
	}

	// One function serves for both training and testing, since only a loop turns dropout on.
	params := graph.NewParams(graph.Float32, c.seed)
	scorer := graph.Compile(params, score)
	perEpoch := (training.size() + batchSize - 1) / batchSize
	loop := optim.NewLoop(scorer, optim.Adadelta{Rate: optim.StepDecay(1, 0.7, perEpoch)})
	progress := example.NewProgress(c.epochs*perEpoch, "training loss")
	progress.LogScale = true
	save := func() error {
		return errors.Join(
			params.Save(filepath.Join(c.out, "weights.safetensors")),
			progress.Draw(filepath.Join(c.out, "loss.png"), "Cross-entropy of the convolutional network"),
		)
	}

	batches := batch.Shuffled(batchSize, c.seed, 0, training.images, training.labels)
	for loss, err := range loop.Train(ctx, batches) {
		if errors.Is(err, context.Canceled) {
			break
		} else if err != nil {
			return err
		}
		progress.Record(loop.Steps(), loss)
		if loop.Steps()%perEpoch != 0 {
			continue
		}

		// An epoch that has ended is tested and saved even after Ctrl-C.
		epoch := loop.Steps() / perEpoch
		testLoss, accuracy, err := evaluate(context.WithoutCancel(ctx), scorer, test)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "epoch %d: test loss %.4f, accuracy %.2f%%\n", epoch, testLoss, 100*accuracy)
		progress.HeldOut.Add(float64(loop.Steps()), testLoss)
		if err := save(); err != nil || epoch == c.epochs {
			return err
		}
	}
	return save()
}

// evaluate returns the loss and the accuracy over a whole set.
func evaluate(ctx context.Context, scorer *graph.Func, test set) (loss, accuracy float64, err error) {
	for in, err := range batch.InOrder(batchSize, test.images, test.labels) {
		if err != nil {
			return 0, 0, err
		}
		out, err := scorer.Call(ctx, in...)
		if err != nil {
			return 0, 0, fmt.Errorf("testing: %w", err)
		}
		share := float64(in[0].Shape()[0]) / float64(test.size()) // The last batch may be smaller.
		loss += share * float64(out[0].ScalarValue().(float32))
		accuracy += share * float64(out[1].ScalarValue().(float32))
	}
	return loss, accuracy, nil
}

type set struct{ images, labels *tensor.Dense }

func (s set) size() int { return s.images.Shape()[0] }

// readSet reads the pair of files whose names begin with prefix.
func readSet(folder, prefix string) (s set, err error) {
	prefix = filepath.Join(folder, prefix)
	if s.images, err = read(prefix + "-images-idx3-ubyte"); err != nil {
		return s, err
	}
	if s.labels, err = read(prefix + "-labels-idx1-ubyte"); err != nil {
		return s, err
	}
	if s.images.Dims() != 3 || s.labels.Dims() != 1 || s.labels.Size() != s.size() {
		return s, fmt.Errorf("%s-* hold images of shape %v and labels of shape %v: they must be N×H×W and N", prefix, s.images.Shape(), s.labels.Shape())
	}
	return s, nil
}

// read reads an IDX file, whose name may have .gz added.
func read(path string) (*tensor.Dense, error) {
	for _, name := range []string{path, path + ".gz"} {
		if t, err := idx.Read(name); !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	return nil, fmt.Errorf("there is no %s, with or without .gz: set -data to the folder of MNIST's four files", path)
}
