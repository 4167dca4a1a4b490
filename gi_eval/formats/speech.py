"""CHAT transcripts (MacWhinney 2000), and the choice of speakers in them and in CoNLL-U."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress

import regex

from gi_eval.data.notes import Note
from gi_eval.data.treebank import NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import Annotated, BrokenTreeError, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.tiers import annotations
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural

_TIER = re.compile(rb"\*[\w+-]+:|%\w+:|@[A-Z]")
_UTTERANCE = re.compile(r"\*([\w+-]+):\s")
_NOT_TRANSCRIBED = re.compile(r"\b(xxx|yyy|www)\b")
_DECORATION = regex.compile(
    r"""(?V1x)
    ^\+\W*?(?=[.?!]?$)                    # special terminators, such as +... and +/?
    | (?<=[^\W\d]):+                      # a sound drawn out
    | (?<=\w)\$[a-z:]+$                   # a part of speech
    | [↑↓⇗↗→↘⇘∞≈≋≡∙∆∇°◉▁▔☺♋∬∮∾↻≠⤆⤇⁎⁇⁑§Ϋ〔〕]  # Conversation Analysis: pitch, tempo, voice
    | [ˈˌ^\x01\x02]                       # stress, a pause in a word, underlining
    """
)
# pylangacq would drop these marks, and leave an overlap's number or a stutter in the words.
_OVERLAP_OR_STUTTER = re.compile(r"[⌈⌉⌊⌋](\d(?!\d))?|↫[^↫\s]*↫")
_WORD = re.compile(r"\w")
_COMMAS = re.compile("[‡„]")
_CONLLU_SPEAKER = re.compile(r"(?im)^#\s*speaker(?:[_ ](?:id|code|name|role))?\s*=\s*(.*\S)")


class Chat(Format):
    """CHAT transcripts, as in CHILDES: what was said, with any tags and heads of %mor and %gra"""

    example = "@UTF8\n@Begin\n*MOT:\t&-um the [/] the owl slept .\n%com:\twhispers\n@End\n"

    def recognises(self, head: Head) -> bool:
        is_tiered = head.share(_TIER.match) > 0.5 and any(line[:1] == b"*" for line in head.lines)
        return is_tiered or head.starts_with((b"@UTF8", b"@Begin"))

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        lines = [_utterance_lines(document) for document in documents]
        speakers = ([speaker] for own in lines for _, speaker in own)
        chosen, note = _chosen(speakers, options.speakers)
        said = chain.from_iterable(map(_utterances, documents, lines))
        tiers = chain.from_iterable(map(_tiers, documents, lines))
        utterances = list(compress(zip(said, tiers, strict=True), chosen))
        spoken = [own for (*_, words), own in utterances if any(map(_WORD.search, words))]
        has_tags = 2 * sum(own is not None for own in spoken) > len(spoken)
        has_trees = 2 * sum(bool(own and own.heads) for own in spoken) > len(spoken)
        builder, with_gaps, treeless = TreebankBuilder("chat", options), 0, 0
        for (file, line, tier, written), own in utterances:
            with builder.sentence_at(file, line):
                if tier.count("[") != tier.count("]"):
                    raise BrokenTreeError("a code in square brackets is not closed")
                if has_trees and not (own and own.heads):
                    treeless += 1
                    continue
                if not (has_tags and own):
                    words = list(filter(None, map(_plain, written)))
                    own = Annotated(words, [NO_TAG] * len(words), (), (), words)
                builder.add_annotated(own if has_trees else own._replace(heads=()), has_trees)
                with_gaps += bool(_NOT_TRANSCRIBED.search(tier))
        counted = (
            (with_gaps, "Dropped xxx, yyy or www from {}."),
            (treeless, "Left out {} without a tree in %gra that fits the words."),
        )
        notes = [Note(text.format(plural(count, "utterance"))) for count, text in counted if count]
        return builder.build(has_trees=has_trees, notes=[note, *notes])


def _plain(word: str) -> str:
    return str(_DECORATION.sub("", word))


def _tiers(document: Document, lines: list[tuple[int, str]]) -> Sequence[Annotated | None]:
    has_tiers = b"%mor:" in document.data
    return annotations(_tidied(document), _plain) if has_tiers else [None] * len(lines)


def _tidied(document: Document) -> str:
    text = _OVERLAP_OR_STUTTER.sub("", _COMMAS.sub(" , ", document.text))
    return textwrap.dedent(text.replace("\N{NO-BREAK SPACE}", " "))


def _utterance_lines(document: Document) -> list[tuple[int, str]]:
    """The line and the speaker of each utterance."""
    document.require_size(limits.CHAT_BYTES, "a transcript")
    found = []
    for number, line in enumerate(_tidied(document).split("\n"), 1):
        if start := _UTTERANCE.match(line):
            found.append((number, start[1]))
        elif line.lstrip()[:1] == "*" or line[:1] not in "@% \t":
            raise InputError(
                f"{document.name}, line {number}: an utterance of CHAT starts at the margin with "
                f"its speaker, a colon and a tab, as in '*MOT:'; not {line[:30]!r}"
            )
    return found


def _utterances(
    document: Document, lines: list[tuple[int, str]]
) -> list[tuple[str, int, str, list[str]]]:
    """Each one's file, line, main tier and words."""
    import pylangacq

    # Not strict, since older transcripts have codes that the present standard forbids.
    chat = pylangacq.CHAT.from_strs(
        [_tidied(document)], parallel=False, strict=False, mor_tier=None, gra_tier=None
    )
    found = [
        ((each.tiers or {}).get(speaker, ""), [token.word for token in each.tokens or ()])
        for each in chat.utterances()
        if (speaker := each.participant)
    ]
    if len(found) != len(lines):
        raise InputError(
            f"{document.name}: only {len(found):,} of its {len(lines):,} utterances are valid CHAT"
        )
    return [(document.name, number, *each) for (number, _), each in zip(lines, found, strict=True)]


def of_speakers(documents: list[Document], wanted: Sequence[str]) -> tuple[list[Document], Note]:
    """CoNLL-U files with the sentences of all other speakers blanked out, and a note on that."""
    files = [re.split(r"(?<=\n)(?=[ \t]*\n)", document.text) for document in documents]
    sentences = [block for blocks in files for block in blocks if block.strip()]
    chosen, note = _chosen(map(_CONLLU_SPEAKER.findall, sentences), wanted)
    stays = iter(chosen)
    texts = (
        "".join(b if not b.strip() or next(stays) else "\n" * b.count("\n") for b in blocks)
        for blocks in files
    )
    return [replace(d, data=t.encode()) for d, t in zip(documents, texts, strict=True)], note


def _chosen(speakers: Iterable[list[str]], wanted: Sequence[str]) -> tuple[list[bool], Note]:
    """Which utterances to keep, given the names of each one's speaker, and a note on that.

    >>> print(*_chosen([["MOT"], ["CHI"], ["FAT"]], ["-chi"]))
    [True, False, True] Left out 1 utterance of other speakers (--speakers).
    """
    speakers = list(speakers)
    present = sorted({name for names in speakers for name in names})
    if not wanted:
        return [True] * len(speakers), Note.on_column(
            f"Read all speakers: {', '.join(present)}; see --speakers."
        )
    names = {name.strip().lstrip("-*").casefold(): name for name in wanted}
    if lacking := [names[name] for name in sorted(names.keys() - set(map(str.casefold, present)))]:
        there = f"its speakers are {', '.join(present)}" if present else "it names none"
        raise InputError(f"--speakers: the corpus has no {lacking[0].lstrip('-')}; {there}")
    signs = {name.strip().startswith("-") for name in wanted}
    if len(signs) > 1:
        raise InputError("--speakers names those to keep, or each of those to leave out with a -")
    leaves_out = signs.pop()
    chosen = [names.keys().isdisjoint(map(str.casefold, each)) == leaves_out for each in speakers]
    if not any(chosen):
        raise InputError(f"--speakers leaves out every speaker: {', '.join(present)}")
    others = plural(chosen.count(False), "utterance")
    return chosen, Note.on_column(f"Left out {others} of other speakers (--speakers).")
