// Gpt trains a small GPT on the characters of a text, and then writes more like it.
// The defaults are nanoGPT's recipe for a CPU.
//
//	go run ./cmd/examples/gpt -text FILE
//
// It writes a checkpoint and loss.png to the folder that -out names, every 250 steps and
// on Ctrl-C. The same command then resumes, bit for bit as if it had not stopped, though
// loss.png begins anew. Without -text it only samples from the checkpoint:
//
//	go run ./cmd/examples/gpt -prompt "Once upon a time"
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/cmd/examples/internal/example"
	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

const (
	batchSize = 12
	warmUp    = 100 // steps
	saveEvery = 250 // steps
)

type config struct {
	size              size
	text, out, prompt string
	steps, length     int
	temperature       float64
	seed              uint64
}

func (c config) checkpoint() string { return filepath.Join(c.out, "checkpoint.safetensors") }
func (c config) modelFile() string  { return filepath.Join(c.out, "model.json") }

func main() {
	var c config
	flag.StringVar(&c.text, "text", "", "the `file` to learn from; without one, only sample")
	flag.StringVar(&c.out, "out", "gpt-out", "the `folder` of the checkpoint")
	flag.StringVar(&c.prompt, "prompt", "", "the `text` that the sample begins with")
	flag.IntVar(&c.length, "length", 500, "how many characters to sample")
	flag.Float64Var(&c.temperature, "temperature", 0.8, "how freely to sample; near 0, the likeliest character wins")
	flag.IntVar(&c.steps, "steps", 2000, "the step at which training ends")
	flag.IntVar(&c.size.Blocks, "blocks", 4, "the number of transformer blocks")
	flag.IntVar(&c.size.Heads, "heads", 4, "the number of attention heads")
	flag.IntVar(&c.size.Width, "width", 128, "the size of an embedding")
	flag.IntVar(&c.size.Context, "context", 64, "how many characters the model sees")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the weights, the batches and the sample")
	example.Main(func(ctx context.Context) error { return run(ctx, c, os.Stdout) })
}

func run(ctx context.Context, c config, stdout io.Writer) error {
	if !(c.temperature > 0) {
		return fmt.Errorf("-temperature is %v: make it positive", c.temperature)
	}
	if c.text != "" {
		if err := train(ctx, c); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return sample(ctx, c, stdout)
}

// A model is what must be known, beside the weights, to use a checkpoint.
type model struct {
	size
	Alphabet []rune // in order; a character's id is its index
}

type size struct{ Blocks, Heads, Width, Context int }

// logits takes N×T ids, and returns the logits of the character that follows each.
func (m model) logits(s *graph.Scope, ids *G.Node) *G.Node {
	norm := func(name string, x *G.Node) *G.Node {
		return nn.LayerNormWith(s, name, x, nn.NormOptions{NoBias: true})
	}
	attention := nn.AttentionOptions{Heads: m.Heads, Causal: true, NoBias: true}

	x := nn.Embedding(s, "tokens", ids, len(m.Alphabet), m.Width)
	x = nn.Positions(s, "positions", x)
	for i := range m.Blocks {
		block := fmt.Sprintf("blocks.%d.", i)
		h := norm(block+"norm1", x)
		x = nn.Add(x, nn.AttentionWith(s, block+"attention", h, attention))
		h = norm(block+"norm2", x)
		h = nn.GELU(nn.Linear(s, block+"up", h, 4*m.Width))
		x = nn.Add(x, nn.Linear(s, block+"down", h, m.Width))
	}
	return nn.Unembed(s, "tokens", norm("norm", x))
}

// loss takes windows of Context+1 ids, so that each of the first Context has a target.
func (m model) loss(s *graph.Scope, in ...*G.Node) G.Nodes {
	s.Y = nn.Slice(in[0], 1, 1, m.Context+1)
	_, loss := nn.CrossEntropy(s, m.logits(s, nn.Slice(in[0], 1, 0, m.Context)))
	return G.Nodes{loss}
}

// windows returns n stretches of ids from random places, as loss takes them.
func (m model) windows(random *rand.Rand, ids []int, n int) *tensor.Dense {
	var all []int
	for range n {
		start := random.IntN(len(ids) - m.Context)
		all = append(all, ids[start:start+m.Context+1]...)
	}
	return tensor.New(tensor.WithShape(n, m.Context+1), tensor.WithBacking(all))
}

func (m model) encode(text string) (ids []int, err error) {
	for _, r := range text {
		id, ok := slices.BinarySearch(m.Alphabet, r)
		if !ok {
			return nil, fmt.Errorf("the model has never seen %q: keep to the characters of its text", r)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func train(ctx context.Context, c config) error {
	if min(c.steps, c.size.Blocks, c.size.Heads, c.size.Width, c.size.Context) < 1 {
		return errors.New("-steps, -blocks, -heads, -width and -context must each be at least 1")
	}
	text, err := os.ReadFile(c.text)
	if err != nil {
		return err
	}
	alphabet := []rune(string(text))
	slices.Sort(alphabet)
	m := model{c.size, slices.Compact(alphabet)}
	ids, err := m.encode(string(text))
	if err != nil {
		return err
	}
	split := len(ids) - len(ids)/10 // The last tenth is held out.
	if len(ids)-split <= m.Context {
		return fmt.Errorf("%s has %d characters: give at least %d, or lower -context", c.text, len(ids), 10*(m.Context+1))
	}
	heldOut := m.windows(rand.New(rand.NewPCG(c.seed, 0)), ids[split:], 10*batchSize)

	rate := optim.WarmUp(warmUp, optim.Cosine(1e-3, 1e-4, max(1, c.steps-warmUp)))
	decayed := optim.AdamW{Rate: rate, Beta2: 0.99, Decay: 0.1}
	spared := optim.AdamW{Rate: rate, Beta2: 0.99, Decay: optim.None}
	objective := graph.Compile(graph.NewParams(graph.Float32, c.seed), m.loss)
	loop := optim.NewLoop(objective, optim.Where(decayed, optim.IsWeight), spared)
	loop.Clip = 1
	if err := resume(c, m, loop); err != nil || loop.Steps() >= c.steps {
		return err
	}

	progress := example.NewProgress(c.steps, "training loss")
	save := func() error {
		out, err := objective.Call(context.WithoutCancel(ctx), heldOut)
		if err != nil {
			return err
		}
		heldOutLoss := float64(out[0].ScalarValue().(float32))
		progress.HeldOut.Add(float64(loop.Steps()), heldOutLoss)
		log.Printf("saving step %d, held-out loss %.3f", loop.Steps(), heldOutLoss)
		return errors.Join(
			optim.Save(c.checkpoint(), loop),
			progress.Draw(filepath.Join(c.out, "loss.png"), "Cross-entropy of the next character"),
		)
	}

	// A batch depends only on the seed and its number, so a resumed run sees the same ones.
	batches := batch.Made(c.seed, loop.Steps(), func(random *rand.Rand) ([]*tensor.Dense, error) {
		return []*tensor.Dense{m.windows(random, ids[:split], batchSize)}, nil
	})
	for loss, err := range loop.Train(ctx, batches) {
		if errors.Is(err, context.Canceled) {
			break
		} else if err != nil {
			return err
		}
		progress.Record(loop.Steps(), loss)
		if loop.Steps() == c.steps {
			break
		}
		if loop.Steps()%saveEvery == 0 {
			if err := save(); err != nil {
				return err
			}
		}
	}
	return save()
}

// resume reads the checkpoint, which must be of m. If there is none, it prepares the folder.
func resume(c config, m model, loop *optim.Loop) error {
	if _, err := os.Stat(c.checkpoint()); errors.Is(err, fs.ErrNotExist) {
		return writeModel(c, m)
	}
	switch saved, err := readModel(c); {
	case err != nil:
		return err
	case !slices.Equal(saved.Alphabet, m.Alphabet):
		return fmt.Errorf("%s has another alphabet than the checkpoint in %s (it adds %q and lacks %q): use the original text, or another -out",
			c.text, c.out, without(m.Alphabet, saved.Alphabet), without(saved.Alphabet, m.Alphabet))
	case saved.size != m.size:
		return fmt.Errorf("the checkpoint in %s has the size %+v: set the flags to that, or use another -out", c.out, saved.size)
	}
	if err := optim.Resume(c.checkpoint(), loop); err != nil {
		return err
	}
	log.Printf("resumed at step %d of %d", loop.Steps(), c.steps)
	return nil
}

// without returns the characters of a that b lacks.
func without(a, b []rune) string {
	return string(slices.DeleteFunc(slices.Clone(a), func(r rune) bool { return slices.Contains(b, r) }))
}

func writeModel(c config, m model) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.out, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(c.modelFile(), data)
}

func readModel(c config) (m model, err error) {
	data, err := os.ReadFile(c.modelFile())
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil || len(m.Alphabet) == 0 || m.Context < 1 {
		return m, fmt.Errorf("%s has no model (%w): train one with -text, or set -out to the folder of one", c.out, cmp.Or(err, fs.ErrInvalid))
	}
	return m, nil
}

// sample prints the prompt, and what the saved model makes of it, a character at a time.
func sample(ctx context.Context, c config, stdout io.Writer) error {
	m, err := readModel(c)
	if err != nil {
		return err
	}
	prompt := cmp.Or(c.prompt, string(m.Alphabet[0])) // White space sorts first.
	ids, err := m.encode(prompt)
	if err != nil {
		return err
	}
	params := graph.NewParams(graph.Float64, c.seed)
	if err := params.Load(c.checkpoint()); err != nil {
		return err
	}
	predict := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		return G.Nodes{nn.Softmax(array.Div(m.logits(s, in[0]), c.temperature))}
	})

	// The window has one shape, so it is compiled once. Causal attention ignores its unused end.
	window := tensor.New(tensor.WithShape(1, m.Context), tensor.Of(tensor.Int))
	random := rand.NewPCG(c.seed, 0)
	fmt.Fprint(stdout, prompt)
	defer fmt.Fprintln(stdout)
	for range c.length {
		used := copy(window.Ints(), ids[max(0, len(ids)-m.Context):])
		out, err := predict.Call(ctx, window)
		if err != nil {
			return err
		}
		probabilities := out[0].Float64s()[(used-1)*len(m.Alphabet):][:len(m.Alphabet)]
		id := int(distuv.NewCategorical(probabilities, random).Rand())
		ids = append(ids, id)
		fmt.Fprint(stdout, string(m.Alphabet[id]))
	}
	return nil
}
