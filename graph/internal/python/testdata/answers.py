"""Writes real Python's answers to the snippets, and to random programs.

python answers.py [number of random programs] > answers.json.gz
"""

import ast
import gzip
import hashlib
import itertools
import json
import random
import re
import sys
import warnings
from collections.abc import Iterator, KeysView, ValuesView
from pathlib import Path
from typing import Any

import numpy as np
import torch

SNIPPETS = Path(__file__).with_name("snippets.txt").read_text()
PRELUDE, CASES = SNIPPETS.split("\n---\n")
COMPILED = compile(PRELUDE, "prelude", "exec")


def run(program: str) -> tuple[Any, list[Any]]:
    """Returns the value of the last expression, and the prelude's arrays."""
    names: dict[str, Any] = {}
    exec(COMPILED, names)
    given = [np.asarray(x) for x in names.values() if isinstance(x, np.ndarray | torch.Tensor)]
    tree = ast.parse(program)
    last = tree.body.pop()
    exec(compile(tree, "case", "exec"), names)
    return eval(ast.unparse(last), names), given


def words(x: Any, given: list[Any]) -> list[str]:  # noqa: ANN401
    """Describes a value as the function of the same name in answers_test.go does."""
    if isinstance(x, np.ndarray | torch.Tensor):
        a = x.detach().numpy() if isinstance(x, torch.Tensor) else x
        view = ["view"] * any(np.may_share_memory(a, b) for b in given)
        head = [type(x).__name__, a.dtype.kind, str(a.shape).replace(" ", ""), *view]
        return head + [f"{float(item):.8g}" for item in a.flat]
    if isinstance(x, bool | np.bool_):
        return [repr(x)]
    if isinstance(x, int | float | np.number):
        return ["i" if isinstance(x, int | np.integer) else "f", f"{float(x):.8g}"]
    if isinstance(x, dict):
        return ["dict", *words(list(x.items()), given)]
    if isinstance(x, set):
        return ["set", *words(sorted(x), given)]
    if isinstance(x, tuple | list | range | KeysView | ValuesView):
        start, end = "()" if isinstance(x, tuple) else "[]"
        return [start, *(word for item in x for word in words(item, given)), end]
    return [f"'{x}'" if isinstance(x, str) else str(x)]


def answer(program: str) -> str:
    try:
        return " ".join(words(*run(program)))
    except Exception:
        return "raises"


def snippets() -> Iterator[tuple[str, str, str]]:
    for case in re.split(r"\n(?!\|)", CASES):
        if case and not case.startswith("#"):
            program = case.lstrip("?~ ")
            marks = case.removesuffix(program).strip()
            parts = re.split("[«»]", program.replace("\n| ", "\n"))
            for choice in itertools.product(*(part.split("¦") for part in parts)):
                ours, _, theirs = "".join(choice).partition(" ==> ")
                yield marks, ours, answer(theirs or ours)


class Program:
    """A random chain of steps. Each is tried in real Python, so that the next can fit its shapes."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.torch = seed % 2 == 1
        self.module = "torch" if self.torch else "np"
        self.given = [("t" if self.torch else "") + self.pick(names) for names in ("A B T T Q", "A S v K M")]
        self.names = list(self.given)
        self.lines: list[str] = []

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split())

    def whole(self, length: int) -> int:
        return self.random.randrange(-length, max(1, length))

    def subscript(self, name: str, axis: int, length: int) -> str:
        picks = [self.whole(length) for _ in range(2)]
        mask = [self.random.random() < 0.6 for _ in range(length)]
        array = "torch.tensor" if self.torch else "np.array"
        basic = [":", ":", ":", "1:", ":-1", "::2", "None", "...", f"{picks[0]}", f"{picks[0]}:{picks[1]}"]
        backward = [] if self.torch else ["::-1", f"{picks[0]}::-2"]
        advanced = [f"{picks}", f"{array}({[[i] for i in picks]})", f"{array}({mask})", f"{array}({picks[0]})"]
        return self.random.choice(basic + backward + advanced + [f"{name}>0"] * (axis == 0))

    def index(self, name: str, shape: list[int]) -> str:
        lengths = shape[: self.random.randint(1, 4)]
        index = ",".join(self.subscript(name, *pair) for pair in enumerate(lengths))
        return f"{name}[{index if index and index.count('...') < 2 else '...'}]"

    def expression(self, x: str, shape: list[int], y: str) -> str:
        order = self.random.sample(range(len(shape)), len(shape))
        axis, m = self.whole(len(shape)), self.module
        keep = self.pick("keepdims=True keepdims=False")
        return self.random.choice(
            [self.index(x, shape)] * 5
            + [f"{x}.{'permute' if self.torch else 'transpose'}({order})"] * 3
            + [f"{x}.reshape({self.pick('-1 -1 2,-1 -1,2 -1,3 1,-1 2,-1,2')})"] * 3
            + [f"{x}{self.pick('+ - * * > <= == @')}{y}"] * 3
            + [
                f"{x}.{self.pick('ravel flatten squeeze ' + ('clone contiguous' if self.torch else 'copy'))}()",
                f"{x}.{'to' if self.torch else 'astype'}({m}.{self.pick('float64 int64 bool')})",
                f"{x}{self.pick('/4 //2 %2 **2 //0.75 %-0.75')}",
                f"{m}.{self.pick('sum mean amax amin argmax prod any all')}({x},axis={axis},{keep})",
                f"{m}.{self.pick('sum amax')}({x},axis={tuple(order[:2])},{keep})",
                f"{m}.{self.pick('abs sign floor square zeros_like ones_like')}({x})",
                f"{m}.{self.pick('stack concatenate')}([{x},{self.random.choice([x, y])}],{axis})",
                f"{m}.where({x}>0,{x},{y})",
                f"{m}.cumsum({x},{axis})",
            ]
        )

    def step(self) -> None:
        x = self.random.choice(self.names + self.names[-1:] * 4)
        y = self.random.choice([*self.names, self.pick("2 -1.5 True")])
        shape = list(run("\n".join([*self.lines, x]))[0].shape)
        new = f"x{len(self.lines)}"
        target = self.random.choice([x, self.index(x, shape), self.index(x, shape), f"{x}.reshape(-1)[::2]"])
        write = f"{target}{self.pick('+= -= *=' if target == x else '= = += -= *=')}{y}"
        line = f"{new}={self.expression(x, shape, y)}" if self.random.random() < 0.65 else write
        if self.add(line) and line != write:
            self.names.append(new)

    def add(self, line: str) -> bool:
        works = answer("\n".join([*self.lines, line, "0"])) != "raises"
        self.lines += [line] * works
        return works

    def case(self) -> tuple[str, str, str]:
        for _ in range(self.random.randint(3, 10)):
            self.step()
        self.add(f"{self.names[-1]}.reshape(-1)[:1]=0")  # whether this is lost shows the layout in memory
        shown = self.given[:1] + self.names[2:][-3:]
        program = "\n".join([*self.lines, ",".join(shown)])
        return "random", program, answer(program)


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_default_dtype(torch.float64)
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 3000
    stored = {
        "Hash": hashlib.sha256(SNIPPETS.encode()).hexdigest(),
        "Snippets": list(snippets()),
        "Programs": [Program(seed).case() for seed in range(count)],
    }
    sys.stdout.buffer.write(gzip.compress(json.dumps(stored, indent=0).encode(), mtime=0))


if __name__ == "__main__":
    main()
