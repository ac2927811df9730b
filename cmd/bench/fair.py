"""The ways of running PyTorch that make it a fair peer, and the timing of a step."""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

SECONDS = 2.0

Step = Callable[[], float]


def measure(step: Step, check: float) -> dict[str, float]:
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    while len(times) < 10 or time.perf_counter() < end:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times), "check": check}


def use_onednn() -> None:
    """Make F.linear use oneDNN, whose float32 products are about twice as fast as MKL's on AMD processors."""
    import torch

    def product(a: Any, b: Any, bias: Any = None) -> Any:
        return torch.ops.mkldnn._linear_pointwise(a, b, bias, "none", [], "")

    class Linear(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, x: Any, w: Any, bias: Any) -> Any:
            context.save_for_backward(x, w)
            return product(x, w, bias)

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, Any, Any]:
            x, w = context.saved_tensors
            rows, needs = gradient.flatten(0, -2), context.needs_input_grad
            return (
                product(gradient, w.T) if needs[0] else None,
                product(rows.T, x.flatten(0, -2).T),
                rows.sum(0) if needs[2] else None,
            )

    torch.nn.functional.linear = lambda x, w, bias=None: Linear.apply(x, w, bias)


def compiled(f: Any) -> Any:
    """Return torch.compile of f, with vector code.

    Where Sleef is a library of its own, the compiler's probe for vector instructions fails, and it writes scalar code.
    """
    os.environ.setdefault("CXX", "g++")
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    import torch
    import torch._inductor.config

    sleef = sys.prefix + "/lib/libsleef.so"
    if os.path.exists(sleef):
        ctypes.CDLL(sleef, ctypes.RTLD_GLOBAL)
        torch._inductor.config.cpp.vec_isa_ok = True
    return torch.compile(f, dynamic=False)
