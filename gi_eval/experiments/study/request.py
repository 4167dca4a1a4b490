"""What was asked for, from a file or from arguments, and the file that asks for it again."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.spans import NO_LABEL
from gi_eval.errors import InputError, errors_in
from gi_eval.experiments.study.schema import StudyFile, read_settings
from gi_eval.formats.base import Parsed
from gi_eval.formats.registry import write
from gi_eval.formats.shared.python_trees import is_tree
from gi_eval.inducers.config import spec_of_built_in
from gi_eval.options.automata import Classes
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.study import Study


@dataclass(frozen=True)
class Request:
    study: StudyFile
    file: Path | None
    # The folder that the study's relative paths start from.
    directory: Path
    # The Python corpora and inducers that some of the study's names stand for.
    objects: dict[str, Any]
    overridden: bool

    @classmethod
    def of(cls, corpora: object, inducers: object, arguments: Mapping[str, Any]) -> "Request":
        """From the arguments of `run`, which override the keys of an experiment file."""
        objects: dict[str, Any] = {}

        def named(item: Any, name: str) -> Any:
            if isinstance(item, str | dict | os.PathLike):
                return _plain(item)
            while name in objects:
                name += " "
            objects[name] = item
            return name

        sources = as_list(corpora)
        if sources and (
            is_tree(sources[0]) or (isinstance(sources[0], list) and isinstance(sources[0][0], str))
        ):
            sources = [sources]
        sources = [named(source, "python-list") for source in sources]
        settings = {key: _plain(value) for key, value in arguments.items()}
        for key in settings.keys() & {"train", "dev"}:
            settings[key] = named(arguments[key], f"python-{key}")
        if classes := {key: settings.pop(key) for key in declared(Classes) if key in settings}:
            table = settings.get("bounds", True)
            settings["bounds"] = classes | table if isinstance(table, dict) else table and classes
        specs = [named(spec_of_built_in(i) or i, _import_path(i)) for i in as_list(inducers)]
        if specs or isinstance(inducers, list):
            settings["inducers"] = specs
        files = [Path(s) for s in sources if isinstance(s, str) and s.lower().endswith(".toml")]
        if not files:
            study = StudyFile.of(settings | {"corpora": sources})
            return cls(study, None, _directory(Path.cwd(), study), objects, True)
        if len(sources) > 1:
            raise InputError(f"{files[0]} names its own corpora; give it alone")
        stored = read_settings(files[0])
        if isinstance(stored.get("bounds"), dict) and isinstance(settings.get("bounds"), dict):
            settings["bounds"] = stored["bounds"] | settings["bounds"]
        with errors_in(files[0]):
            study = StudyFile.of(stored | settings)
            directory = _directory(files[0].resolve().parent, study)
        return cls(study, files[0].resolve(), directory, objects, bool(settings))

    def files_to_repeat(
        self, target: Path, corpora: list[Corpus], inducers: list[list[str]]
    ) -> dict[str, str]:
        """The experiment file, and a copy of any corpus that has no file."""
        beside = target.with_name(f"{target.stem}-with-options.toml")
        if self.file in (target.resolve(), beside.resolve()):
            # The file is the user's now, and may have been edited.
            if not self.overridden or self.file == beside.resolve():
                return {}
            target = beside
        files, entries = {}, list(self.study.corpora)
        for index, (source, reading) in enumerate(self.study.corpora):
            if source == "-" or source in self.objects:
                read = corpora[index].source
                to = "ptb" if read.has_trees else "text" if read.labels is None else "stamina"
                name = f"corpus-{index + 1}.{'mrg' if to == 'ptb' else 'txt'}"
                files[name] = _as_read(corpora[index], to)
                path = os.path.relpath(target.parent.resolve() / name, self.directory)
                entries[index] = (path, reading | {"from_format": to})
        same_everywhere = bool(inducers) and all(specs == inducers[0] for specs in inducers)
        directory = os.path.relpath(self.directory, target.parent.resolve())
        # A suite is written out, since a later release may change it.
        spelt_out = {"suite": None} if same_everywhere else {}
        study = StudyFile(
            narrowed(Study, self.study.options, directory=directory, **spelt_out),
            entries,
            [*inducers[0]] if same_everywhere else self.study.inducers,
            self.study.languages,
        )
        header = f"# Repeat or resume with: gi-eval run {target.name}\n"
        if self.objects:
            header += (
                "# This run was given Python objects, whose settings are not here. First name\n"
                "# each such inducer as file.py:Class:key=value, and add each corpus's options.\n"
            )
        return files | {target.name: header + study.to_toml()}


def _directory(start: Path, study: StudyFile) -> Path:
    directory = (start / study.options["directory"]).resolve()
    if not directory.is_dir():
        raise InputError(f"directory: no such folder: {directory}")
    return directory


def _as_read(corpus: Corpus, format_name: str) -> str:
    source = corpus.source
    if format_name == "stamina" and source.labels is not None:
        rows = zip(source.labels.tolist(), source.words, strict=True)
        return "".join(" ".join(["?+-"[label], *symbols]) + "\n" for label, symbols in rows)
    nodes, _ = source.project(source.positions(np.ones_like(corpus.kept)))
    tags = source.tags.map(lambda tag: tag or NO_LABEL)
    return write(Parsed(range(len(source)), source.words, nodes, tags), format_name)


def _import_path(inducer: object) -> str:
    kind = inducer if isinstance(inducer, type) else type(inducer)
    return f"{kind.__module__}:{kind.__qualname__}"


def _plain(value: Any) -> Any:
    """A Python value as TOML would have given it."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    if hasattr(value, "tolist"):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
