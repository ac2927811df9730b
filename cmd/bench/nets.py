"""Time one float32 training step of a network in one peer, for a job given as JSON.

Prints the median seconds, and as a check the loss in the tenth step. The networks,
and the numbers that they start from, are those of networks.go.
"""

import json
import math
import sys
from dataclasses import dataclass

import numpy as np

import fair
from fair import Step

RATE = 0.01
WARM_STEPS = 10
VOCAB = 65
HEADS = 4
CASES = ("mlp", "convnet", "lstm", "transformer")

Layer = list[np.ndarray]


class Stream:
    """SplitMix64, which a peer in any language can reproduce."""

    def __init__(self) -> None:
        self.used = 0

    def uniform(self, *shape: int) -> np.ndarray:
        first, self.used = self.used + 1, self.used + math.prod(shape)
        z = np.arange(first, self.used + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
        z = (z ^ z >> 27) * 0x94D049BB133111EB
        return (((z ^ z >> 31) >> 11) / 2.0**53).reshape(shape)

    def floats(self, *shape: int, fan_in: int = 1) -> np.ndarray:
        return ((2 * self.uniform(*shape) - 1) / math.sqrt(fan_in)).astype(np.float32)

    def ints(self, *shape: int, below: int) -> np.ndarray:
        return (self.uniform(*shape) * below).astype(np.int32)

    def layer(self, *shape: int) -> Layer:
        """Weights, with the outputs on the last axis, and a bias."""
        n = math.prod(shape[:-1])
        return [self.floats(*shape, fan_in=n), self.floats(shape[-1], fan_in=n)]


@dataclass(frozen=True)
class Problem:
    case: str
    x: np.ndarray
    y: np.ndarray
    layers: dict[str, Layer]


def make_problem(case: str, rows: int, size: int) -> Problem:
    s = Stream()
    if case == "mlp":
        x, y = s.floats(rows, 784), s.ints(rows, below=10)
        layers = {"hidden": s.layer(784, size), "out": s.layer(size, 10)}
    elif case == "convnet":
        x, y = s.floats(rows, 28, 28, 1), s.ints(rows, below=10)
        layers = {
            "conv1": s.layer(3, 3, 1, size),
            "conv2": s.layer(3, 3, size, 2 * size),
            "out": s.layer(7 * 7 * 2 * size, 10),
        }
    elif case == "lstm":
        x, y = s.ints(32, rows, below=VOCAB), s.ints(32, rows, below=VOCAB)  # time first
        layers = {
            "embed": [s.floats(VOCAB, 32)],
            "input": s.layer(32, 4 * size),
            "state": s.layer(size, 4 * size),
            "out": s.layer(size, VOCAB),
        }
    else:
        x, y = s.ints(rows, 64, below=VOCAB), s.ints(rows, 64, below=VOCAB)
        layers = {
            "embed": [s.floats(VOCAB, size), s.floats(64, size)],
            "qkv": s.layer(size, 3 * size),
            "mix": s.layer(size, size),
            "up": s.layer(size, 4 * size),
            "down": s.layer(4 * size, size),
            "out": s.layer(size, VOCAB),
        }
        for name in ("norm1", "norm2", "norm3"):
            layers[name] = [np.ones(size, np.float32), np.zeros(size, np.float32)]
    return Problem(case, x, y, layers)


def torch_step(problem: Problem) -> Step:
    """Eager PyTorch, with its fused LSTM and attention and channels-last images."""
    import torch
    import torch.nn.functional as F
    from torch import Tensor

    def parameter(name: str, array: np.ndarray) -> Tensor:
        t = torch.tensor(array)
        if t.ndim == 4:
            t = t.permute(3, 2, 0, 1).clone(memory_format=torch.channels_last)
        elif t.ndim == 2 and name != "embed":
            t = t.T.contiguous()
        return t.requires_grad_()

    p = {k: [parameter(k, a) for a in v] for k, v in problem.layers.items()}
    x, y = torch.tensor(problem.x), torch.tensor(problem.y).long().flatten()

    def mlp() -> Tensor:
        return F.relu(F.linear(x, *p["hidden"]))

    def convnet() -> Tensor:
        h = x.permute(0, 3, 1, 2)
        for name in ("conv1", "conv2"):
            h = F.max_pool2d(F.relu(F.conv2d(h, *p[name], padding=1)), 2)
        return h.permute(0, 2, 3, 1).flatten(1)

    def lstm() -> Tensor:
        (wi, bi), (wh, bh) = p["input"], p["state"]
        zero = torch.zeros(1, x.shape[1], wh.shape[1])
        # What nn.LSTM calls: biases, 1 layer, no dropout, training, one way, time first.
        options = (True, 1, 0.0, True, False, False)
        inputs = F.embedding(x, p["embed"][0])
        return torch.lstm(inputs, (zero, zero), [wi, wh, bi, bh], *options)[0]

    def transformer() -> Tensor:
        def norm(h: Tensor, name: str) -> Tensor:
            return F.layer_norm(h, h.shape[-1:], *p[name])

        h = F.embedding(x, p["embed"][0]) + p["embed"][1]
        qkv = F.linear(norm(h, "norm1"), *p["qkv"]).view(*x.shape, 3, HEADS, -1)
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        seen = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        h = h + F.linear(seen.transpose(1, 2).flatten(2), *p["mix"])
        h = h + F.linear(F.relu(F.linear(norm(h, "norm2"), *p["up"])), *p["down"])
        return norm(h, "norm3")

    body = dict(zip(CASES, (mlp, convnet, lstm, transformer), strict=True))[problem.case]
    optimizer = torch.optim.SGD([t for v in p.values() for t in v], lr=RATE)

    def step() -> float:
        optimizer.zero_grad()
        loss = F.cross_entropy(F.linear(body(), *p["out"]).flatten(0, -2), y)
        loss.backward()
        optimizer.step()
        return float(loss.item())

    return step


def jax_step(problem: Problem) -> Step:
    """JAX, with the whole step under one jit and the parameters donated."""
    import jax
    import jax.numpy as jnp
    from jax import Array, lax

    Params = dict[str, list[Array]]

    def dense(h: Array, layer: list[Array]) -> Array:
        flat = h.reshape(-1, h.shape[-1]) @ layer[0] + layer[1]
        return flat.reshape(*h.shape[:-1], -1)

    def norm(h: Array, layer: list[Array]) -> Array:
        h = h - h.mean(-1, keepdims=True)
        return h * lax.rsqrt((h * h).mean(-1, keepdims=True) + 1e-5) * layer[0] + layer[1]

    def mlp(p: Params, x: Array) -> Array:
        return jax.nn.relu(dense(x, p["hidden"]))

    def convnet(p: Params, x: Array) -> Array:
        axes = ("NHWC", "HWIO", "NHWC")
        for w, b in (p["conv1"], p["conv2"]):
            x = lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=axes)
            n, rows, columns, channels = x.shape
            x = jax.nn.relu(x + b).reshape(n, rows // 2, 2, columns // 2, 2, channels)
            x = x.max((2, 4))
        return x.reshape(len(x), -1)

    def lstm(p: Params, x: Array) -> Array:
        def cell(state: tuple[Array, Array], z: Array) -> tuple[tuple[Array, Array], Array]:
            h, c = state
            i, f, g, o = jnp.split(z + dense(h, p["state"]), 4, axis=-1)
            c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        zero = jnp.zeros((x.shape[1], len(p["state"][0])))
        return lax.scan(cell, (zero, zero), dense(p["embed"][0][x], p["input"]))[1]

    def transformer(p: Params, x: Array) -> Array:
        h = p["embed"][0][x] + p["embed"][1]
        qkv = dense(norm(h, p["norm1"]), p["qkv"]).reshape(*x.shape, 3, HEADS, -1)
        q, k, v = qkv.transpose(2, 0, 3, 1, 4)
        scores = q @ k.mT / math.sqrt(q.shape[-1])
        seen = jax.nn.softmax(jnp.where(jnp.tri(x.shape[1], dtype=bool), scores, -1e30)) @ v
        h = h + dense(seen.swapaxes(1, 2).reshape(h.shape), p["mix"])
        h = h + dense(jax.nn.relu(dense(norm(h, p["norm2"]), p["up"])), p["down"])
        return norm(h, p["norm3"])

    body = dict(zip(CASES, (mlp, convnet, lstm, transformer), strict=True))[problem.case]

    def cross_entropy(p: Params, x: Array, y: Array) -> Array:
        log_p = jax.nn.log_softmax(dense(body(p, x), p["out"]))
        return -jnp.take_along_axis(log_p, y[..., None], -1).mean()

    def update(p: Params, x: Array, y: Array) -> tuple[Params, Array]:
        loss, grads = jax.value_and_grad(cross_entropy)(p, x, y)
        return jax.tree.map(lambda w, g: w - RATE * g, p, grads), loss

    compiled = jax.jit(update, donate_argnums=0)
    params, x, y = jax.tree.map(jnp.array, (problem.layers, problem.x, problem.y))

    def step() -> float:
        nonlocal params
        params, loss = jax.block_until_ready(compiled(params, x, y))
        return float(loss)

    return step


def main() -> None:
    job = json.loads(sys.argv[1])
    if job["peer"].endswith("oneDNN"):
        fair.use_onednn()
    step = (jax_step if job["peer"] == "JAX" else torch_step)(make_problem(job["model"], job["rows"], job["size"]))
    check = [step() for _ in range(WARM_STEPS)][-1]
    print(json.dumps({job["peer"]: fair.measure(step, check)}))


if __name__ == "__main__":
    main()
