"""Train one small model with PyTorch in each of the ways that reference_test.go does.

python pytorch.py > pytorch.json
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, optim
from torch.optim import lr_scheduler

STEPS, ROWS, IDS = 12, 4, 9
torch.set_default_dtype(torch.float64)
torch.manual_seed(1)

Weights = dict[str, Tensor]
START = {"table": torch.randn(IDS, 2), "W": torch.randn(2, 3), "b": torch.randn(3), "gain": torch.randn(())}
# An id repeats within each batch, and no batch uses the last row of the table.
FIRST, SECOND = torch.randint(IDS - 1, (2, STEPS, ROWS))
FIRST[:, 1] = FIRST[:, 0]
TARGETS = torch.randn(STEPS, ROWS, 3)


@dataclass
class Case:
    optimizers: Callable[[Weights], list[optim.Optimizer]]
    schedule: Callable[[optim.Optimizer], lr_scheduler.LRScheduler] | None = None
    clip: float = 0
    sparse: bool = False


def on_all(kind: Callable[..., optim.Optimizer], **settings: object) -> Callable[[Weights], list[optim.Optimizer]]:
    return lambda w: [kind(w.values(), **settings)]


def sparing_biases(w: Weights) -> list[optim.Optimizer]:
    groups = [{"params": [w["table"], w["W"]]}, {"params": [w["b"], w["gain"]], "weight_decay": 0}]
    return [optim.AdamW(groups, lr=0.05, weight_decay=0.3)]


def on_table(kind: Callable[..., optim.Optimizer], **settings: object) -> Callable[[Weights], list[optim.Optimizer]]:
    return lambda w: [kind([w["table"]], **settings), optim.SGD([w["W"], w["b"], w["gain"]], lr=0.1)]


def nanogpt(step: int, warm: int = 3, end: int = 9, least: float = 0.1) -> float:
    """nanoGPT's rate, as a share of the highest."""
    if step < warm:
        return (step + 1) / (warm + 1)
    if step > end:
        return least
    return least + (1 - least) * 0.5 * (1 + math.cos(math.pi * (step - warm) / (end - warm)))


CASES = {
    "SGD": Case(on_all(optim.SGD)),
    "SGD with momentum": Case(on_all(optim.SGD, lr=0.1, momentum=0.9)),
    "SGD with Nesterov": Case(on_all(optim.SGD, lr=0.1, momentum=0.8, nesterov=True)),
    "SGD with decay": Case(on_all(optim.SGD, lr=0.1, momentum=0.5, weight_decay=0.2)),
    "Adam": Case(on_all(optim.Adam)),
    "Adam with decay": Case(on_all(optim.Adam, lr=0.05, betas=(0.8, 0.95), eps=1e-3, weight_decay=0.2)),
    "Adam without momentum": Case(on_all(optim.Adam, lr=0.05, betas=(0.0, 0.999))),
    "AdamW": Case(on_all(optim.AdamW)),
    "AdamW sparing biases": Case(sparing_biases),
    "RMSProp": Case(on_all(optim.RMSprop)),
    "RMSProp with momentum": Case(on_all(optim.RMSprop, lr=0.02, alpha=0.9, eps=1e-3, momentum=0.7, weight_decay=0.1)),
    "Adadelta": Case(on_all(optim.Adadelta)),
    "Adadelta with decay": Case(on_all(optim.Adadelta, lr=2, rho=0.8, eps=1e-3, weight_decay=0.1)),
    "sparse Adam": Case(on_table(optim.SparseAdam, lr=0.05, eps=1e-3), sparse=True),
    "sparse SGD": Case(on_table(optim.SGD, lr=0.3), sparse=True),
    "sparse SGD clipped": Case(on_table(optim.SGD, lr=0.3), clip=0.5),  # PyTorch clips only dense gradients
    "cosine": Case(on_all(optim.AdamW, lr=0.1), lambda o: lr_scheduler.CosineAnnealingLR(o, STEPS, 0.01)),
    "step decay": Case(on_all(optim.SGD, lr=0.2, momentum=0.9), lambda o: lr_scheduler.StepLR(o, 5, 0.5)),
    "warm-up": Case(on_all(optim.Adam, lr=0.1), lambda o: lr_scheduler.LambdaLR(o, nanogpt)),
    "clipped": Case(on_all(optim.SGD, lr=0.3, momentum=0.9, weight_decay=0.1), clip=0.5),
}


def listed(weights: Weights) -> dict[str, list[float]]:
    return {name: w.flatten().tolist() for name, w in weights.items()}


def train(case: Case) -> dict[str, object]:
    w = {name: start.clone().requires_grad_() for name, start in START.items()}
    optimizers = case.optimizers(w)
    schedules = [case.schedule(o) for o in optimizers if case.schedule]
    losses, norms = [], []
    for step in range(STEPS):
        first, second = (F.embedding(ids[step], w["table"], sparse=case.sparse) for ids in (FIRST, SECOND))
        loss = F.mse_loss(torch.tanh((first * second) @ w["W"] + w["b"]) * w["gain"], TARGETS[step])
        loss.backward()
        if case.clip:
            norms.append(torch.nn.utils.clip_grad_norm_(w.values(), case.clip).item())
        for o in optimizers:
            o.step()
            o.zero_grad()
        for schedule in schedules:
            schedule.step()
        losses.append(loss.item())
    assert not case.clip or min(norms) < case.clip < max(norms), "some steps must be clipped, and some not"
    return {"losses": losses, "weights": listed(w)}


def main() -> None:
    data = {"first": FIRST, "second": SECOND, "targets": TARGETS}
    lines = [f'"start": {json.dumps(listed(START))}']
    lines += [f'"{name}": {json.dumps(x.flatten(1).tolist())}' for name, x in data.items()]
    runs = ",\n".join(f'"{name}": {json.dumps(train(case))}' for name, case in CASES.items())
    print("{\n" + ",\n".join([*lines, f'"runs": {{\n{runs}\n}}']) + "\n}")


if __name__ == "__main__":
    main()
