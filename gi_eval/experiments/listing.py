"""The commands `corpus` and `list`: what a treebank holds, and what gi-eval offers."""

from collections.abc import Iterator

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.empties import by_tag, looks_like_markup
from gi_eval.data.languages import LANGUAGES
from gi_eval.data.notes import Note
from gi_eval.data.protocol import PROTOCOLS
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table, Written
from gi_eval.errors import InputError
from gi_eval.formats.base import WITH_GAPS, Parsed
from gi_eval.formats.registry import FORMATS, write
from gi_eval.inducers.registry import BUILT_IN, EXTRA_OF, SAVED, plugins
from gi_eval.inducers.spec import SHARED, options_of, spell
from gi_eval.loading import catalogue
from gi_eval.loading.load import Source, open_corpus
from gi_eval.metrics.registry import METRICS
from gi_eval.options.declaration import NoOptions
from gi_eval.options.reading import CorpusCommand
from gi_eval.rademacher.registry import KINDS
from gi_eval.version import __version__

_TAGS_SHOWN = 25
_SUPERVISION = {"optional": " Takes gold trees if given any.", "required": " Needs gold trees."}
Line = tuple[str, str, str]


def describe(source: Corpus | Source, options: CorpusCommand) -> Table | Written:
    to, seed = options["to"], options["seed"]
    if options["output"] and not to:
        raise InputError("-o needs --to, the format to write")
    if options["files"] and to:
        raise InputError("give --files or --to, not both")
    corpus = open_corpus(source, options)
    if to:
        if to not in ("abbadingo", "jsonl") and not Split.whole(corpus).members.all():
            raise InputError(
                f"--to {to} has no labels, so rejected strings would pass for accepted ones; "
                "give --to abbadingo or jsonl"
            )
        text = write(Parsed.of_corpus(corpus, to), to)
        return Written(text, corpus.signature(seed), corpus.notes_on_use(to in WITH_GAPS))
    return (_files_table if options["files"] else _corpus_table)(corpus, seed)


def _corpus_table(corpus: Corpus, seed: int) -> Table:
    source = corpus.source
    dropped = source.is_not_trace & ~corpus.kept
    row: Row = {
        "corpus": corpus.name,
        "format": source.format,
        "files": len(source.files),
        "read": len(source),
        "broken": len(source.broken),
        "left_out": len(source) - len(corpus),
        "sentences": len(corpus),
        "words": int(corpus.lengths.sum()),
        "vocabulary": len(corpus.words.vocabulary),
        "tags": len(corpus.tags.vocabulary) if corpus.tags else None,
        "mean_length": float(corpus.lengths.mean()),
        "longest": int(corpus.lengths.max()),
        "constituents": corpus.gold.total if source.has_trees else None,
        "traces": int((~source.is_not_trace).sum()),
        "punctuation": int(dropped.sum()),
        "discontinuous": corpus.discontinuous,
        "passed_over": len(corpus.passed_over),
    }
    notes = corpus.notes
    has_no_letter = source.words.where(lambda word: not any(map(str.isalnum, word)))
    odd = corpus.kept & (has_no_letter | looks_like_markup(source.words))
    shown = {
        "Traces and markup removed": ~source.is_not_trace,
        "Removed as punctuation": dropped,
        "Kept, though they look like no words": odd & (not source.holds_strings),
    }
    notes[:0] = [
        f"{what}:  {by_tag(source, which, _TAGS_SHOWN)}"
        for what, which in shown.items()
        if which.any()
    ]
    return Table("corpus", [row], corpus.signature(seed), list(map(Note, notes)))


def _files_table(corpus: Corpus, seed: int) -> Table:
    """Each file that gave sentences, and each that was passed over."""
    source = corpus.source
    counts = np.bincount(source.file, minlength=len(source.files)).tolist()
    rows: list[Row] = [
        {"file": name, "read": count, "reason": None}
        for name, count in zip(source.files, counts, strict=True)
    ]
    rows += [{"file": name, "read": 0, "reason": why} for name, why in corpus.passed_over.items()]
    return Table("files", rows, corpus.signature(seed), list(map(Note, corpus.notes)))


def inventory(_: NoOptions) -> Table:
    lines = [*_corpora(), *_inducers()]
    lines += [("metric", name, _summary(METRICS[name])) for name in METRICS]
    lines += [("kind", name, _summary(KINDS[name])) for name in KINDS]
    lines += [("protocol", name, protocol.summary) for name, protocol in PROTOCOLS.items()]
    for name in FORMATS:
        written = "; also written" if FORMATS[name].is_written() else ""
        lines.append(("format", name, _summary(FORMATS[name]) + written))
    rows = [dict(zip(("kind", "name", "summary"), line, strict=True)) for line in lines]
    return Table("list", rows, f"gi-eval:{__version__}")


def _corpora() -> Iterator[Line]:
    for name, entry in catalogue.entries().items():
        parts = f"[:{'|'.join(entry.parts)}]" if len(entry.parts) > 1 else ""
        yield "corpus", name + parts, ". ".join(filter(None, (entry.summary, entry.credit)))
    for name, language in LANGUAGES.items():
        yield "corpus", name, f"Synthetic labelled strings: {language.summary}"
    yield "corpus", "nltk:NAME", "Any treebank of NLTK's collection, in a format listed here"


def _inducers() -> Iterator[Line]:
    for name in BUILT_IN:
        kind, text = BUILT_IN[name], _summary(BUILT_IN[name])
        if getattr(kind, "learns", True):
            marks = " and punctuation" if getattr(kind, "punctuation", "") == "shown" else ""
            text += f" Reads {getattr(kind, 'tokens', 'words')}{marks}."
        text += _SUPERVISION.get(getattr(kind, "supervision", ""), "")
        yield (
            "inducer",
            name,
            f"{text} Needs the extra {EXTRA_OF[name]}." if name in EXTRA_OF else text,
        )
        for key, option in options_of(kind).items():
            spec = f"{name}:{key}={spell(option.default)}"
            yield "option", spec, option.help + _listed(option.choices)
    yield "inducer", SAVED, "A model that `gi-eval train` has saved."
    yield "option", f"{SAVED}:path=", "its folder"
    for option in SHARED.values():
        yield "option", f"*:{option.name}=", option.help + _listed(option.choices)
    for name, path in plugins().items():
        yield "inducer", name, f"Installed: {path}"


def _listed(choices: tuple[str, ...]) -> str:
    return f" ({'|'.join(choices)})" if choices else ""


def _summary(described: type) -> str:
    return (described.__doc__ or "").split("\n")[0]
