"""The %mor and %gra tiers of CHAT, as tags and dependency trees."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from gi_eval.formats.shared.builder import Annotated, BrokenTreeError, subtrees

_HOST_AND_CLITIC = re.compile(r"(.+?)(n['’]t|['’]\w+)")
_CLITIC_AND_HOST = re.compile(r"(\w+['’])(.+)")
_ENDINGS = re.compile(r"(?<=.)[-&=].*")


def annotations(text: str, plain: Callable[[str], str]) -> list[Annotated | None]:
    """For each utterance what its tiers say, or None. `plain` takes a word's decoration off."""
    import pylangacq

    with warnings.catch_warnings():
        # It warns of each %mor that does not fit its words, and then gives no tokens.
        warnings.simplefilter("ignore", UserWarning)
        utterances = pylangacq.CHAT.from_strs([text], parallel=False, strict=False).utterances()
    return [
        _annotated(each.tokens or [], each.tiers or {}, plain)
        for each in utterances
        if each.participant
    ]


def _annotated(
    tokens: list[Any], tiers: dict[str, str], plain: Callable[[str], str]
) -> Annotated | None:
    # An item of %mor is one word, with any clitics joined to it by ~ or $.
    sizes = [len(re.split(r"[~$](?=[^~$|]+\|)", item)) for item in tiers.get("%mor", "").split()]
    if not tokens or sum(sizes) != len(tokens):
        return None
    words: list[str] = []
    surface: list[str] = []
    for size in sizes:
        own = tokens[len(words) : len(words) + size]
        form = "".join(token.word for token in own)
        form = plain(form) or form
        cut = (_HOST_AND_CLITIC if own[0].word else _CLITIC_AND_HOST).fullmatch(form)
        stems = [_ENDINGS.sub("", token.mor or form) for token in own]
        words += [form] if size == 1 else cut.groups() if cut and size == 2 else stems
        surface += [form, *[""] * (size - 1)]
    tags = [t.pos if t.pos not in (None, "", "cm", "beg", "end") else "PUNCT" for t in tokens]
    arcs = [token.gra for token in tokens if token.gra]
    if [arc.dep for arc in arcs] == list(range(1, len(tiers.get("%gra", "").split()) + 1)):
        # Some versions of CHILDES give the root another head than 0.
        heads = [-1 if arc.rel.endswith("ROOT") else arc.head - 1 for arc in arcs]
        if len(heads) == len(words) and _is_tree(heads, tags):
            return Annotated(words, tags, heads, [arc.rel for arc in arcs], surface)
    return Annotated(words, tags, (), (), surface)


def _is_tree(heads: list[int], tags: list[str]) -> bool:
    try:
        subtrees(heads, tags)
    except BrokenTreeError:
        return False
    return True
