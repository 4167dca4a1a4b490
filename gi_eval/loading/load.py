"""From whatever names a corpus to the corpus."""

import os
import random
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from gi_eval.data.corpus import Corpus, Selection
from gi_eval.data.empties import mark_empty
from gi_eval.data.languages import LANGUAGES, is_named, parse_lengths, spelt
from gi_eval.data.notes import Note
from gi_eval.data.protocol import EvalbParameters, Protocol, make_protocol, parse_parameters
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError, require_count
from gi_eval.formats.contests import read_flare
from gi_eval.formats.registry import FORMATS, closes_trees, detect, readings
from gi_eval.formats.shared import python_trees as trees
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.speech import of_speakers
from gi_eval.loading import catalogue
from gi_eval.loading.sources import FLARE_FILES, Sources, expand
from gi_eval.options.declaration import declared, narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive

Source = str | os.PathLike[str] | Iterable[Any]
_CLEANING = ("protocol", "punctuation", "punctuation_list", "empty_tags", "prm")


def open_corpus(source: Corpus | Source, given: Loading, as_strings: bool = False) -> Corpus:
    """Load a corpus, unless it is loaded already and so can take no option."""
    options = narrowed(Loading, given)
    if not isinstance(source, Corpus):
        return load(source, options, as_strings)
    require_count("--seed", options["seed"], 0, limits.SEED)
    late = [
        name
        for name, value in options.items()
        if name != "seed" and value not in ([], declared(Loading)[name].default)
    ]
    if "protocol" in options and str(options["protocol"]) != source.protocol.name:
        late = list(dict.fromkeys([*late, "protocol"]))
    if late:
        raise InputError(f"this corpus is already loaded; give {', '.join(late)} to load_corpus")
    return source


def load(source: Source, given: Loading, as_strings: bool = False) -> Corpus:
    """Read a treebank and clean it under a protocol.

    With `as_strings`, text and the samples of a grammar stay as they are, unless an option asks.
    """
    require_count("--seed", given["seed"], 0, limits.SEED)
    rules, from_format, sections = _protocol(given), given["from_format"], given["sections"]
    selection = Selection(given["max_length"], tuple(given["with_tag"]), tuple(given["with_word"]))
    options = ReadOptions(
        given["skip_bad"],
        given["sample_size"],
        given["seed"],
        column=given["column"],
        speakers=tuple(name for names in given["speakers"] for name in names.split(",") if name),
        tokenise=given["tokenise"],
        as_strings=as_strings and not any(given.get(option) for option in _CLEANING),
    )
    sources = Sources(given["encoding"], None if sections is None else str(sections))
    if is_named(source):
        name, treebank = _drawn(source, parse_lengths(given["lengths"]), options)
    elif isinstance(source, str | os.PathLike):
        name, treebank = _read(source, from_format, sources, options)
    elif isinstance(source, Iterable) and not trees.is_tree(source):
        name, treebank = "python-list", read_objects(source, options)
    else:
        raise InputError(f"a corpus is a name, a path or a list, not a {type(source).__name__}")
    if not len(treebank):
        broken = f"; all are broken, the first: {treebank.broken[0]}" if treebank.broken else ""
        raise InputError(f"no sentences in {name}{broken}")
    treebank = mark_empty(treebank, rules.empty_tags)
    is_as_written = options.as_strings and (not treebank.has_trees or treebank.format == "grammar")
    is_wordless = treebank.format == "text" and rules.punctuation == "drop"
    is_wordless &= not any(map(str.isalnum, "".join(treebank.words.vocabulary)))
    if treebank.holds_strings or is_as_written or is_wordless:
        rules = rules.for_strings()
    return replace(Corpus.clean(name, treebank, rules, selection), passed_over=sources.passed_over)


def read_objects(items: Any, options: ReadOptions) -> Treebank:
    """A list of trees or sentences, or a DataFrame of tokens and spans."""
    if hasattr(items, "to_json"):
        document = Document.of("the table", items.to_json(orient="records", lines=True).encode())
        return next(readings([document], "jsonl", options))()
    if not isinstance(items, Iterable):
        raise InputError(f"expected a path or a list of trees, not a {type(items).__name__}")
    listed = list(items)
    if listed and all(
        isinstance(s, str) and s.strip()[:1] + s.strip()[-1:] == "()" for s in listed
    ):
        document = Document.of("the list", "\n".join(listed).encode(errors="replace"))
        if not options.as_strings or closes_trees(document):
            return next(FORMATS["ptb"]().readings([document], options))()
    return trees.read(listed, "the list", options)


def _read(
    source: str | os.PathLike[str], format_name: str | None, sources: Sources, options: ReadOptions
) -> tuple[str, Treebank]:
    name = os.fspath(source)
    named = catalogue.lookup(source) if isinstance(source, str) else None
    locations: list[str | Path] = [name]
    if named:
        entry, files = named
        if os.path.lexists(name):
            sources.notes.append(Note(f"{name} is the named corpus; for your own, write ./{name}."))
        locations = [catalogue.locate(name, file) for file in files]
        sources.members, options = entry.members, replace(options, skip_bad=True)
        sources.encoding = entry.encoding or sources.encoding
        if entry.grammar:
            if options.size not in (ReadOptions().size, entry.size):
                sources.notes.append(
                    Note(f"{name} has a fixed size, so --sample-size does not apply.")
                )
            locations = [catalogue.CORPORA / entry.grammar]
            options = replace(options, size=entry.size, seed=entry.seed)
        sources.aliases = {str(location): Path(location).name for location in locations}
    elif name != "-" and not os.path.lexists(name) and not expand(name):
        near = get_close_matches(name, [*catalogue.entries(), *LANGUAGES], n=1)
        hint = f"; did you mean {near[0]}?" if near else ""
        raise InputError(f"no such file, folder or named corpus: {name}{hint}")
    treebank = _read_as_asked(name, sources.read(*locations), format_name, options)
    if treebank.format == "grammar":
        name += " (synthetic)"
    elif treebank.format == "bare" and not format_name:
        sources.notes.append(Note(f"Read {name} as brackets without labels; --from overrides."))
    if sources.sections:
        name += f" (sections {sources.sections})"
    return name, replace(treebank, notes=(*sources.notes, *treebank.notes))


def _read_as_asked(
    name: str, documents: list[Document], format_name: str | None, options: ReadOptions
) -> Treebank:
    """Read with --column, --speakers and --tokenise. One that is of no use may be for --train."""
    if tuple(Path(each.name).name for each in documents) == FLARE_FILES * (len(documents) // 2):
        return read_flare(documents, options)
    if not (options.column or options.speakers or options.tokenise):
        return next(readings(documents, format_name, options))()
    from gi_eval.formats.prose import is_named_table, read_column, read_prose, require_no_table

    found, notes = format_name or detect(documents), []
    if options.speakers and found == "conll":
        documents, note = of_speakers(documents, options.speakers)
        notes.append(note)
    if options.column and (found == "text" or is_named_table(documents[0])):
        is_checked = not (format_name or options.as_strings)
        found, treebank = "csv", read_column(documents, options, is_checked)
    elif options.tokenise and found == "text" and not _are_spelt_strings(documents, options):
        for document in () if format_name else documents:
            require_no_table(document)
        found, treebank = "prose", read_prose(documents, options, by_line=bool(format_name))
    else:
        treebank = next(readings(documents, format_name, options))()
    if options.speakers and found != "chat" and len(treebank) and not treebank.has_trees:
        raise InputError(f"--speakers is for CHAT and CoNLL-U, and {name} names no speakers")
    uses = {"column": ("csv",), "speakers": ("chat", "conll"), "tokenise": ("csv", "prose", "text")}
    for option, formats in uses.items():
        if getattr(options, option) and found not in formats:
            notes.append(Note(f"--{option} does not apply to {name}, read as {found}; see --from."))
    return replace(treebank, notes=(*notes, *treebank.notes))


def _are_spelt_strings(documents: list[Document], options: ReadOptions) -> bool:
    """Whether --tokenise characters is for lines such as `abba`, which hold no sentences."""
    is_prose = any("。" in each.text for each in documents)
    return options.as_strings and options.tokenise == "characters" and not is_prose


def _drawn(name: str, lengths: range, options: ReadOptions) -> tuple[str, Treebank]:
    """Labelled strings drawn from a named language, and the name to show for them."""
    require_count("--sample-size", options.size, 1, limits.GRAMMAR_SENTENCES)
    source = random.Random(derive(options.seed, name))
    try:
        sample = LANGUAGES[name].labelled(options.size, lengths, source)
    except InputError as error:
        raise InputError(f"{name}: {error}; choose other lengths") from None
    builder = TreebankBuilder("language", options)
    for number, (string, is_member) in enumerate(sample, 1):
        with builder.sentence_at(name, number):
            builder.add(string, label=1 if is_member else -1)
    return f"{name} (lengths {spelt(lengths)})", builder.build(has_trees=False)


def _read_parameters(path: str | os.PathLike[str]) -> EvalbParameters:
    document = Sources().read(os.fspath(path))[0]
    return parse_parameters(document.text, document.name)


def _protocol(given: Loading) -> Protocol:
    if isinstance(given["protocol"], Protocol):
        return given["protocol"]
    return make_protocol(
        given["protocol"],
        punctuation=given["punctuation"],
        listed=[item for text in given["punctuation_list"] for item in text.split()],
        empty_tags=[item for text in given["empty_tags"] for item in text.split()],
        keep_case=given["keep_case"],
        parameters=_read_parameters(given["prm"]) if given["prm"] else None,
        unlabelled=given["unlabelled"],
    )
