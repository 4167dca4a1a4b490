"""The corpora that have names: where their files are found, and downloading them once."""

import logging
import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from gi_eval.errors import InputError, unknown
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log, progress_bar
from gi_eval.runtime.files import TEMPORARY_PREFIX

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package; a checkout keeps it beside.
CORPORA = _PACKAGE / "_corpora" if (_PACKAGE / "_corpora").is_dir() else _PACKAGE.parent / "corpora"
_NLTK_FOLDER = "nltk_data/"
_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
_NLTK_INDEX = "nltk_data/index.xml"
_TIMEOUT_SECONDS = 30
_RETRIES = 2
_FINAL_STATUSES = (401, 403, 404, 410)
_CUT_OFF = f"the transfer was cut off, at the last of {_RETRIES + 1} tries"


@dataclass(frozen=True)
class RemoteFile:
    """A corpus file that can be downloaded.

    `path` is its place in GI_EVAL_DATA and under GI_EVAL_MIRROR. A file without a checksum is one
    of NLTK's, whose index has it.
    """

    path: str
    url: str
    # The index may give `md5:...` in its place.
    sha256: str = ""
    size: int = 0

    @property
    def address(self) -> str:
        mirror = os.environ.get("GI_EVAL_MIRROR", "").rstrip("/")
        return f"{mirror}/{self.path}" if mirror else self.url


@dataclass(frozen=True)
class NamedCorpus:
    summary: str
    credit: str = ""
    parts: dict[str, RemoteFile] = field(default_factory=dict)
    members: str = "*"
    encoding: str | None = None
    grammar: str = ""
    size: int = 0
    seed: int = 0


@cache
def entries() -> dict[str, NamedCorpus]:
    listed = tomllib.loads((CORPORA / "catalogue.toml").read_text(encoding="utf-8"))
    for entry in listed.values():
        entry["parts"] = {name: RemoteFile(**file) for name, file in entry.get("parts", {}).items()}
    return {name: NamedCorpus(**entry) for name, entry in listed.items()}


def lookup(name: str) -> tuple[NamedCorpus, list[RemoteFile]] | None:
    """The entry called `name` and the files that it needs, or None if it is not a name."""
    family, colon, part = name.partition(":")
    if entry := entries().get(name):
        return entry, list(entry.parts.values())
    if family == "nltk" and colon:
        if not re.fullmatch(r"\w[\w.-]*", part):
            raise InputError(f"{name}: expected the name of an NLTK corpus, as in nltk:cess_esp")
        path = f"{_NLTK_FOLDER}corpora/{part}.zip"
        for entry in entries().values():
            if [file.path for file in entry.parts.values()] == [path]:
                return entry, list(entry.parts.values())
        url = f"{_NLTK}/packages/corpora/{part}.zip"
        return NamedCorpus(f"NLTK's corpus {part}"), [RemoteFile(path, url)]
    if entry := entries().get(family):
        parts = entry.parts if len(entry.parts) > 1 else {}
        if part not in parts:
            raise unknown(f"part of {family}", part, parts)
        return entry, [parts[part]]
    return None


def locate(name: str, file: RemoteFile) -> Path:
    """A local copy of `file`, downloaded if there is none."""
    data = os.environ.get("GI_EVAL_DATA")
    if data and (found := _present(Path(data).expanduser() / file.path)):
        return found
    from platformdirs import user_cache_path

    # The cache is filled only when NLTK's path has no copy, and is far quicker to ask.
    cached = Path(os.environ.get("GI_EVAL_CACHE") or user_cache_path("gi-eval")) / file.path
    if cached.is_file():
        return cached
    if file.path.startswith(_NLTK_FOLDER):
        import nltk.data

        for folder in nltk.data.path:
            if found := _present(Path(folder) / file.path.removeprefix(_NLTK_FOLDER)):
                return found
    _download(name, file, cached)
    return cached


def _present(path: Path) -> Path | None:
    """The file, or the folder that NLTK unpacks it to."""
    try:
        if path.is_file():
            return path
        unpacked = path.with_suffix("")
        return unpacked if path.suffix == ".zip" and unpacked.is_dir() else None
    except PermissionError:
        return None


class _PassingError(ValueError):
    """A failure that may not recur. Pooch tries again after a ValueError, not an OSError."""


def _download(name: str, file: RemoteFile, target: Path) -> None:
    """Download a corpus file, and check its size and checksum."""
    try:
        file = file if file.sha256 else _as_listed(file)
        log.info(f"downloading {file.address}")
        _fetch(file, target)
    except (OSError, _PassingError, ElementTree.ParseError) as error:
        raise InputError(
            f"{name} is not on this machine and could not be downloaded ({error}). "
            f"Put {file.address} at {target}, or at {file.path} in a folder that GI_EVAL_DATA names"
        ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(
            f"{file.address} has the wrong checksum (expected {file.sha256}) and was not kept"
        ) from None


def _as_listed(file: RemoteFile) -> RemoteFile:
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX) as folder:
        index = Path(folder) / "index.xml"
        _fetch(RemoteFile(_NLTK_INDEX, f"{_NLTK}/index.xml"), index)
        packages = ElementTree.parse(index).iter("package")
    corpora = {item.get("id", ""): item for item in packages if item.get("subdir") == "corpora"}
    if (package := Path(file.path).stem) not in corpora:
        raise unknown("NLTK corpus", package, sorted(corpora))
    listed = corpora[package].attrib
    size = listed.get("size", "")
    checksum = listed.get("sha256_checksum") or f"md5:{listed.get('checksum')}"
    return replace(file, sha256=checksum, size=int(size) if size.isdecimal() else 0)


def _fetch(file: RemoteFile, target: Path) -> None:
    if not file.address.startswith(("http://", "https://")):
        raise OSError(f"{file.address!r} is not an http or https address")

    target.parent.mkdir(parents=True, exist_ok=True)
    import pooch

    store = pooch.Pooch(
        target.parent,
        base_url="",
        registry={target.name: file.sha256 or None},
        urls={target.name: file.address},
        retry_if_failed=_RETRIES,
    )
    level = pooch.get_logger().level
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        store.fetch(target.name, downloader=partial(_transfer, file.size))
    finally:
        pooch.get_logger().setLevel(level)


def _transfer(size: int, url: str, output: str, _: object) -> None:
    """One attempt. Pooch's own downloader has no limit on size, and retries a missing file."""
    import requests

    with (
        requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response,
        Path(output).open("wb") as stream,
        progress_bar("downloading", size) as advance,
    ):
        if response.status_code in _FINAL_STATUSES:
            raise OSError(f"{response.status_code} {response.reason}")
        response.raise_for_status()
        try:
            for block in response.iter_content(2**14):
                advance(stream.write(block))
                if stream.tell() > limits.INPUT_BYTES:
                    raise OSError(f"it is past the limit of {limits.INPUT_BYTES >> 20} MiB")
        except requests.RequestException:
            raise _PassingError(_CUT_OFF) from None
        announces_end = any(
            key in response.headers for key in ("Content-Length", "Transfer-Encoding")
        )
        if not announces_end and stream.tell() < size:
            raise _PassingError(_CUT_OFF)
