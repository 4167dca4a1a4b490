"""Any program that reads and writes files, named by command lines with placeholders."""

import json
import re
import shlex
import shutil
from contextlib import chdir
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np

from gi_eval.automata.core.wfa import WFA, automaton_in
from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus, Selection
from gi_eval.data.decoding import Decoder
from gi_eval.data.parses import Parses
from gi_eval.data.protocol import Protocol
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InducerError, InputError, require_choice, unknown
from gi_eval.formats.base import Parsed
from gi_eval.formats.registry import FORMATS, write
from gi_eval.formats.shared import python_trees
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.inducers.base import BuiltIn
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.model import numbers_in
from gi_eval.inducers.outside.dependencies import Dependencies, named_in
from gi_eval.inducers.outside.process import quote_stderr, run_program
from gi_eval.inducers.outside.python import NO_DISTANCES
from gi_eval.loading.pairing.predictions import MissingPrediction, Tolerance, read_predictions
from gi_eval.loading.sources import Sources
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import TEMPORARY_PREFIX, copy_folder

_AS_GIVEN = Protocol("as given", "", punctuation="keep", min_length=0, keep_case=True)
_UNBIASED = Decoder()
OF_TRAINING = frozenset({"train", "train_tags", "brackets", "trees", "dev", "labels"})
_OTHERS = ("input", "tags", "output", "seed", "model", "workdir", "diagnostics")
_NAMES = (*sorted(OF_TRAINING), *_OTHERS)
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
# Quoted text, a backslash that a shell needs, or one that can only be part of a Windows path.
_BACKSLASH = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\[^\w.]|(\\)""")
_ANSWERS = {"1": True, "true": True, "+": True, "0": False, "false": False, "-": False}


@dataclass
class Command:
    """Any program, run without a shell; it reads and writes the files that its commands name."""

    run: Annotated[str, "command that trains and parses, with {train} {input} {output} ..."] = ""
    train: Annotated[str, "command that trains once, and writes into the folder {model}"] = ""
    parse: Annotated[str, "command that parses {input} with what `train` wrote"] = ""
    log_prob: Annotated[str, "command that writes ln P of each line of {input}"] = ""
    depends_on: Annotated[str, "the files and folders that it reads, with spaces between"] = ""
    timeout: Annotated[float, "seconds allowed for one call"] = 3600.0
    format: Annotated[str | None, "format of its output; none is detected"] = None
    directory: Annotated[str, "the folder that its commands run in"] = "."
    accepts: Annotated[str, "command that writes 1 or 0 for each line of {input}"] = ""
    automaton: Annotated[str, "command that writes its automaton: JSON, AT&T text or .dot"] = ""
    whole_text: Annotated[bool, "log_prob merges no words, and includes the end"] = False

    def __post_init__(self) -> None:
        if self.run and self.parse:
            raise InputError("give run, or else train and parse; run and parse are the same step")
        if not self.run + self.parse + self.log_prob + self.accepts + self.automaton:
            raise InputError("give the program, as in 'command:run=./parse {input} {output}'")
        if not self.timeout > 0:
            raise InputError(f"timeout must be more than 0, not {self.timeout}")
        if not Path(self.directory).expanduser().is_dir():
            raise InputError(f"directory names {self.directory}, which is not a folder")
        if self.format is not None:
            require_choice("format", self.format, FORMATS)

    def inducer(self) -> "Program":
        """The inducer with these options. They stand apart, as some are named like its methods."""
        return Program(self)


class Program(BuiltIn):
    """The inducer that runs the commands of a `Command`."""

    def __init__(self, options: Command) -> None:
        self._options, self._directory = options, Path(options.directory).expanduser().resolve()
        texts = {"train": options.train, "parse": options.run or options.parse}
        texts |= {step: getattr(options, step) for step in ("log_prob", "accepts", "automaton")}
        self._steps = {
            step: Template.of(text, self._directory) for step, text in texts.items() if text
        }
        self._uses = frozenset().union(*(template.uses for template in self._steps.values()))
        self.supervision = "required" if self._uses & {"brackets", "trees"} else "none"
        self._transductive = not (options.train or self._uses & {"train", "brackets", "trees"})
        self._transductive &= "parse" in self._steps
        self._files: dict[str, str] = {}
        self._workdir: Path | None = None

    def traits(self) -> Traits:
        asks = {"dev": {"dev"}, "workdir": {"workdir"}, "tags": {"trees", "train_tags"}}
        asks["labels"] = {"labels"}
        later = [t.uses for step, t in self._steps.items() if step != "train"]
        return replace(
            Traits.of(self),
            transductive=self._transductive,
            fit_takes=frozenset(name for name, files in asks.items() if files & self._uses),
            parse_takes_tags="tags" in self._uses,
            has_log_prob="log_prob" in self._steps,
            whole_text=self._options.whole_text,
            has_parse="parse" in self._steps,
            has_accepts="accepts" in self._steps,
            has_automaton="automaton" in self._steps,
            needs_labels="labels" in self._uses,
            uses_seed="seed" in self._uses,
            learns=bool(self._steps.keys() & {"parse", "train"} or self._uses & OF_TRAINING),
            can_save="train" in self._steps and not any(uses & OF_TRAINING for uses in later),
        )

    def dependencies(self) -> Dependencies:
        with chdir(self._directory):
            code, words = named_in(template.argv for template in self._steps.values())
            return Dependencies.of(code, words, Template.split(self._options.depends_on))

    def fit(
        self,
        sentences: Strings,
        seed: int,
        brackets: Brackets | None = None,
        tags: Strings | None = None,
        dev: Strings | None = None,
        workdir: Path | None = None,
        labels: Bools | None = None,
    ) -> dict[str, float]:
        self.seed, self._training, self._tags, self._workdir = seed, sentences, tags, workdir
        writers = {
            "train": lambda: self._lines(sentences),
            "train_tags": lambda: self._lines(_required(tags, "{train_tags} needs gold tags")),
            "dev": lambda: self._lines(dev) if dev else "",
            "labels": lambda: "".join(f"{int(x)}\n" for x in (() if labels is None else labels)),
        }
        if brackets:
            trees = Parsed(range(len(sentences)), sentences, brackets.positive, tags)
            writers["trees"] = lambda: write(trees, "ptb")
            writers["brackets"] = lambda: _signed_spans(sentences, brackets)
        for name in self._uses & OF_TRAINING:
            # With no trees to give, {trees} and {brackets} hold the plain sentences.
            self._files[name] = writers.get(name, writers["train"])()
        if "train" in self._steps:
            self._call("train", sentences, tags)
        return self._diagnostics()

    def parse(
        self, sentences: Strings, tags: Strings | None = None, decoder: Decoder = _UNBIASED
    ) -> Parses:
        """Parse. A program with no training file learns from its input, so it gets both there."""
        if "parse" not in self._steps:
            return Parses(Spans.empty(len(sentences)))
        if not self._transductive or sentences.digest == self._training.digest:
            return self._parsed(sentences, tags, decoder)
        both, known = Strings.concat([self._training, sentences]), len(self._training)
        keys = both.keys()
        first_row = {key: row for row, key in reversed(list(enumerate(keys)))}
        rows = np.array([first_row[key] for key in keys[known:]], np.int64)
        given = np.union1d(np.arange(known), rows)
        all_tags = Strings.concat([self._tags, tags]).take(given) if self._tags and tags else None
        parses = self._parsed(both.take(given), all_tags, decoder)
        return parses.take(np.searchsorted(given, rows), both.lengths[given])

    def log_prob(self, sentences: Strings, tags: Strings | None = None) -> list[str]:
        output = self._call("log_prob", sentences, tags)
        return Sources().read(output)[0].text.split()

    def accepts(self, strings: Strings, tags: Strings | None = None) -> list[bool]:
        words = Sources().read(self._call("accepts", strings, tags))[0].text.lower().split()
        for word in set(words) - _ANSWERS.keys():
            raise InducerError(f"accepts wrote {word[:80]!r}; each answer must be 1 or 0")
        return [_ANSWERS[word] for word in words]

    def automaton(self) -> WFA:
        output = self._call("automaton", Strings.from_lists([]), None)
        try:
            return automaton_in(Sources(aliases={str(output): "its output"}).read(output)[0])
        except InputError as error:
            raise InducerError(f"automaton: {error}") from None

    def save(self, folder: Any) -> None:
        super().save(folder)
        copy_folder(self._folder / "model", Path(folder, "model"))

    def load(self, folder: Any) -> None:
        super().load(folder)
        shutil.copytree(Path(folder, "model"), self._folder / "model", dirs_exist_ok=True)

    def close(self) -> None:
        if "_temporary" in vars(self):
            self._temporary.cleanup()

    @cached_property
    def _temporary(self) -> TemporaryDirectory[str]:
        temporary = TemporaryDirectory(prefix=TEMPORARY_PREFIX, ignore_cleanup_errors=True)
        for name in ("model", "workdir"):
            Path(temporary.name, name).mkdir()
        return temporary

    @property
    def _folder(self) -> Path:
        return Path(self._temporary.name)

    def _lines(self, sentences: Strings) -> str:
        """A program that writes trees gets no brackets as words; any other gets the symbols."""
        shown = sentences.map(_without_brackets) if "parse" in self._steps else sentences
        return write(Parsed(range(len(sentences)), shown), "text")

    def _call(self, step: str, sentences: Strings, tags: Strings | None) -> Path:
        """Run one of its commands, and return the file that holds the output."""
        template, folder = self._steps[step], self._folder
        files = {name: text for name, text in self._files.items() if name in template.uses}
        files["input"] = self._lines(sentences)
        if "tags" in template.uses:
            files["tags"] = self._lines(_required(tags, "{tags} needs gold tags"))
        for name, text in files.items():
            (folder / name).write_bytes(text.encode())
        (folder / "output").unlink(missing_ok=True)
        values = {name: str(folder / name) for name in template.uses} | {"seed": str(self.seed)}
        values |= {"workdir": str(self._workdir)} if self._workdir else {}
        streams = (folder / "input", folder / "out", folder / "out-errors")
        run_program(template.filled(values), self._directory, *streams, self._options.timeout)
        return folder / ("output" if "output" in template.uses else "out")

    def _parsed(self, sentences: Strings, tags: Strings | None, decoder: Decoder) -> Parses:
        output, program = self._call("parse", sentences, tags), self._steps["parse"].argv[0]
        given = python_trees.read(sentences, "its input", ReadOptions())
        corpus = Corpus.clean("its input", given, _AS_GIVEN, Selection())
        try:
            documents = Sources(aliases={str(output): "its output"}).read(output)
            decoding = ReadOptions(seed=decoder.seed, bias=decoder.bias)
            tolerance = Tolerance(lenient=decoder.lenient)
            found = read_predictions(corpus, documents, self._options.format, decoding, tolerance)
            if found.unfit and (found.unfit.total or found.parses.heads is not None):
                raise InputError(
                    "its output has other words or sentences than its input; save that to a file, "
                    "and give the file to `gi-eval score`"
                )
            if found.bias != decoder.bias:
                raise InputError(NO_DISTANCES)
        except InputError as error:
            cause = error.cause if isinstance(error, MissingPrediction) else str(error)
            cause = cause.replace(str(output), "its output")
            stderr = quote_stderr(self._folder / "out-errors")
            raise InducerError(f"{program}: {cause}{stderr}") from None
        for note in found.notes:
            _warn_once(f"{program}: {note}")
        return replace(found.parses, diagnostics=self._diagnostics())

    def _diagnostics(self) -> dict[str, float]:
        if "diagnostics" not in self._uses or not (self._folder / "diagnostics").is_file():
            return {}
        try:
            return numbers_in(json.loads((self._folder / "diagnostics").read_bytes()))
        except (ValueError, AttributeError):
            raise InducerError('{diagnostics} must hold JSON such as {"epochs": 3}') from None


def _signed_spans(words: Strings, brackets: Brackets) -> str:
    """The text of the file {brackets}: a line of JSON for each sentence."""
    marked = zip(words.map(_without_brackets), brackets, brackets.complete, strict=True)
    return "".join(
        json.dumps({"tokens": tokens, "spans": spans, "complete": bool(complete)}) + "\n"
        for tokens, spans, complete in marked
    )


def _required(tags: Strings | None, why: str) -> Strings:
    if tags is None:
        raise InputError(f"{why}, and the corpus has none")
    return tags


def _without_brackets(word: str) -> str:
    """A word with its round brackets spelt out, which a program can put in a tree as it is."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


@dataclass(frozen=True)
class Template:
    argv: list[str]
    uses: frozenset[str]

    @classmethod
    def of(cls, text: str, directory: Path) -> "Template":
        argv = cls.split(text)
        if not argv or not _is_runnable(argv[0], directory):
            raise InputError(f"the program {''.join(argv[:1])} is not found or not executable")
        found = frozenset(_PLACEHOLDER.findall(text))
        for name in found.difference(_NAMES):
            # Braces also belong to awk and the like, so only a near miss is a mistake.
            if get_close_matches(name, _NAMES, cutoff=0.75):
                raise unknown("placeholder", name, _NAMES)
        return cls(argv, found.intersection(_NAMES))

    @staticmethod
    def split(text: str) -> list[str]:
        r"""Split a command line into arguments.

        As a shell would, but a backslash before a letter, digit or dot stays.

        >>> print(*Template.split(r"C:\new\run.exe a\ b 'c d'"), sep="|")
        C:\new\run.exe|a b|c d
        """
        try:
            return shlex.split(_BACKSLASH.sub(lambda m: m[0] * (2 if m[1] else 1), text))
        except ValueError as error:
            raise InputError(f"{text} cannot be split into arguments: {error}") from None

    def filled(self, values: dict[str, str]) -> list[str]:
        return [_PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), word) for word in self.argv]


def _is_runnable(program: str, directory: Path) -> bool:
    is_bare_name = Path(program).name == program
    return bool(shutil.which(program if is_bare_name else str(directory / program)))
