"""Finished cells on disk: plain arrays in compressed MessagePack, and never a pickle."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gi_eval.data import arrays
from gi_eval.errors import GiEvalError
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import write_together

FORMAT = 3
Arrays = dict[str, NDArray[Any]]

# The format, the key, and each array's type, shape and bytes.
_Cell = tuple[int, str, dict[str, tuple[str, tuple[int, ...], bytearray]]]
_DAMAGE = (OSError, TypeError, ValueError, msgspec.DecodeError, zlib.error)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __contains__(self, key: str) -> bool:
        """A damaged cell counts as absent, and so is computed again."""
        if not self._path(key).exists():
            return False
        try:
            self._read(key)
        except _DAMAGE:
            log.warning(f"{self._path(key)} is damaged and will be computed again")
            return False
        return True

    def __getitem__(self, key: str) -> Arrays:
        try:
            return self._read(key)
        except _DAMAGE as error:
            raise GiEvalError(f"cannot read {self._path(key)}: {error}; run again") from error

    def __setitem__(self, key: str, arrays: Arrays) -> None:
        flat = {name: (each.dtype.str, each.shape, each.tobytes()) for name, each in arrays.items()}
        content = zlib.compress(msgspec.msgpack.encode((FORMAT, key, flat)), level=1)
        with suppress(OSError):  # The write then says what is wrong.
            self.folder.mkdir(exist_ok=True)
        # A cell that a power cut damages is only computed again, so it need not wait for the disk.
        write_together({self._path(key): content}, flush=False)

    def _read(self, key: str) -> Arrays:
        # Decompressing is what checks the checksum.
        content = zlib.decompress(self._path(key).read_bytes())
        version, own_key, flat = msgspec.msgpack.decode(content, type=_Cell)
        if (version, own_key) != (FORMAT, key):
            raise ValueError("it holds another cell or format")
        return {
            name: np.frombuffer(data, dtype).reshape(shape)
            for name, (dtype, shape, data) in flat.items()
        }

    def _path(self, key: str) -> Path:
        return self.folder / f"{key[:32]}.cell"


def as_json(value: object) -> arrays.Ints:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_json(stored: NDArray[Any]) -> Any:
    return json.loads(stored.tobytes())
