"""Compute with PyTorch what the cases in cases_test.go must give.

python pytorch.py > pytorch.json
"""

import json
import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

ROWS = 3
IDS = 5
torch.set_default_dtype(torch.float64)


def numbers(count: int, phase: float) -> Tensor:
    """Numbers without a pattern, which the Go test computes too."""
    return torch.sin(0.7 * torch.arange(count).double() ** 2 + phase)


def ids(count: int, phase: float) -> Tensor:
    return (numbers(count, phase).abs() * IDS).long()


class Scope:
    """Hands out the data, and parameters from one flat vector as graph.Scope does."""

    def __init__(self, weights: Tensor, training: bool) -> None:
        self.weights, self.training, self.used = weights, training, 0
        self.state: list[Tensor] = []

    def param(self, *shape: int) -> Tensor:
        start, self.used = self.used, self.used + math.prod(shape)
        return self.weights[start : self.used].view(shape)

    def x(self, *shape: int) -> Tensor:
        columns = math.prod(shape)
        return (numbers(ROWS * columns, 1).view(ROWS, -1) * self.param(columns)).view(ROWS, *shape)

    def affine(self, inputs: int, outputs: int) -> tuple[Tensor, Tensor]:
        return self.param(inputs, outputs).T, self.param(outputs)

    def dense(self, x: Tensor, outputs: int) -> Tensor:
        return F.linear(x, *self.affine(x.shape[-1], outputs))


def conv(s: Scope, size: int, stride: int, pad: int) -> Tensor:
    x, filters = s.x(2, 4, 5), s.param(size, size, 2, 3).permute(3, 2, 0, 1)
    return channels_last(F.conv2d(x, filters, s.param(3), stride, pad))


def channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def batch_norm(s: Scope, x: Tensor) -> Tensor:
    channels = x.shape[1]
    mean, variance = s.state = list((1.5 + numbers(2 * channels, 5)).view(2, -1).clone())
    return F.batch_norm(x, mean, variance, s.param(channels), s.param(channels), s.training)


def grouped_conv(s: Scope) -> Tensor:
    x, filters = s.x(4, 3, 2), s.param(2, 2, 2, 6).permute(3, 2, 0, 1)
    return channels_last(F.conv2d(x, filters, groups=2))


def conv_transpose(s: Scope) -> Tensor:
    x, filters = s.x(2, 2, 3), s.param(3, 3, 3, 2).permute(3, 2, 0, 1)
    return channels_last(F.conv_transpose2d(x, filters, s.param(3), stride=2, padding=1, output_padding=1))


def grouped_conv_transpose(s: Scope) -> Tensor:
    x, filters = s.x(4, 1, 2), s.param(2, 2, 3, 4).permute(3, 2, 0, 1)
    return channels_last(F.conv_transpose2d(x, filters, groups=2))


def recurrent(s: Scope, module: torch.nn.Module, gates: int) -> Tensor:
    x, (wi, bi), (wh, bh) = s.x(4, 2), s.affine(2, 3 * gates), s.affine(3, 3 * gates)
    weights = {"weight_ih_l0": wi, "bias_ih_l0": bi, "weight_hh_l0": wh, "bias_hh_l0": bh}
    return torch.func.functional_call(module, weights, x)[0]


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool, mask: Tensor | None = None) -> Tensor:
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):  # it has second derivatives
        return F.scaled_dot_product_attention(q, k, v, mask, is_causal=causal)


def attention(s: Scope, causal: bool, mask: Tensor | None = None) -> Tensor:
    q, k, v = s.dense(s.x(3, 4), 12).view(ROWS, 3, 3, 2, 2).permute(2, 0, 3, 1, 4)
    return s.dense(attend(q, k, v, causal, mask).transpose(1, 2).flatten(2), 4)


def padded_attention(s: Scope, causal: bool) -> Tensor:
    mask = (numbers(ROWS * 12, 1).view(ROWS, 1, 1, 3, 4)[..., 0] < 0.85).expand(ROWS, 1, 3, 3)
    if causal:
        mask = mask.tril()
        assert not mask.any(-1).all(), "some step should have nothing to see"
    return attention(s, False, mask)


def rotary(x: Tensor) -> Tensor:
    """Multiplies complex numbers, whose real parts are the first half of the features."""
    steps, size = x.shape[-2:]
    angles = torch.outer(torch.arange(steps).double(), 10000 ** -(torch.arange(0, size, 2) / size))
    turned = torch.complex(*x.chunk(2, -1)) * torch.exp(1j * angles)
    return torch.cat([turned.real, turned.imag], -1)


def rotary_attention(s: Scope) -> Tensor:
    q, k, v = (s.x(3, 4) @ s.param(4, 12)).chunk(3, -1)
    return attend(rotary(q), rotary(k), v, True) @ s.param(4, 4)


def unembed(s: Scope) -> Tensor:
    table = s.param(IDS, 2)
    return F.linear(F.embedding(ids(ROWS * 4, 1).view(ROWS, 4), table).tanh(), table)


def concat(s: Scope) -> Tensor:
    x = s.x(3, 4)
    return torch.cat([x[:, :, 1:3], x.tanh(), x[:, :, :1]], 2)


LAYERS: dict[str, Callable[[Scope], Tensor]] = {
    "Dense": lambda s: s.dense(s.x(4), 3),
    "Dense of sequences": lambda s: s.dense(s.x(2, 3), 3),
    "ReLU": lambda s: F.relu(s.x(4)),
    "LeakyReLU": lambda s: F.leaky_relu(s.x(4), 0.1),
    "Sigmoid": lambda s: s.x(4).sigmoid(),
    "Tanh": lambda s: s.x(4).tanh(),
    "SiLU": lambda s: F.silu(s.x(4)),
    "GELU": lambda s: F.gelu(s.x(4), approximate="tanh"),
    "Softmax": lambda s: s.x(2, 3).softmax(-1),
    "LogSoftmax": lambda s: s.x(2, 3).log_softmax(-1),
    "Conv": lambda s: conv(s, 3, 1, 1),
    "ConvWindow": lambda s: conv(s, 2, 2, 1),
    "MaxPool": lambda s: channels_last(F.max_pool2d(s.x(2, 4, 5), 2)),
    "MeanPool": lambda s: channels_last(F.avg_pool2d(s.x(2, 4, 5), 2)),
    "LayerNorm": lambda s: F.layer_norm(s.x(2, 4), (4,), s.param(4), s.param(4)),
    "BatchNorm": lambda s: batch_norm(s, s.x(4)),
    "BatchNorm of images": lambda s: channels_last(batch_norm(s, s.x(2, 2, 3))),
    "Embedding": lambda s: F.embedding(ids(ROWS * 4, 1).view(ROWS, 4), s.param(IDS, 2)),
    "Positions": lambda s: s.x(3, 2) + s.param(3, 2),
    "Step": lambda s: s.x(3, 2)[:, -1],
    "Concat": concat,
    "LSTM": lambda s: recurrent(s, torch.nn.LSTM(2, 3, batch_first=True), 4),
    "Attention": lambda s: attention(s, False),
    "CausalAttention": lambda s: attention(s, True),
    "Attention with Rotary": rotary_attention,
    "Attention with padding": lambda s: padded_attention(s, False),
    "CausalAttention with padding": lambda s: padded_attention(s, True),
    "Rotary": lambda s: rotary(s.x(3, 6)),
    "PositionsUpTo": lambda s: s.x(3, 2) + s.param(5, 2)[:3],
    "GRU": lambda s: recurrent(s, torch.nn.GRU(2, 3, batch_first=True), 3),
    "Unembed": unembed,
    "Linear": lambda s: s.x(4) @ s.param(4, 3),
    "ExactGELU": lambda s: F.gelu(s.x(4)),
    "RMSNorm": lambda s: F.rms_norm(s.x(2, 4), (4,), s.param(4), 1e-5),
    "LayerNormWith": lambda s: F.layer_norm(s.x(2, 4), (4,), s.param(4), eps=0.1),
    "Conv in groups": grouped_conv,
    "ConvTranspose": conv_transpose,
    "ConvTranspose in groups": grouped_conv_transpose,
}

Model = Callable[[Scope], tuple[Tensor, Tensor]]


def targets(like: Tensor) -> Tensor:
    return numbers(like.numel(), 2).view(like.shape)


def with_loss(layer: Callable[[Scope], Tensor], loss: Callable[[Tensor, Tensor], Tensor]) -> Model:
    def model(s: Scope) -> tuple[Tensor, Tensor]:
        prediction = layer(s)
        return prediction, loss(prediction, targets(prediction))

    return model


def cross_entropy(logits: Tensor, ignored: int = -100, padded: bool = False) -> tuple[Tensor, Tensor]:
    rows = logits.view(-1, IDS)
    labels = ids(len(rows), 2)
    if padded:
        labels[1::3] = ignored
    return logits.softmax(-1), F.cross_entropy(rows, labels, ignore_index=ignored)


def soft_cross_entropy(logits: Tensor) -> tuple[Tensor, Tensor]:
    rows = logits.flatten(0, 1)
    return logits.softmax(-1), F.cross_entropy(rows, targets(rows).abs())


def binary_cross_entropy(logits: Tensor) -> tuple[Tensor, Tensor]:
    return logits.sigmoid(), F.binary_cross_entropy_with_logits(logits, targets(logits).abs())


MODELS: dict[str, Model] = {name: with_loss(layer, F.mse_loss) for name, layer in LAYERS.items()} | {
    "MAE": with_loss(lambda s: s.dense(s.x(4), 1).tanh(), F.l1_loss),
    "Huber": with_loss(lambda s: s.x(4), lambda a, b: F.huber_loss(a, b, delta=0.5)),
    "CrossEntropy": lambda s: cross_entropy(s.x(IDS)),
    "CrossEntropy of sequences": lambda s: cross_entropy(s.x(2, IDS)),
    "BinaryCrossEntropy": lambda s: binary_cross_entropy(s.x(2)),
    "CrossEntropyIgnoring": lambda s: cross_entropy(s.x(2, IDS), padded=True),
    "CrossEntropyIgnoring a class": lambda s: cross_entropy(s.x(2, IDS), ignored=4),
    "SoftCrossEntropy": lambda s: soft_cross_entropy(s.x(2, 3)),
}


def listed(*tensors: Tensor) -> list[float]:
    return [float(f"{x:.12g}") for t in tensors for x in t.flatten().tolist()]


def results(model: Model, training: bool) -> dict[str, list[float]]:
    weights = numbers(1000, 3).requires_grad_()  # more than any model takes
    s = Scope(weights, training)
    prediction, loss = model(s)
    (gradient,) = torch.autograd.grad(loss, weights, create_graph=True)
    (product,) = torch.autograd.grad(gradient @ numbers(len(weights), 4), weights)
    return {
        "prediction": listed(prediction),
        "loss": listed(loss),
        "gradient": listed(gradient[: s.used]),
        "hessianTimes": listed(product[: s.used]),
        "state": listed(*s.state),
    }


def main() -> None:
    cases = {name: results(model, True) for name, model in MODELS.items()}
    cases["BatchNorm when predicting"] = results(MODELS["BatchNorm"], False)
    print("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items()) + "\n}")


if __name__ == "__main__":
    main()
