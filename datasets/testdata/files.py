"""Writes the files that the tests of the binary formats read, and checks the one that Go wrote.

python files.py

After a change to safetensors.Write, first run: go test ../safetensors -run StoredBytes -update
"""

import gzip
import struct
from pathlib import Path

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


def write_numpy() -> None:
    arrays = {dtype: sample(dtype) for dtype in ["bool", *INTEGERS, *FLOATS]}
    arrays |= {f"big-endian {name}": a.astype(a.dtype.newbyteorder(">")) for name, a in arrays.items()}
    arrays |= dict(fortran=np.asfortranarray(np.arange(24).reshape(2, 3, 1, 4)), scalar=np.array(7.0))
    arrays |= dict(single=np.array([7.0]), empty=np.zeros((0, 3)))
    np.savez_compressed("compressed.npz", **arrays)
    np.savez("stored.npz", sample("float32"), y=sample("int64"))
    for version in [1, 2, 3]:
        with open(f"version{version}.npy", "wb") as file:
            np.lib.format.write_array(file, sample("float32"), (version, 0))
    np.save("objects.npy", np.array([None]))
    np.save("strings.npy", np.array(["a"]))
    np.save("complex.npy", np.array([1j]))
    np.save("structured.npy", np.zeros(1, [("shape", "f4"), ("descr", "i4")]))


def write_idx() -> None:
    """NumPy has no writer of IDX, so this follows the description that MNIST was published with."""
    for dtype, code in dict(uint8=8, int8=9, int16=11, int32=12, float32=13, float64=14).items():
        numbers = sample(dtype).astype(np.dtype(dtype).newbyteorder(">"))
        Path(f"{dtype}.idx").write_bytes(struct.pack(">HBBII", 0, code, 2, *numbers.shape) + numbers.tobytes())
    Path("uint8.idx.gz").write_bytes(gzip.compress(Path("uint8.idx").read_bytes(), mtime=0))


write_safetensors()
check_safetensors()
write_numpy()
write_idx()
