"""Samples of strings, and how saved models and learners are made to read them."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Level, Note
from gi_eval.data.protocol import Protocol, make_protocol
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.experiments.systems import require_usable
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source, open_corpus
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural

_LISTED = re.compile(r"\+punctuation=\[(.*?)\](?:\+[a-z]|$)")


def open_test(source: Corpus | Source, options: LanguageOptions) -> Corpus:
    """The test strings. If they are plain text, --speakers and --column are for --train alone."""
    try:
        return open_corpus(source, options, as_strings=True)
    except InputError:
        flags = " and ".join(f"--{name}" for name in ("speakers", "column") if options.get(name))
        if flags and options["train"] is not None and can_be_read_twice(source):
            with suppress(InputError):
                own = narrowed(Loading, options, speakers=[], column=None)
                plain = open_corpus(source, own, as_strings=True)
                if (read := plain.source).format in ("text", "prose"):
                    note = Note(
                        f"Read {plain.name} as plain text, and only --train with {flags}.",
                        Level.RECORD,
                    )
                    return replace(plain, source=replace(read, notes=(*read.notes, note)))
        raise


def _protocol_named(name: str) -> Protocol:
    """The case and punctuation of the protocol that a model was trained under."""
    base, *changes = name.split("+")
    punctuation = next((p for p in ("keep", "drop") if f"punctuation={p}" in changes), None)
    listed = found[1].split() if not punctuation and (found := _LISTED.search(name)) else []
    if "all-strings" in changes:
        return make_protocol(listed=listed).for_strings()
    keep_case = "keep-case" in changes
    return make_protocol(base, punctuation=punctuation, listed=listed, keep_case=keep_case)


def for_plain_text(protocol: Protocol) -> Protocol:
    """The protocol, changed so that it leaves out no string and no rule needs tags."""
    punctuation = "drop" if protocol.punctuation in ("classic", "evalb") else protocol.punctuation
    return replace(protocol, min_length=0, punctuation=punctuation)


def cleaned_for(config: InducerConfig, pairs: Corpus) -> Corpus:
    """Minimal pairs, with the case and punctuation that a saved model was trained on."""
    if config.saved:
        protocol = for_plain_text(_protocol_named(config.saved.protocol))
        pairs = Corpus.clean(pairs.name, pairs.source, protocol, pairs.selection)
    require_usable(config, pairs)
    return pairs


def as_trained(
    corpus: Corpus, configs: list[InducerConfig], may_clean: bool
) -> tuple[Corpus, list[Note]]:
    """The strings as saved models read their training text, or else a warning for each model.

    They are cleaned only if they are still as written, and every inducer reads them alike.
    """
    wanted, warnings = [], []
    for config in configs:
        if not (saved := config.saved) or corpus.source.holds_strings:
            continue
        name = saved.protocol + ("+punctuation=keep" if saved.punctuation == "shown" else "")
        name += "+keep-case" if saved.case == "kept" else ""
        rules = for_plain_text(_protocol_named(name))
        own = replace(corpus, protocol=rules).keeping(rules.kept_tokens(corpus.source))
        wanted.append(own)
        if str(corpus.protocol) != saved.protocol and own.words.digest != corpus.words.digest:
            listed = f"-list {' '.join(sorted(rules.listed))!r}" if rules.listed else ""
            warnings.append(
                f"{config.label} was trained on text with other case or punctuation than "
                f"these strings have; to match it, give --punctuation"
                f"{listed or ' ' + rules.punctuation}{' --keep-case' if rules.keep_case else ''}."
            )
    is_raw = "all-strings" in corpus.protocol.changes
    are_alike = len(wanted) == len(configs) and len({own.words.digest for own in wanted}) == 1
    if warnings and may_clean and is_raw and are_alike:
        return wanted[0], [
            Note("The strings were given the case and punctuation of the training text.")
        ]
    return corpus, list(map(Note, warnings))


def can_be_read_twice(source: object) -> bool:
    """Whether it is a name or a path, and no pipe."""
    if not isinstance(source, str | os.PathLike) or source == "-":
        return False
    return not os.path.lexists(source) or Path(source).is_file() or Path(source).is_dir()


def without_empty_strings(corpus: Corpus) -> tuple[Corpus, int]:
    """The strings that can have a tree, and the number of empty ones. Rejected strings go too."""
    is_member = Split.whole(corpus).members
    rows = np.flatnonzero(is_member & (corpus.lengths > 0))
    if not len(rows):
        raise InputError(f"{corpus.name} has no accepted string with a symbol in it")
    rejected = {"not labelled as accepted": int((~is_member).sum())} if not is_member.all() else {}
    kept = replace(
        corpus,
        rows=corpus.rows[rows],
        lengths=corpus.lengths[rows],
        phrases=corpus.phrases.take(rows),
        left_out=corpus.left_out | rejected,
    )
    return kept, int(is_member.sum()) - len(rows)


def reading(config: InducerConfig, tokens: str) -> InducerConfig:
    """A learner of strings, set to read the symbols that `--tokens` chose."""
    traits = config.traits
    if traits.tokens != tokens and (config.saved or tokens == "words"):
        raise InputError(f"{config.label} reads {traits.tokens}; give --tokens {traits.tokens}")
    return replace(config, traits=replace(traits, tokens=tokens, punctuation="hidden"))


def symbol_notes(owner: str, alphabet: tuple[str, ...], strings: Strings) -> list[Note]:
    """A warning if `strings` have symbols that the alphabet lacks."""
    missing = sorted({*strings.vocabulary} - {*alphabet})
    if not missing:
        return []
    affected = np.count_nonzero(arrays.row_sums(strings.ids_in(alphabet) < 0, strings.offsets))
    text = (
        f"{owner} lacks {len(missing):,} of the {len(strings.vocabulary):,} symbols of these "
        f"strings, such as {missing[0]!r}. An automaton gives 0 to the "
        f"{plural(int(affected), 'string')} with such a symbol."
    )
    return [Note(text)]
