"""Time one float32 step of a recipe of training.go in PyTorch, with its optimiser, for a job given as JSON.

The weights and the batches are those that descent wrote. The check is the loss of the third step, without dropout.
"""

import itertools
import json
import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

import fair

Weights = dict[str, Tensor]
HEADS = 4


def gpt(w: Weights, sizes: list[int], _: float, x: Tensor, y: Tensor) -> Tensor:
    def norm(h: Tensor, name: str) -> Tensor:
        return F.layer_norm(h, h.shape[-1:], w[name + ".weight"])

    h = F.embedding(x, w["letters.weight"]) + w["positions.weight"]
    for i in range(sizes[0]):
        block = f"blocks.{i}."
        qkv = F.linear(norm(h, block + "norm1"), w[block + "attention.in_proj_weight"])
        q, k, v = qkv.view(*x.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4).unbind(0)
        seen = F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        h = h + F.linear(seen, w[block + "attention.out_proj.weight"])
        up = F.gelu(F.linear(norm(h, block + "norm2"), w[block + "up.weight"]), approximate="tanh")
        h = h + F.linear(up, w[block + "down.weight"])
    return F.cross_entropy(F.linear(norm(h, "norm"), w["letters.weight"]).flatten(0, 1), y.flatten())


def layer(w: Weights, name: str) -> tuple[Tensor, Tensor]:
    return w[name + ".weight"], w[name + ".bias"]


def mnist(w: Weights, _: list[int], dropout: float, x: Tensor, y: Tensor) -> Tensor:
    h = F.relu(F.conv2d(x.permute(0, 3, 1, 2), *layer(w, "conv1")))
    h = F.max_pool2d(F.relu(F.conv2d(h, *layer(w, "conv2"))), 2)
    h = F.relu(F.linear(F.dropout(h, dropout / 4).flatten(1), *layer(w, "hidden")))
    return F.cross_entropy(F.linear(F.dropout(h, dropout / 2), *layer(w, "out")), y)


def resnet(w: Weights, _: list[int], __: float, x: Tensor, y: Tensor) -> Tensor:
    def normed(h: Tensor, name: str, stride: int) -> Tensor:
        filters = w[name + ".0.weight"]
        h = F.conv2d(h, filters, stride=stride, padding=filters.shape[-1] // 2)
        statistics = w[name + ".1.running_mean"], w[name + ".1.running_var"]
        return F.batch_norm(h, *statistics, *layer(w, name + ".1"), training=True)

    h = F.relu(normed(x.permute(0, 3, 1, 2), "stem", 1))
    for i in range(9):
        block, stride = f"blocks.{i}.", 2 if i in (3, 6) else 1
        skip = normed(h, block + "skip", stride) if stride > 1 else h
        h = F.relu(skip + normed(F.relu(normed(h, block + "one", stride)), block + "two", 1))
    return F.cross_entropy(F.linear(h.mean((2, 3)), *layer(w, "out")), y)


def factorisation(w: Weights, _: list[int], __: float, users: Tensor, items: Tensor, y: Tensor) -> Tensor:
    products = F.embedding(users, w["users.weight"], sparse=True) * F.embedding(items, w["items.weight"], sparse=True)
    return F.mse_loss(products.sum(1), y)


LOSSES: dict[str, Callable[..., Tensor]] = {f.__name__: f for f in (gpt, mnist, resnet, factorisation)}


def optimizer_for(kind: str, trained: list[Tensor]) -> Any:
    if kind == "gpt":
        groups = [
            {"params": [t for t in trained if t.dim() > 1], "weight_decay": 0.1},
            {"params": [t for t in trained if t.dim() == 1], "weight_decay": 0},
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    if kind == "resnet":
        return torch.optim.SGD(trained, 0.01, 0.9, weight_decay=5e-4, fused=True)
    return torch.optim.Adadelta(trained, foreach=True) if kind == "mnist" else torch.optim.SparseAdam(trained)


def stepper(job: dict[str, Any], loss_of: Callable[..., Tensor], dropout: float) -> fair.Step:
    w = {
        name: t.clone(memory_format=torch.channels_last) if t.dim() == 4 else t.clone()
        for name, t in load_file(job["weights"]).items()
    }
    trained = [t.requires_grad_() for name, t in w.items() if name.endswith(("weight", "bias"))]
    optimizer = optimizer_for(job["kind"], trained)
    inputs = {tuple(map(int, name.split("."))): t.clone() for name, t in load_file(job["batches"]).items()}
    batches = itertools.cycle(
        [[inputs[key] for key in keys] for _, keys in itertools.groupby(sorted(inputs), lambda key: key[0])]
    )

    def step() -> float:
        optimizer.zero_grad()
        loss = loss_of(w, job["sizes"], dropout, *next(batches))
        loss.backward()
        if job["kind"] == "gpt":
            torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)
        optimizer.step()
        return float(loss.item())

    return step


def measure(job: dict[str, Any], loss_of: Callable[..., Tensor]) -> dict[str, float]:
    checked, timed = stepper(job, loss_of, 0), stepper(job, loss_of, 1)
    check = [checked() for _ in range(3)][-1]
    for _ in range(3):
        timed()
    return fair.measure(timed, check)


def main() -> None:
    job = json.loads(sys.argv[1])
    loss_of = LOSSES[job["kind"]]
    timings = {"PyTorch": measure(job, loss_of)}
    if job["kind"] == "factorisation":  # which has no products, and may be quicker on one core
        torch.set_num_threads(1)
        timings["PyTorch, one core"] = measure(job, loss_of)
    else:
        timings["torch.compile"] = measure(job, fair.compiled(loss_of))
        fair.use_onednn()
        timings["PyTorch, oneDNN"] = measure(job, loss_of)
    print(json.dumps(timings))


if __name__ == "__main__":
    main()
