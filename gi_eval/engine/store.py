"""Finished cells on disk: one compressed archive of plain arrays each, and never a pickle."""

import io
import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gi_eval.data import arrays
from gi_eval.errors import GiEvalError
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import write_together

FORMAT = 2
Arrays = dict[str, NDArray[Any]]

_DAMAGE = (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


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
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = _header(key, arrays)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        with suppress(OSError):  # The write then says what is wrong.
            self.folder.mkdir(exist_ok=True)
        # A cell that a power cut damages is only computed again, so it need not wait for the disk.
        write_together({self._path(key): content.getvalue()}, flush=False)

    def _read(self, key: str) -> Arrays:
        with zipfile.ZipFile(self._path(key)) as archive:
            arrays = {
                # Reading a member whole is what checks its CRC.
                name.removesuffix(".npy"): np.load(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
        if archive.comment != _header(key, arrays):
            raise ValueError("it holds another cell or format, or only part of one")
        return arrays

    def _path(self, key: str) -> Path:
        return self.folder / f"{key[:32]}.npz"


def _header(key: str, arrays: Arrays) -> bytes:
    return f"gi-eval cell, format {FORMAT}, key {key}, {len(arrays)} arrays".encode()


def as_json(value: object) -> arrays.Ints:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_json(stored: NDArray[Any]) -> Any:
    return json.loads(stored.tobytes())
