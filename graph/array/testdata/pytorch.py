"""Compute with PyTorch what the cases in cases_test.go must give.

python pytorch.py > pytorch.json
"""

import json
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

torch.set_default_dtype(torch.float64)


def numbers(start: int, *shape: int) -> Tensor:
    """Numbers without a pattern, which the Go test computes too."""
    return torch.sin(torch.arange(start, start + math.prod(shape)).double() ** 2).view(shape)


def ids(count: int, *shape: int) -> Tensor:
    return (numbers(500, *shape).abs() * 1000).long() % count


class Inputs:
    """Hands out the inputs of a case, as its namesake in reference_test.go does."""

    def __init__(self) -> None:
        self.all: list[Tensor] = []

    def next(self, *shape: int) -> Tensor:
        return numbers(1 + sum(x.numel() for x in self.all), *shape)

    def given(self, values: Tensor | Sequence[float], *shape: int) -> Tensor:
        self.all.append(torch.as_tensor(values, dtype=torch.float64).reshape(shape).clone().requires_grad_())
        return self.all[-1]

    def x(self, *shape: int) -> Tensor:
        return self.given(self.next(*shape), *shape)

    def positive(self, *shape: int) -> Tensor:
        return self.given(self.next(*shape) + 1.5, *shape)

    def tied(self, *shape: int) -> Tensor:
        return self.given(self.next(*shape).round(), *shape)

    def invertible(self, *shape: int) -> Tensor:
        return self.given(self.next(*shape) / 2 + 1.5 * torch.eye(shape[-1]).flip(0), *shape)


Expression = Callable[[Inputs], Tensor]


def unary(f: Callable[[Tensor], Tensor]) -> Expression:
    return lambda s: f(s.x(2, 3))


def unary_at(f: Callable[[Tensor], Tensor], *values: float) -> Expression:
    return lambda s: f(s.given(values, len(values)))


def flat(f: Callable[[Tensor], Tensor]) -> Expression:
    return unary_at(lambda x: f(x) + x, -1.5, -1, -0.25, 0, 0.25, 1, 1.5)


def condition(f: Callable[[Tensor, Tensor], Tensor]) -> Expression:
    return lambda s: f(a := s.given([-1, 0, 2], 3, 1), b := s.given([-1, 0, 2], 3)) + a * b


def einsum(subscripts: str, *shapes: list[int]) -> Expression:
    return lambda s: torch.einsum(subscripts, *(s.x(*shape) for shape in shapes))


def channels_first(x: Tensor) -> Tensor:
    return x.movedim(-1, 1)


def conv_channels_last(conv: Callable[..., Tensor], x: Tensor, filters: Tensor, **window: object) -> Tensor:
    return conv(channels_first(x), filters.movedim((-1, -2), (0, 1)), **window).movedim(1, -1)


def triple_product(x: Tensor) -> Tensor:
    """The determinant as a polynomial, whose derivatives need no inverse."""
    return x[0] @ torch.linalg.cross(x[1], x[2])


def root(squares: Tensor) -> Tensor:
    """Our root in Norm and Std has the slope 1/2 at 0, which gives them PyTorch's gradient of 0.

    They have no second derivative there. PyTorch gives NaN for a norm and 0 for a deviation.
    """
    return torch.stack([s.sqrt() if s > 0 else s / 2 for s in squares])


def digamma(x: Tensor) -> Tensor:
    """PyTorch's slope has only nine digits for small x, so this goes by the recurrence from x + 30."""
    return (x + 30).digamma() - (x[:, None] + torch.arange(30)).reciprocal().sum(1)


def grad(y: Tensor, x: Tensor) -> Tensor:
    """As in package array, the gradient is zero if y does not depend on x."""
    if not y.requires_grad:
        return torch.zeros_like(x)
    return torch.autograd.grad(y.sum(), x, create_graph=True, materialize_grads=True)[0]


def network(x: Tensor, w: Tensor) -> Tensor:
    return (x @ w).tanh().sum(1)


def custom(forward: Callable[..., Tensor], backward: Callable[..., object]) -> Callable[..., Tensor]:
    """A torch.autograd.Function whose backward takes the operands, the result and its gradient."""

    def save(context: Any, x: tuple[Tensor, ...], y: Tensor) -> None:  # noqa: ANN401
        context.save_for_backward(*x, y)

    methods = {
        "forward": staticmethod(forward),
        "setup_context": staticmethod(save),
        "backward": staticmethod(lambda context, dy: backward(*context.saved_tensors, dy)),
    }
    function: Any = type("Custom", (torch.autograd.Function,), methods)
    return lambda *x: function.apply(*x)


scaled_exp = custom(lambda a, b: a.exp() * b, lambda a, b, y, dy: (2 * y * dy, (a * dy).sum(0)))
rounded_product = custom(lambda a, b: (a * b).floor(), lambda a, b, y, dy: (b * dy, None))
reversed_gradient = custom(lambda x: x.clone(), lambda x, y, dy: -dy)

CASES: dict[str, Expression] = {
    # Arithmetic.
    "Add of scalars": lambda s: s.x() + s.x(),
    "Add of a scalar and a matrix": lambda s: s.x() + s.x(2, 3),
    "Add that broadcasts both": lambda s: s.x(2, 1, 3) + s.x(2, 1),
    "Add of a column and a vector": lambda s: s.x(3, 1) + s.x(3),
    "Add of single elements": lambda s: s.x(1) + s.x(1, 1, 1),
    "Add of numbers": lambda s: 2 + (s.x(3) + 0.25),
    "Sub of rank 4": lambda s: s.x(2, 1, 3, 1) - s.x(1, 2, 1, 2),
    "Sub of numbers": lambda s: 0.5 - (s.x(1, 3) - 2),
    "Mul that broadcasts both": lambda s: s.x(3) * s.x(2, 2, 1),
    "Mul by a scalar": lambda s: s.x(2, 1) * s.x(),
    "Mul of a node by itself": unary(lambda x: x * x),
    "Div that broadcasts both": lambda s: s.x(2, 1) / s.positive(1, 3),
    "Div of numbers": lambda s: 3 / s.positive(3) / 2.5,
    "Neg": unary(torch.neg),
    "Pow that broadcasts both": lambda s: s.positive(2, 1) ** s.x(3),
    "Pow of a number": lambda s: 2 ** s.x(3),
    "Pow with whole exponents": lambda s: s.x(3) ** torch.tensor([1, 2, 3, 4, 7]).view(5, 1),
    "Pow with other exponents": lambda s: s.positive(3) ** torch.tensor([0.5, -0.5, -1, -2, 1.7]).view(5, 1),
    "Pow with exponent 0 at 0": unary_at(lambda x: x**0, 0, -1, 2),
    # PyTorch's second derivative is NaN at 0 for an array of exponents, so this takes one at a time.
    "Pow with an array of exponents at 0": lambda s: torch.cat([(x := s.given([0, -2], 2, 1)) ** 0, x, x**2, x**3], 1),
    # The slope of 0**p in p is 0 throughout, where PyTorch's second derivative is NaN.
    "Pow of 0": lambda s: 0 * s.positive(3),
    "Square": unary(torch.square),
    "Sqrt": lambda s: s.positive(2, 3).sqrt(),
    "Abs": unary_at(torch.abs, -2, 0, 0.5),
    "Sign": flat(torch.sign),
    "Floor": flat(torch.floor),
    "Ceil": flat(torch.ceil),
    # Angles.
    "Sin": unary(torch.sin),
    "Cos": unary(torch.cos),
    "Tan": unary(torch.tan),
    "Asin": unary(torch.asin),
    "Acos": unary(torch.acos),
    "Atan": unary(torch.atan),
    "Sinh": unary(torch.sinh),
    "Cosh": unary(torch.cosh),
    "Tanh": unary_at(torch.tanh, -800, -0.5, 0, 2, 800),
    "Asinh": unary(torch.asinh),
    "Atanh": unary(torch.atanh),
    "LogCosh": unary_at(lambda x: x.cosh().log(), -100, -0.5, 0, 2, 19, 21),
    # Exponentials and special functions.
    "Exp": unary(torch.exp),
    "Exp of a scalar": lambda s: s.x().exp(),
    "Expm1": unary(torch.expm1),
    "Expm1 of small numbers": lambda s: (s.x(3) * 1e-12).expm1() * 1e12,
    "Log": lambda s: s.positive(2, 3).log(),
    "Log1p": unary(torch.log1p),
    "Log1p of small numbers": lambda s: (s.x(3) * 1e-12).log1p() * 1e12,
    "Log2": lambda s: s.positive(3).log2(),
    "Log10": lambda s: s.positive(3).log10(),
    "Sigmoid": unary_at(torch.sigmoid, -800, -0.5, 0, 2, 800),
    "Softplus": unary_at(F.softplus, -800, -0.5, 0, 2, 800),
    "LogSigmoid": unary_at(F.logsigmoid, -800, -0.5, 0, 2, 800),
    "LogAddExp that broadcasts both": lambda s: s.x(2, 1).logaddexp(s.x(3)),
    "LogAddExp with a tie and far apart": unary_at(torch.tensor(2.0).logaddexp, -100, 2, 100),
    "Softmax on the first axis": lambda s: s.x(3, 2).softmax(0),
    "Softmax on a middle axis": lambda s: s.x(2, 3, 2).softmax(-2),
    "Softmax on an axis of length 1": lambda s: s.x(3, 1).softmax(1),
    "Softmax of large numbers": lambda s: s.given([800, 801, -800], 3).softmax(0),
    "LogSoftmax on the last axis": lambda s: s.x(2, 1, 3).log_softmax(-1),
    "LogSoftmax on the first axis": lambda s: s.x(3, 2).log_softmax(0),
    "LogSoftmax of large numbers": lambda s: s.given([800, 801, 700], 3).log_softmax(0),
    "Erf": unary(torch.erf),
    "Erfc": unary(torch.erfc),
    "Erfc of a large number": lambda s: s.given([6], 1).erfc().log(),
    "Gammaln": unary_at(torch.lgamma, 0.25, 1, 2, 3.5, 12),
    "Gammaln of negative numbers": unary_at(torch.lgamma, -0.5, -1.25, -2.75, -10.375),
    "Digamma": unary_at(digamma, 0.25, 1, 3.5, 40, -0.375, -2.75),
    # Conditions and choices.
    "Less": condition(torch.lt),
    "LessEqual": condition(torch.le),
    "Greater": condition(torch.gt),
    "GreaterEqual": condition(torch.ge),
    "Equal": condition(torch.eq),
    "NotEqual": condition(torch.ne),
    "And": condition(torch.logical_and),
    "Or": condition(torch.logical_or),
    "Not": flat(torch.logical_not),
    "Or of comparisons with numbers": flat(lambda x: (x < -1).logical_or(x >= 0.25)),
    "Where that broadcasts all three": lambda s: torch.where((a := s.x(2, 1, 1)) > 0, a * s.x(3), s.x(2, 1)),
    "Where between numbers": flat(lambda x: torch.where(x != 0, 2, -0.5)),
    "Where beside a NaN": unary(lambda x: torch.where(x > 0, x.log(), x)),
    "Maximum that broadcasts both": lambda s: s.x(2, 1).maximum(s.x(3)),
    "Maximum with ties": condition(torch.maximum),
    "Maximum with a number": flat(torch.tensor(0.0).maximum),
    "Minimum that broadcasts both": lambda s: s.x(3).minimum(s.x(2, 1)),
    "Minimum with ties": condition(torch.minimum),
    "Clip between arrays": lambda s: s.x(2, 3).clamp(-(s.x(3) ** 2), s.x(2, 1) ** 2),
    # Clip is a minimum of a maximum, so its slope at a bound is one half, unlike that of torch.clamp.
    "Clip at its bounds": flat(lambda x: x.maximum(torch.tensor(-1.0)).minimum(torch.tensor(0.25))),
    "ReLU": unary_at(torch.relu, -2, 0, 0.5),
    # Constants.
    "Constant": lambda s: s.x(3) * torch.tensor([[1, -2, 0.5], [3, 0, -1]]),
    "Constant vectors that look alike": lambda s: s.x(2) * torch.tensor([1, 2]) + torch.tensor([1, 2.000001]),
    "Full": lambda s: s.x(3) * torch.full((2, 1), 1.5) + 2,
    "Arange": lambda s: s.x(2, 1) * torch.arange(3),
    "Eye": lambda s: s.x(3) + torch.cat([torch.eye(2, 3), torch.eye(4, 3)]),
    "OneHot": lambda s: s.x(3) * F.one_hot(ids(3, 2, 2), 3),
    "OneHot of a scalar": lambda s: s.x(3) * F.one_hot(ids(3), 3),
    # An id that is out of range gets only zeros, where PyTorch refuses it.
    "OneHot out of range": lambda s: s.x(2) + torch.tensor([[0, 0], [0, 1], [0, 0]]),
    # Reductions.
    "Sum of all": lambda s: s.x(2, 3).sum(),
    "Sum of a scalar": lambda s: s.x().sum(),
    "Sum on the first axis": lambda s: s.x(3, 2).sum(0),
    "Sum on an axis of length 1": lambda s: s.x(2, 1, 3).sum(1),
    "Sum that leaves axes of length 1": lambda s: s.x(1, 3, 1).sum(-2),
    "Sum on axes apart": lambda s: s.x(2, 2, 3, 2).sum((-1, 1)),
    "Mean of all": lambda s: s.x(2, 3).mean(),
    "Mean of a scalar": lambda s: s.x().mean(),
    "Mean on axes apart": lambda s: s.x(2, 2, 3).mean((0, -1)),
    "Max of all": lambda s: s.x(2, 3).amax(),
    "Max on a middle axis": lambda s: s.x(2, 3, 2).amax(1),
    "Max on an axis of length 1": lambda s: s.x(3, 1).amax(-1),
    "Max with ties": lambda s: s.tied(3, 4).amax(-1),
    "Max with ties on axes apart": lambda s: s.tied(2, 2, 3).amax((0, 2)),
    "Min on axes apart": lambda s: s.x(2, 2, 1, 2).amin((-1, 0)),
    "Min with ties": lambda s: s.tied(4, 3).amin(0),
    "LogSumExp of all": lambda s: s.x(2, 3).logsumexp((0, 1)),
    "LogSumExp of a scalar": lambda s: s.x().logsumexp(0),
    "LogSumExp on axes apart": lambda s: s.x(2, 3, 2).logsumexp((0, -1)),
    "LogSumExp of large numbers": lambda s: s.given([800, 801, -800], 3).logsumexp(0) - 800,
    "Prod of all": lambda s: s.x(7).prod(),
    "Prod of a scalar": lambda s: s.x().prod(),
    "Prod on several axes": lambda s: s.x(2, 2, 1, 3).prod(3).prod(2).prod(0),
    "Prod with zeros": lambda s: s.given([2, 0, 3, 0, -1, 0, 0, 0, 0, 1, 2, -1], 4, 3).prod(1),
    "Var of all": lambda s: s.x(2, 3).var(correction=0),
    "Var on axes apart": lambda s: s.x(2, 2, 3).var((-1, 0)),
    "Var on an axis of length 1": lambda s: s.x(2, 1).var(1, correction=0),
    "Std": lambda s: s.x(3, 2).std(0),
    "Std of equal numbers": lambda s: root(s.given([2, 2, 1, 3], 2, 2).var(1, correction=0)),
    "Norm of order 1": lambda s: s.x(2, 3).norm(1, -1),
    "Norm of order 2": lambda s: s.x(2, 2, 2).norm(2, (0, 2)),
    "Norm of order 3": lambda s: s.x(2, 3).norm(3),
    "Norm of order one half": lambda s: s.x(2, 3).norm(0.5, 0),
    "Norm of infinite order": lambda s: s.x(2, 3).norm(math.inf, 1),
    "Norm of order 1 at 0": lambda s: s.given([0, 0, 0, -2], 2, 2).norm(1, 1),
    "Norm of order 2 at 0": lambda s: root(s.given([0, 0, 0, -2], 2, 2).square().sum(1)),
    "Norm of infinite order at 0 and at a tie": lambda s: s.given([0, 0, 2, -2], 2, 2).norm(math.inf, 1),
    "CumSum of a vector": lambda s: s.x(11).cumsum(0),
    "CumSum of one element": lambda s: s.x(1).cumsum(0),
    "CumSum on an odd first axis": lambda s: s.x(3, 2, 2).cumsum(0),
    "CumSum on an even first axis": lambda s: s.x(4, 2).cumsum(-2),
    "CumSum on a first axis of length 1": lambda s: s.x(1, 3).cumsum(0),
    "CumSum on an odd middle axis": lambda s: s.x(2, 5, 2).cumsum(1),
    "CumSum on an even middle axis": lambda s: s.x(2, 2, 1, 2).cumsum(1),
    "CumSum on a middle axis of length 1": lambda s: s.x(2, 1, 2).cumsum(1),
    "CumSum on an odd last axis": lambda s: s.x(2, 1, 3).cumsum(2),
    "CumSum on an even last axis": lambda s: s.x(2, 6).cumsum(-1),
    "CumSum on a last axis of length 1": lambda s: s.x(3, 1).cumsum(-1),
    # Shapes.
    "Reshape": lambda s: s.x(2, 3, 2).reshape(3, -1, 1),
    "Reshape to a scalar": lambda s: s.x(1, 1).reshape(()),
    "Reshape of a scalar": lambda s: s.x().reshape(1, -1),
    "Ravel of a transpose": lambda s: s.x(2, 3).T.ravel(),
    "ExpandDims": lambda s: s.x(2, 3)[:, None, :, None],
    "ExpandDims of a scalar": lambda s: s.x()[None],
    "Squeeze of all": lambda s: s.x(1, 3, 1, 2).squeeze(),
    "Squeeze of some": lambda s: s.x(1, 3, 1, 1).squeeze((-1, 0)),
    "Transpose in reverse": lambda s: s.x(2, 3, 2).permute(2, 1, 0),
    "Transpose in an order": lambda s: s.x(2, 3, 1, 2).permute(1, -1, 0, 2),
    "Transpose of a column": lambda s: s.x(3, 1).T,
    "Transpose of a scalar": lambda s: s.x().permute(()),
    "SwapAxes": lambda s: s.x(2, 2, 3).swapaxes(-1, 0),
    "SwapAxes of one axis": lambda s: s.x(2, 3).swapaxes(1, -1),
    "BroadcastTo": lambda s: s.x(3, 1).broadcast_to(2, 3, 2),
    "BroadcastTo of a scalar": lambda s: s.x().broadcast_to(2, 1),
    "Concat on the first axis": lambda s: torch.cat([s.x(1, 2), s.x(2, 2)]),
    "Concat on a middle axis": lambda s: torch.cat([s.x(2, 1, 2), s.x(2, 2, 2)], -2),
    "Concat of one part": lambda s: torch.cat([s.x(2, 2)], 1),
    "Concat of a part twice": lambda s: torch.cat([a := s.x(2, 1), s.x(2, 2), a], 1),
    "Stack of scalars": lambda s: torch.stack([s.x(), s.x(), s.x()]),
    "Stack on the last axis": lambda s: torch.stack([s.x(2, 2), s.x(2, 2)], -1),
    # Slices and padding.
    "Slice": lambda s: s.x(2, 4, 2)[:, 1:3],
    "Slice of one place": lambda s: s.x(3, 2)[1:2],
    "Slice from the end": lambda s: s.x(2, 4)[:, -3:],
    "Slice with bounds out of range": lambda s: s.x(4)[-9:9],
    "Slice with bounds 256 apart": lambda s: (x := s.x(260))[0:3] * x[256:259],
    "SliceStep 1:6:2": lambda s: s.x(7, 2)[1:6:2],
    "SliceStep 0:7:2": lambda s: s.x(2, 7)[:, 0:7:2],
    "SliceStep 0:7:2 of a vector": lambda s: s.x(8)[0:7:2],
    "SliceStep past the end": lambda s: s.x(4)[1:4:9],
    "SliceStep with steps 256 apart": lambda s: (x := s.x(300))[1:300:257] * x[1:3],
    # PyTorch has no negative steps, so Python's own slices give the places.
    "SliceStep backwards": lambda s: s.x(2, 6, 2)[:, range(6)[5:0:-2]],
    "SliceStep backwards to the start": lambda s: s.x(7)[list(range(7)[::-3])],
    "SliceStep backwards from beyond 256": lambda s: s.x(300)[list(range(300)[-2:256:-20])],
    "Flip of the first axis": lambda s: s.x(3, 2).flip(0),
    "Flip of the last axis": lambda s: s.x(2, 1, 3).flip(-1),
    "Flip of an axis of length 1": lambda s: s.x(2, 1).flip(1),
    "Select": lambda s: s.x(2, 3, 1).select(1, -1),
    "Select of a scalar": lambda s: s.x(3)[1],
    "Take with repeats": lambda s: s.x(2, 3)[:, [2, 0, -1, 2]],
    "Take of one place throughout": lambda s: s.x(3, 2)[[1, 1, 1]],
    "Pad of the first axis": lambda s: F.pad(s.x(2, 2), (0, 0, 1, 2)),
    "Pad of a middle axis": lambda s: F.pad(s.x(2, 1, 2), (0, 0, 0, 2)),
    "Pad of the last axis": lambda s: F.pad(s.x(2, 3), (2, 0)),
    "Pad with nothing": lambda s: F.pad(s.x(3), (0, 0)),
    # Ids. There are mostly more of them than places, so some must repeat.
    "Gather on the first axis": lambda s: s.x(3, 2, 2)[ids(3, 4)],
    "Gather on a middle axis": lambda s: s.x(2, 3, 2)[:, ids(3, 2, 2)],
    "Gather on the last axis": lambda s: s.x(2, 2, 3)[..., ids(3, 4)],
    "Gather on an axis of length 1": lambda s: s.x(2, 1)[:, ids(1, 3)],
    "Gather by a scalar": lambda s: s.x(2, 3)[:, ids(3)],
    "Gather by ints": lambda s: s.x(3, 2)[ids(3, 2, 2)],
    "Gather by computed ids": lambda s: (x := s.x(4))[(x * 2 + 2).long()],
    "ScatterAdd on the first axis": lambda s: s.x(3, 2).index_add(0, ids(3, 4), s.x(4, 2)),
    "ScatterAdd on a middle axis": lambda s: s.x(2, 3, 2).index_add(1, ids(3, 4), s.x(2, 4, 2)),
    "ScatterAdd on the last axis": lambda s: s.x(2, 3).index_add(1, ids(3, 4), s.x(2, 4)),
    "ScatterAdd that broadcasts": lambda s: s.x(3, 2).index_add(0, ids(3, 4), s.x(2).expand(4, 2)),
    "ScatterAdd of a scalar by ints": lambda s: s.x(3).index_add(0, ids(3, 5), s.x().expand(5)),
    "GatherElements on the first axis": lambda s: s.x(2, 2, 2).gather(0, ids(2, 3, 2, 2)),
    "GatherElements on a middle axis": lambda s: s.x(2, 3, 2).gather(1, ids(3, 2, 4, 2)),
    "GatherElements on the last axis": lambda s: s.x(2, 1, 3).gather(-1, ids(3, 2, 1, 4)),
    "GatherElements by an int a row": lambda s: s.x(4, 3).gather(1, ids(3, 4, 1)),
    "ScatterAddElements on the first axis": lambda s: s.x(2, 3).scatter_add(0, ids(2, 3, 3), s.x(3, 3)),
    "ScatterAddElements on a middle axis": lambda s: s.x(2, 2, 2).scatter_add(1, ids(2, 2, 3, 2), s.x(2, 3, 2)),
    "ScatterAddElements on the last axis": lambda s: s.x(2, 3).scatter_add(-1, ids(3, 2, 4), s.x(2, 4)),
    "ScatterAddElements that broadcasts by ints": lambda s: s.x(2, 3).scatter_add(
        1, ids(3, 2, 4), s.x(2, 1).expand(2, 4)
    ),
    # Products.
    "MatMul of vectors": lambda s: s.x(3) @ s.x(3),
    "MatMul of a matrix and a vector": lambda s: s.x(2, 3) @ s.x(3),
    "MatMul of a vector and a batch": lambda s: s.x(3) @ s.x(2, 3, 2),
    "MatMul of matrices": lambda s: s.x(2, 3) @ s.x(3, 4),
    "MatMul of a column and a row": lambda s: s.x(3, 1) @ s.x(1, 2),
    "MatMul of a row and a column": lambda s: s.x(1, 3) @ s.x(3, 1),
    "MatMul of a batch and a matrix": lambda s: s.x(2, 2, 3) @ s.x(3, 2),
    "MatMul that broadcasts both": lambda s: s.x(2, 1, 2, 2) @ s.x(3, 2, 1),
    "Outer": lambda s: s.x(4).outer(s.x(3)),
    "Einsum of batches": einsum("bij,bjk->bik", [2, 2, 3], [2, 3, 2]),
    "Einsum with the batch last": einsum("ijb,kjb->kbi", [2, 3, 2], [1, 3, 2]),
    "Einsum over two letters": einsum("ijk,kjl->li", [2, 2, 3], [3, 2, 2]),
    "Einsum with dots": einsum("...ij,...j->...i", [2, 1, 2, 3], [2, 3]),
    "Einsum with dots in the middle": einsum("i...j,j->...i", [2, 3, 2], [2]),
    "Einsum with dots for no axis": einsum("...i,i...->...", [3], [3]),
    "Einsum of a diagonal": einsum("ii->i", [3, 3]),
    "Einsum of a trace": einsum("ii", [3, 3]),
    "Einsum with a letter three times": einsum("iii->i", [2, 2, 2]),
    "Einsum with a repeated letter and a product": einsum("iji,jk->ki", [2, 3, 2], [3, 2]),
    "Einsum with a repeated letter that broadcasts": einsum("ii,i->i", [1, 1], [3]),
    "Einsum of a chain of three": einsum("ij,jk,kl->il", [2, 3], [3, 2], [2, 1]),
    "Einsum of three with a shared letter": einsum("bi,bj,bij->b", [2, 3], [2, 2], [2, 3, 2]),
    "Einsum of four": einsum("i,j,ij,k->kj", [2], [3], [2, 3], [2]),
    "Einsum with an implicit result": einsum("kj,ji", [2, 3], [3, 4]),
    "Einsum with an implicit result and dots": einsum("b...,...A", [2, 3], [3, 4]),
    "Einsum that broadcasts a letter": einsum("ij,ij->ij", [2, 1], [1, 3]),
    "Einsum that broadcasts a summed letter": einsum("ij,jk->ik", [2, 1], [3, 2]),
    "Einsum that sums a letter of one operand": einsum("ij,k->i", [2, 3], [2]),
    "Einsum with a scalar": einsum(",ij->ji", [], [2, 3]),
    "Einsum that transposes": einsum("ijk->kij", [2, 3, 2]),
    # Matrices.
    "Diag": lambda s: s.x(3).diag(),
    "Diag of a batch": lambda s: s.x(3, 2).diag_embed(),
    "Diagonal of wide matrices": lambda s: s.x(2, 2, 3).diagonal(0, -2, -1),
    "Diagonal of a tall matrix": lambda s: s.x(3, 2).diagonal(),
    "Trace": lambda s: s.x(3, 3).trace(),
    "Trace of a batch": lambda s: s.x(2, 3, 2).diagonal(0, -2, -1).sum(-1),
    "Det": lambda s: s.x(4, 4).det(),
    "Det of a batch": lambda s: s.x(2, 1, 3, 3).det(),
    "Det of single elements": lambda s: s.x(2, 1, 1).det(),
    "Det of rank 2": lambda s: triple_product(s.given([1, 2, 3, 2, 4, 6, 1, 0, 1], 3, 3)),
    "Det of rank 1": lambda s: triple_product(s.given([1, 2, 3, 2, 4, 6, 0, 0, 0], 3, 3)),
    "SlogDet": lambda s: torch.stack(s.invertible(3, 3).slogdet()),
    "SlogDet of a batch": lambda s: torch.stack(s.x(2, 2, 2, 2).slogdet()),
    "Inv": lambda s: s.invertible(3, 3).inverse(),
    "Inv of a batch": lambda s: s.invertible(2, 1, 2, 2).inverse(),
    "Solve for a vector": lambda s: torch.linalg.solve(s.invertible(3, 3), s.x(3)),
    "Solve of a batch for a vector": lambda s: torch.linalg.solve(s.invertible(3, 2, 2), s.x(2)),
    "Solve of batches": lambda s: torch.linalg.solve(s.invertible(2, 3, 3), s.x(2, 3, 2)),
    "Solve that broadcasts both": lambda s: torch.linalg.solve(s.invertible(2, 1, 2, 2), s.x(3, 2, 1)),
    # As in NumPy 2, a right side with two axes is a matrix, where PyTorch would see a batch of vectors.
    "Solve of a batch for a matrix": lambda s: torch.linalg.solve(s.invertible(2, 2, 2), s.x(1, 2, 2)),
    # Windows.
    "Conv in 1D": lambda s: F.conv1d(s.x(2, 2, 5), s.x(3, 2, 2)),
    "Conv in 1D with every setting": lambda s: F.conv1d(
        s.x(1, 4, 7), s.x(2, 2, 3), stride=2, dilation=2, padding=1, groups=2
    ),
    "Conv in 1D with causal padding": lambda s: F.conv1d(F.pad(s.x(2, 1, 4), (2, 0)), s.x(1, 1, 3)),
    "Conv in 1D with more padding than filter": lambda s: F.conv1d(s.x(1, 1, 3), s.x(2, 1, 2), padding=3),
    "Conv in 1D with channels last": lambda s: conv_channels_last(F.conv1d, s.x(2, 4, 2), s.x(2, 2, 3)),
    "Conv in 2D with unequal sides": lambda s: F.conv2d(s.x(2, 2, 3, 4), s.x(2, 2, 2, 3)),
    "Conv in 2D with unequal settings": lambda s: F.conv2d(
        s.x(1, 1, 5, 5), s.x(2, 1, 2, 2), stride=(2, 1), dilation=(1, 3), padding=(1, 0)
    ),
    "Conv in 2D with unequal padding": lambda s: F.conv2d(F.pad(s.x(1, 1, 3, 3), (2, 0, 0, 1)), s.x(1, 1, 2, 3)),
    "Conv in 2D with groups": lambda s: F.conv2d(s.x(1, 4, 2, 3), s.x(6, 2, 2, 1), groups=2),
    "Conv in 2D depthwise": lambda s: F.conv2d(s.x(1, 3, 3, 3), s.x(3, 1, 2, 2), groups=3, padding=1, stride=2),
    "Conv in 2D of single pixels": lambda s: F.conv2d(s.x(1, 2, 3, 3), s.x(2, 2, 1, 1), stride=2),
    "Conv in 2D over the whole image": lambda s: F.conv2d(s.x(2, 1, 2, 3), s.x(1, 1, 2, 3)),
    "Conv in 2D with channels last and groups": lambda s: conv_channels_last(
        F.conv2d, s.x(1, 3, 2, 4), s.x(2, 1, 2, 6), groups=2, stride=(1, 2), padding=(0, 1)
    ),
    "Conv in 3D": lambda s: F.conv3d(s.x(1, 2, 3, 2, 3), s.x(2, 2, 2, 1, 2), padding=(0, 0, 1), stride=(1, 1, 2)),
    "Conv in 3D depthwise with channels last": lambda s: conv_channels_last(
        F.conv3d, s.x(1, 3, 2, 3, 2), s.x(2, 2, 1, 1, 4), groups=2, dilation=(2, 1, 1)
    ),
    "Fold": lambda s: F.fold(
        s.x(1, 2, 2, 3, 3, 2).permute(0, 1, 4, 5, 2, 3).reshape(1, 12, 6), (3, 4), (3, 2), padding=(1, 0), stride=(2, 1)
    ),
    "Windows in 1D": lambda s: s.x(2, 1, 6).unfold(2, 3, 2),
    "Windows in 2D with channels last": lambda s: (
        F.pad(s.x(1, 3, 2, 2), (0, 0, 0, 0, 1, 1)).unfold(1, 2, 1).unfold(2, 1, 1)
    ),
    "MaxPool in 1D with dilation": lambda s: F.max_pool1d(s.x(2, 1, 7), 2, 1, 1, 2),
    "MaxPool in 2D that leaves a rest": lambda s: F.max_pool2d(s.x(1, 2, 3, 5), 2),
    "MaxPool of negative numbers with padding": lambda s: F.max_pool2d(-s.positive(1, 1, 4, 4), (3, 2), 2, 1),
    "MaxPool with unequal padding": lambda s: F.max_pool1d(F.pad(-s.positive(1, 2, 4), (0, 2), value=-math.inf), 3),
    "MaxPool with ties": lambda s: F.max_pool2d(s.tied(1, 1, 4, 4), 2, 1),
    "MaxPool with channels last": lambda s: F.max_pool2d(channels_first(s.x(1, 3, 3, 2)), 2, padding=1).movedim(1, -1),
    "MaxPool in 3D": lambda s: F.max_pool3d(s.x(1, 1, 2, 3, 4), (2, 1, 2)),
    "MaxPool with an empty list of strides": lambda s: F.max_pool1d(s.x(1, 1, 4), 2, []),
    "MeanPool in 1D": lambda s: F.avg_pool1d(s.x(2, 1, 5), 2),
    "MeanPool in 2D with padding": lambda s: F.avg_pool2d(s.x(1, 2, 3, 4), (3, 2), (1, 2), 1),
    "MeanPool in 3D with channels last": lambda s: F.avg_pool3d(
        channels_first(s.x(1, 2, 2, 3, 2)), 2, padding=(0, 0, 1)
    ).movedim(1, -1),
    # Losses.
    "Huber": unary_at(lambda x: F.huber_loss(x, torch.zeros(5), "none", 0.5), -2, -0.25, 0, 0.25, 3),
    # PyTorch's delta is a plain number, so this scales the residuals instead.
    "Huber with an array of deltas": lambda s: (
        F.huber_loss(3 * s.x(2, 3) / (d := s.positive(3)), torch.zeros(2, 3), "none") * d**2
    ),
    "BinaryCrossEntropy": lambda s: F.binary_cross_entropy_with_logits(s.x(2, 3), s.x(2, 3) ** 2, reduction="none"),
    "BinaryCrossEntropy of large logits": lambda s: F.binary_cross_entropy_with_logits(
        s.given([-800, 0, 800], 3), torch.full((3,), 0.25), reduction="none"
    ),
    "CrossEntropy of classes": lambda s: F.cross_entropy(s.x(4, 3), ids(3, 4), reduction="none"),
    "CrossEntropy of probabilities": lambda s: F.cross_entropy(s.x(2, 3, 2), s.x(2, 3, 2).softmax(1), reduction="none"),
    "CrossEntropy with an impossible class": lambda s: F.cross_entropy(s.given([1, -math.inf, 2], 3), torch.tensor(0)),
    # Gradients.
    "Detach": unary(lambda x: x * x.exp().detach()),
    "Detach of a scalar": lambda s: (x := s.x()) * x.detach(),
    "Grad in an input": lambda s: grad(network(x := s.x(3, 2), s.x(2, 2)), x),
    "Grad in a scalar": lambda s: grad(((x := s.x()) * s.x(3)).sin(), x),
    "Grad in an intermediate node": lambda s: grad(network(h := (x := s.x(3, 2)).sin(), s.x(2, 2)) * x.sum(1), h),
    "Grad in the result itself": flat(lambda x: grad(x, x)),
    "Grad in an unused node": flat(lambda x: grad(x.sin(), x.cos())),
    "Grad of a linear function": flat(lambda x: grad(3 * x, x)),
    "Grad of Grad": lambda s: grad(grad(network(x := s.x(3, 2), s.x(2, 2)), x) ** 2, x),
    "Grad of Grad in another input": lambda s: grad(grad(network(x := s.x(3, 2), w := s.x(2, 2)), x) ** 2, w),
    "Grad through Detach": unary(lambda x: grad(x.sin() * x.detach(), x)),
    "Grad through Gather by ints": lambda s: grad((x := s.x(3))[ids(3, 4)].sin(), x),
    "Grad through Custom": lambda s: grad(scaled_exp(x := s.x(2, 3), s.x(3)).sin(), x),
    "Custom": lambda s: scaled_exp(s.x(2, 3), s.x(3)),
    "Custom used twice": lambda s: (lambda b: scaled_exp(scaled_exp(s.x(2, 2), b).sin(), b))(s.x(2)),
    "Custom with an operand that has no gradient": lambda s: rounded_product(s.x(4), s.positive(4)),
    "Custom that returns its operand": unary(lambda x: reversed_gradient(x) * x.exp()),
    # Among gorgonia's own functions.
    "Add between gorgonia's ops": lambda s: (s.x(2, 3) @ s.x(3, 2) + s.x(2)).tanh(),
    "Grad through gorgonia's ops": lambda s: grad(((x := s.x(2, 3)) @ s.x(3)).tanh(), x),
}


def listed(*tensors: Tensor) -> list[float]:
    return [float(f"{x:.13g}") for t in tensors for x in t.flatten().tolist()]


def results(expression: Expression) -> dict[str, Sequence[float]]:
    s = Inputs()
    y = expression(s)
    loss = (numbers(1000, *y.shape) * (y + 1).sin()).sum()
    gradient = torch.cat([grad(loss, x).flatten() for x in s.all])
    slope = gradient @ numbers(2000, len(gradient))
    return {
        "shape": list(y.shape),
        "value": listed(y),
        "gradient": listed(gradient),
        "hessianTimes": listed(*(grad(slope, x) for x in s.all)),
    }


def main() -> None:
    lines = (
        f"{json.dumps(name)}: {json.dumps(results(case), separators=(',', ':'), allow_nan=False)}"
        for name, case in CASES.items()
    )
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
