"""Write the state dicts that torch_test.go loads, and what PyTorch computes with them.

python statedicts.py           writes them beside this file
python statedicts.py FOLDER    checks that PyTorch takes those that SaveTorch wrote there
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, load_model, save_file, save_model
from torch import Tensor, nn

HERE = Path(__file__).parent


def convnet() -> nn.ModuleDict:
    return nn.ModuleDict(
        {
            "conv": nn.Conv2d(2, 4, 3, padding=1, bias=False),
            "norm": nn.BatchNorm2d(4),
            "up": nn.ConvTranspose2d(4, 6, 3, stride=2, padding=1, output_padding=1, groups=2),
            "grouped": nn.Conv2d(6, 3, 2, stride=2, groups=3),
            "flat": nn.BatchNorm1d(18),
            "hidden": nn.Linear(18, 18),
            "out": nn.Linear(18, 2),
        }
    )


def run_convnet(m: nn.ModuleDict, x: Tensor) -> Tensor:
    h = m.grouped(m.up(m.norm(m.conv(x.view(-1, 2, 4, 6))).relu()))
    return m.out(m.hidden(F.gelu(m.flat(F.max_pool2d(h, 2).flatten(1)))).tanh())


def transformer() -> nn.ModuleDict:
    m = nn.ModuleDict(
        {
            "tokens": nn.Embedding(7, 8),
            "places": nn.Embedding(6, 8),
            "block": nn.TransformerEncoderLayer(8, 2, 12, activation="gelu", batch_first=True, norm_first=True),
            "norm": nn.RMSNorm(8, 1e-5),
            "lm_head": nn.Linear(8, 7, bias=False),
        }
    )
    m.lm_head.weight = m.tokens.weight
    return m


def run_transformer(m: nn.ModuleDict, x: Tensor) -> Tensor:
    steps = x.shape[1]
    h = m.tokens(x.long()) + m.places.weight[:steps]
    return m.lm_head(m.norm(m.block(h, torch.ones(steps, steps).triu(1).bool(), x == 0)))


def recurrent() -> nn.ModuleDict:
    return nn.ModuleDict({"lstm": nn.LSTM(2, 3, batch_first=True), "gru": nn.GRU(3, 4, batch_first=True)})


def run_recurrent(m: nn.ModuleDict, x: Tensor) -> Tensor:
    return m.gru(m.lstm(x.view(len(x), -1, 2))[0])[0]


def numbers(rows: int, columns: int) -> Tensor:
    return torch.sin(0.7 * torch.arange(rows * columns).double() ** 2 + 1).view(rows, columns)


IDS = torch.tensor([[3, 1, 6, 2], [5, 4, 0, 0]]).double()
Case = tuple[Callable[[], nn.ModuleDict], Callable[[nn.ModuleDict, Tensor], Tensor], Tensor, torch.dtype]
CASES: dict[str, Case] = {
    "convnet": (convnet, run_convnet, numbers(2, 48), torch.float32),
    "transformer": (transformer, run_transformer, IDS, torch.float32),
    "transformer-shared": (transformer, run_transformer, IDS, torch.bfloat16),
    "recurrent": (recurrent, run_recurrent, numbers(2, 8), torch.float32),
    "recurrent-half": (recurrent, run_recurrent, numbers(2, 8), torch.float16),
}


def write() -> None:
    outputs = {}
    for name, (make, run, x, dtype) in CASES.items():
        torch.manual_seed(0)
        m, path = make().eval(), str(HERE / f"{name}.safetensors")
        for key, tensor in m.state_dict().items():
            if tensor.is_floating_point():
                tensor.uniform_(*((0.5, 1.5) if key.endswith("running_var") else (-0.7, 0.7)))
        m.to(dtype)
        if name.endswith("shared"):
            save_model(m, path)  # which keeps only one name of a tied tensor
        else:
            save_file({key: tensor.clone() for key, tensor in m.state_dict().items()}, path)
        outputs[name] = [float(f"{y:.12g}") for y in run(m.double(), x).flatten().tolist()]
    (HERE / "statedicts.json").write_text(json.dumps(outputs) + "\n")


def check(folder: Path) -> None:
    outputs = json.loads((HERE / "statedicts.json").read_text())
    for name, (make, run, x, _) in CASES.items():
        m, path = make().eval().double(), folder / f"{name}.safetensors"
        if make is transformer:
            load_model(m, path, strict=True)  # which takes one name for a tied tensor
        else:
            m.load_state_dict(load_file(path), strict=True)
        torch.testing.assert_close(run(m, x).flatten().tolist(), outputs[name], rtol=0, atol=1e-10)
        print(name, "agrees")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        check(Path(sys.argv[1]))
    else:
        write()
