"""Writes the files that the tests of the binary formats read, and checks the one that Go wrote.

python files.py

After a change to safetensors.Write, first run: go test ../safetensors -run StoredBytes -update
"""

import numpy as np
import safetensors
import safetensors.torch
import torch

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]


def sample(dtype: str) -> np.ndarray:
    """Returns the 2×3 array that the Go tests expect of a type."""
    if dtype == "bool":
        values: list[float] = [0, 1, 1, 0, 0, 1]
    elif dtype in FLOATS:
        values = [0, 1, -2.5, 2**-24, 49152, -np.inf]
    else:
        limits = np.iinfo(dtype)
        values = [0, 1, 2, 100, limits.min, min(limits.max, 2**63 - 1)]
    return np.array(values, dtype).reshape(2, 3)


def write_safetensors() -> None:
    tensors = {dtype: torch.from_numpy(sample(dtype)) for dtype in ["bool", *INTEGERS, *FLOATS]}
    tensors |= dict(bfloat16=tensors["float32"].bfloat16(), scalar=torch.tensor(7.0), empty=torch.zeros(0, 3))
    safetensors.torch.save_file(tensors, "python.safetensors", {"format": "pt"})


def check_safetensors() -> None:
    wanted = {
        "weights": np.array([[0, 1, -2.5]], "float32"),
        'b "é" <1>': np.array([0.1, -np.inf], "float64"),
        "empty": np.zeros((0, 3), "float32"),
        "step": np.array(2**63 - 1, "int64"),
    }
    for framework in ["numpy", "pt"]:
        with safetensors.safe_open("go.safetensors", framework) as file:
            assert file.metadata() == {"format": "pt", "note": "two\nlines"}
            assert file.offset_keys() == list(wanted)
            for name, array in wanted.items():
                np.testing.assert_array_equal(np.asarray(file.get_tensor(name)), array, strict=True)


write_safetensors()
check_safetensors()
