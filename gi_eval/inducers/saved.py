"""A saved model: a folder with `model.json`, and the inducer's own files under `state`."""

import hashlib
import io
import json
import shutil
import uuid
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

from gi_eval.data.arrays import Ints
from gi_eval.data.strings import Strings, lower_cased
from gi_eval.errors import GiEvalError, InputError
from gi_eval.runtime.files import content_hash, copy_folder
from gi_eval.version import __version__

FORMAT = 1
MANIFEST, STATE, SENTENCES, CODE = "model.json", "state", "sentences.npy", "spelling.json"
T = TypeVar("T")


class SavedModel(msgspec.Struct, frozen=True, kw_only=True):
    """The content of `model.json`. `inducer` and `options` make the object that loads the state."""

    format: int = FORMAT
    tool: str = "gi-eval"
    version: str = __version__
    inducer: str
    options: dict[str, str]
    tokens: Literal["words", "tags"]
    punctuation: Literal["hidden", "shown"]
    case: Literal["protocol", "kept"] = "protocol"
    bias: float = 0.0
    protocol: str
    # The signature of the training corpus.
    trained_on: str
    gold_tags: bool
    gold_trees: bool
    diagnostics: dict[str, float]
    # For a class or program: the working folder of its training, and a hash of its code then.
    directory: str = ""
    code: str = ""
    # A hash of each of its other files. Models of release 0.2.0 have none.
    files: dict[str, str] = {}
    # Where it was read from; not stored.
    path: str = ""

    @property
    def folder(self) -> Path:
        return Path(self.path)

    @property
    def state(self) -> Path:
        return self.folder / STATE

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "SavedModel":
        return msgspec.convert(fields, cls)

    @classmethod
    def read(cls, folder: Path) -> "SavedModel":
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if (found := fields["format"]) == FORMAT:
                return cls.of(fields | {"path": str(folder.resolve())})._checked()
        except OSError as error:
            raise InputError(
                f"{folder} holds no saved model ({MANIFEST}: {error.strerror}); "
                "`gi-eval train` makes one"
            ) from None
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged ({error}); train it again") from None
        raise InputError(f"{folder} has format {found}, and this gi-eval reads {FORMAT}; upgrade")

    def write(self, folder: Path, state: Path, training: Strings, shared_code: object) -> None:
        """Write the model. An earlier one in `folder` stays whole until the new one is."""
        require_replaceable(folder)
        folder = folder.resolve()
        staged, earlier = (folder.with_name(f".{uuid.uuid4().hex}") for _ in range(2))
        fields = {key: v for key, v in msgspec.structs.asdict(self).items() if key != "path"}
        try:
            copy_folder(state, staged / STATE)
            np.save(staged / SENTENCES, np.unique(sentence_hashes(training)))
            if shared_code:
                (staged / CODE).write_text(json.dumps(msgspec.to_builtins(shared_code)))
            files = sorted(filter(Path.is_file, staged.rglob("*")))
            fields["files"] = {f.relative_to(staged).as_posix(): content_hash(f) for f in files}
            (staged / MANIFEST).write_text(json.dumps(fields, indent=1) + "\n", encoding="ascii")
            if folder.exists():
                shutil.copymode(folder, staged)
                folder.rename(earlier)
            staged.rename(folder)
        except OSError as error:
            raise GiEvalError(f"cannot write {folder}: {error.strerror or error}") from None
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        shutil.rmtree(earlier, ignore_errors=True)

    def _checked(self) -> "SavedModel":
        for name, expected in self.files.items():
            if content_hash(self.folder / name) != expected:
                raise InputError(
                    f"{self.folder / name} is missing, damaged or of another model; train it again"
                )
        return self

    @property
    def has_shared_code(self) -> bool:
        return CODE in self.files

    def shared_code(self, kind: type[T]) -> T | None:
        """What `--metric compression` needs of the training text, if it was saved."""
        if not self.has_shared_code:
            return None
        return msgspec.convert(json.loads((self.folder / CODE).read_bytes()), kind)

    def count_seen(self, *readings: Strings) -> int:
        """How many of the sentences the model was trained on, in any of these readings."""
        try:
            seen = np.load(io.BytesIO((self.folder / SENTENCES).read_bytes()), allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"{self.folder / SENTENCES} is damaged ({error})") from None
        return int(np.isin(list(map(sentence_hashes, readings)), seen).any(axis=0).sum())


def require_replaceable(folder: Path) -> None:
    """Refuse a folder unless it is empty, or holds a saved model and nothing else."""
    if not folder.exists():
        return
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if not folder.is_dir() or (names and names - {CODE} != {MANIFEST, STATE, SENTENCES}):
        raise InputError(f"{folder} exists and is not just a saved model; choose another folder")


def sentence_hashes(sentences: Strings) -> Ints:
    lines = (lower_cased("\n".join(words)).encode(errors="replace") for words in sentences)
    return np.frombuffer(b"".join(hashlib.sha256(line).digest()[:8] for line in lines), "<u8")
