"""Finding and unpacking the files of a corpus: a path, folder, glob, archive or standard input."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, Any

from gi_eval.data.notes import Level, Note
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document, decode
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.files import RUN_MARKER, note_input

# Given the name of an archive and its members, those to read.
Chooser = Callable[[str, list[str]], list[str]]
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
# Of Microsoft's formats, and of OpenDocument.
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_MOST_LAYERS = 4
_BLOCK = 2**22
# A distribution often holds one text several ways. The first suffix present is the one read.
_TREE_SUFFIXES = (".mrg", ".tbf", ".conllu", ".conll", ".psd", ".cha")
_PACKED = re.compile(r"(\.(gz|bz2|xz|zip|tar|tgz))+$")
_BACKUPS = ("~", ".bak", ".orig")
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_DOCUMENTATION = re.compile(
    r"(?i:readme.*|(licen[sc]e|copying|changelog)(\..*)?|.*\.(md|log|pdf|dtd))"
    r"|(LICEN[SC]E|COPYING|CHANGELOG).*"
)
_NOT_A_MEMBER = "no part of the named corpus"
_OTHER_SECTION = "outside --sections"
_OTHER_SPLIT = "not the strings or labels of this split"
FLARE_FILES = ("labels.txt", "main.tok")
_NAMES_SHOWN = 3
_SECTION = re.compile(r"wsj_(\d\d)\d\d[^/]*$|(?:^|/)(\d\d)/(?!wsj_)[^/]*$", re.IGNORECASE)


class Unpacker:
    """Reads the files of one corpus, which together may not pass `limits.INPUT_BYTES`."""

    def __init__(self, choose: Chooser) -> None:
        self._choose = choose
        self._allowance = limits.INPUT_BYTES

    def read(self, name: str, file: IO[bytes], layer: int = 0) -> Iterator[tuple[str, bytes]]:
        if layer > _MOST_LAYERS:
            raise InputError(f"{name}: archives nested past the limit of {_MOST_LAYERS} layers")
        data = self._read_all(name, file)
        try:
            yield from self._unpack(name, data, layer + 1)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{name}: the archive cannot be unpacked: {error}") from None

    def _unpack(self, name: str, data: bytes, layer: int) -> Iterator[tuple[str, bytes]]:
        opener = next((f for magic, f in _COMPRESSED.items() if data.startswith(magic)), None)
        if opener:
            yield from self.read(name, opener(io.BytesIO(data)), layer)
        elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                names = [member.filename for member in archive.infolist() if not member.is_dir()]
                if not _OFFICE_PARTS.isdisjoint(names):
                    raise InputError(f"{name} is an office document; save it as CSV or plain text")
                for member in self._choose(name, names):
                    yield from self.read(f"{name}/{member}", archive.open(member), layer)
        elif data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]:
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                members = {member.name: member for member in tar if not member.isdir()}
                for member in self._choose(name, list(members)):
                    yield from self.read(f"{name}/{member}", _open(tar, members[member]), layer)
        else:
            yield name, data

    def _read_all(self, name: str, file: IO[bytes]) -> bytes:
        content = io.BytesIO()
        while block := file.read(_BLOCK):
            self._allowance -= len(block)
            if self._allowance < 0:
                raise InputError(
                    f"{name}: the input is past the limit of {limits.INPUT_BYTES >> 20} MiB, "
                    "counted after unpacking"
                )
            content.write(block)
        return content.getvalue()


def _open(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    """Open a member of a tar archive. A link is followed within the archive."""
    try:
        file = tar.extractfile(member)
    except KeyError:
        file = None
    if file is None:
        raise tarfile.ExtractError(f"{member.name} is neither a file nor a link to one inside it")
    return file


@dataclass
class Sources:
    """Reads files in a fixed order, and remembers what it passed over."""

    encoding: str | None = None
    sections: str | None = None
    members: str = "*"
    # What messages call a location, where its path on this machine is no concern of the reader's.
    aliases: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    # The files of a folder or archive that were not read, each with the reason.
    passed_over: dict[str, str] = field(default_factory=dict, init=False)
    _sections_found: set[int] = field(default_factory=set, init=False)

    def read(self, *locations: str | Path) -> list[Document]:
        unpacker = Unpacker(self._choose)
        documents = [
            decode(self._shown(name), raw, self.encoding)
            for location in map(str, locations)
            for name, raw in self._files(location, unpacker)
        ]
        if self.sections and (missing := parse_sections(self.sections) - self._sections_found):
            raise InputError(
                f"--sections {self.sections}: {locations[0]} has no file of section "
                f"{', '.join(f'{n:02d}' for n in sorted(missing))} "
                "(a file such as wsj_0201.mrg, or one in a folder named 02)"
            )
        self._note_passed_over(str(locations[0]))
        if not documents:
            cause = f"no sentences in {locations[0]}: it holds no data file"
            raise InputError(". ".join([cause, *map(str, self.notes)]))
        return documents

    def _files(self, location: str, unpacker: Unpacker) -> Iterator[tuple[str, bytes]]:
        note_input("/dev/stdin" if location == "-" else location)
        if location == "-":
            yield from unpacker.read("standard input", sys.stdin.buffer)
            return
        try:
            for path in self._paths(location):
                note_input(path)
                with path.open("rb") as file:
                    yield from unpacker.read(str(path), file)
        except OSError as error:
            where = error.filename or location
            raise InputError(f"cannot read {where}: {error.strerror}") from None

    def _paths(self, location: str) -> list[Path]:
        path = Path(location).expanduser()
        if location and path.is_dir():
            inside = []
            for folder, _, names in os.walk(path, onerror=_raise, followlinks=True):
                note_input(folder)
                inside += [Path(folder, name).relative_to(path).as_posix() for name in names]
            runs = tuple(n.removesuffix(RUN_MARKER) for n in inside if n.endswith(f"/{RUN_MARKER}"))
            self.passed_over |= {f"{path}/{n}": "results" for n in inside if n.startswith(runs)}
            inside = [name for name in inside if not name.startswith(runs)]
            return [path / name for name in self._choose(str(path), inside, path.resolve().name)]
        matches = [path] if location and path.exists() else list(map(Path, expand(location)))
        if not matches:
            raise InputError(f"no such file or folder: {location}")
        if matches == [path]:
            labels = path.with_name(FLARE_FILES[0])
            return [labels, path] if path.name == FLARE_FILES[1] and labels.exists() else matches
        files = [file for match in matches for file in self._paths(str(match))]
        outside = [file for file in files if not self._in_sections(file.as_posix())]
        self.passed_over |= dict.fromkeys(map(str, outside), _OTHER_SECTION)
        return [file for file in files if self._in_sections(file.as_posix())]

    def _choose(self, container: str, names: list[str], folder: str = "") -> list[str]:
        """The members of a folder or archive to read, in order."""
        names = sorted(names, key=natural_order)

        def keep(test: Callable[[str], object], reason: str) -> None:
            self.passed_over |= {f"{container}/{n}": reason for n in names if not test(n)}
            names[:] = filter(test, names)

        keep(lambda name: fnmatchcase(name, self.members), _NOT_A_MEMBER)
        keep(lambda name: not _HIDDEN.search(name), "hidden")
        keep(lambda name: not _is_documentation(name), "documentation")
        keep(lambda name: not name.lower().endswith(_BACKUPS), "backup copy")
        if split := _flare_split(container, names):
            keep(split.__contains__, _OTHER_SPLIT)
        present = set(map(_kind, names))
        if kind := next((suffix for suffix in _TREE_SUFFIXES if suffix in present), None):
            keep(lambda name: _kind(name) == kind, f"not a {kind} file")
        if self.sections and any("wsj_" in name.lower() for name in names):
            keep(lambda name: "wsj_" in name.lower(), _OTHER_SECTION)
        keep(lambda name: self._in_sections(f"{folder}/{name}"), _OTHER_SECTION)
        return names

    def _shown(self, name: str) -> str:
        location = next((each for each in self.aliases if name.startswith(each)), None)
        return name.replace(location, self.aliases[location], 1) if location else name

    def _note_passed_over(self, location: str) -> None:
        self.passed_over = {self._shown(name): why for name, why in self.passed_over.items()}
        asked_for = (_NOT_A_MEMBER, _OTHER_SECTION, _OTHER_SPLIT)
        files = [(name, why) for name, why in self.passed_over.items() if why not in asked_for]
        if not files:
            return
        shown = ", ".join(f"{Path(name).name} ({why})" for name, why in files[:_NAMES_SHOWN])
        rest = " and more; `gi-eval corpus --files` lists them" if len(files) > _NAMES_SHOWN else ""
        where = self._shown(location)
        may_be_data = any(why not in ("hidden", "documentation") for _, why in files)
        text = f"Passed over {plural(len(files), 'file')} in {where}: {shown}{rest}."
        self.notes.append(Note(text, Level.FIGURE if may_be_data else Level.RECORD))

    def _in_sections(self, name: str) -> bool:
        if not self.sections:
            return True
        found = _SECTION.search(name)
        section = int(found[1] or found[2]) if found else -1
        self._sections_found.add(section)
        return section in parse_sections(self.sections)


def _flare_split(container: str, names: list[str]) -> list[str]:
    """The files of the outermost split: FLaRe keeps a language's tests below its training data."""
    folders = [name.removesuffix("main.tok") for name in names if name.endswith("main.tok")]
    splits = [folder for folder in folders if f"{folder}labels.txt" in names]
    outermost = [split for split in splits if not any(map(split.startswith, {*splits} - {split}))]
    if len(outermost) > 1:
        raise InputError(f"{container} holds several splits; name one, such as {outermost[0]}")
    return [split + name for split in outermost for name in FLARE_FILES]


def _kind(name: str) -> str:
    """A file's suffix under any compression.

    >>> _kind("02/wsj_0201.MRG.gz")
    '.mrg'
    """
    return PurePosixPath(_PACKED.sub("", name.lower())).suffix


def _is_documentation(name: str) -> bool:
    """Whether a file is a README, a licence or the like.

    >>> [_is_documentation(n) for n in ("LICENSE-CC", "license_terms.txt", "license.mrg")]
    [True, False, False]
    """
    return bool(_DOCUMENTATION.fullmatch(name.split("/")[-1])) and _kind(name) not in _TREE_SUFFIXES


def expand(pattern: str) -> list[str]:
    """The paths that match a glob, in natural order."""
    matches = glob.glob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207
    return sorted(matches, key=natural_order)


def natural_order(name: str) -> tuple[list[str], str]:
    """A key that sorts the numbers in names by their values.

    >>> sorted(["10.xml", "9.xml"], key=natural_order)
    ['9.xml', '10.xml']
    """
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), name).split("/"), name


def parse_sections(text: str) -> set[int]:
    """The sections that --sections names.

    >>> sorted(parse_sections("02-04,23"))
    [2, 3, 4, 23]
    """
    sections: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d\d?)(?:-(\d\d?))?\s*", part)
        if not found or int(found[2] or 99) < int(found[1]):
            raise InputError(f"--sections takes numbers and ranges, as in 02-21,23; not {text!r}")
        sections.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return sections


def _raise(error: OSError) -> None:
    raise error
