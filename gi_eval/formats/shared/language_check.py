"""Whether what was read looks like words, or like pieces of a notation that no reader knows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

import numpy as np

from gi_eval.data.treebank import NO_TAG, TRACE, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document, split_words

# Each sentence's place (a line, or its number among the trees) and its tokens.
Sample = Sequence[tuple[int, list[str]]]
Lines = Sequence[tuple[int, str]]
# What a check finds: the place of a sentence, and why it seems to be none.
Doubts = Iterator[tuple[int, str]]
_LETTER = re.compile(r"[^\W\d_]")
_LEAST_TOKENS = 3
_LINES_EXAMINED = 300
_MARKUP_START = re.compile(
    r"<\?xml|<!DOCTYPE|<(?!s>|unk>)[\w:.-]+(\s[^<>]*=[^<>]*)?>\s*(<|$)|[\[{]$"
)
_NUMBER = re.compile(r"[-+]?[\d.,:]*\d")
_TAG = re.compile(r"(?![AI]$)[A-Z][A-Z\d$+_-]*|[BIOES]-\S+|_|--?|\*")
_IDENTIFIER = re.compile(r"\S*\d\S*")
_CODE = re.compile(r"(?=.*\d)(#.*|.*\w[_:#-]\w.*[_:#.-]\w.*|[A-Za-z]+[_:#.=-]\d.*)")
_DATE_OR_TIME = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}|\d\d?:\d\d:\d\d)[,:]?")
_INDEX = re.compile(r"(\d{1,9})[\s,;:|]+(?=.*[^\W\d])")
_WORD = re.compile(r"[A-Za-z]{2}|[^\W\0-\x7f]")
_TREE = re.compile(r"[\[{<][^\]}>]*[\[{<].*[^\W\d].*[\]}>]|\[.*\[.*[^\W\d].*\]\s*\]")
_TOKENS_EXAMINED = 3_000
_PHRASE_LABEL = re.compile(r"(s|np|vp|pp|sbar|adjp|advp|ap|ip|cp|dp|top|root|nt)([-_]\w+)?", re.I)
_LABEL_PAIRS = ({"+", "-"}, {"1", "0"}, {"1", "-1"}, {"+1", "-1"}, {"true", "false"})
_REMOVED = "which --empty-tags removes once --from has named the format"
_IDENTIFIER_TAG = re.compile(r"(s|sent|sentence|doc|tree)?[-_]?(id|index)", re.I)


class _Sign(NamedTuple):
    what: str
    pattern: re.Pattern[str]
    # The fraction of tokens that must match. Prose has some of each of these.
    share: float


_SIGNS_OF_DATA = (
    _Sign("XML", re.compile(r""".*[\w:]=["'].*|.*</(?!s>)[\w:]+>.*"""), 0.2),
    _Sign("keys", re.compile(r"""[\[{]*["']\w+["']:.*|:[A-Za-z][\w-]+"""), 0.15),
    _Sign("quoted strings", re.compile(r"""[\[(]*u?(['"]).+\1[\])]*[,;]?"""), 0.7),
)
# The rest are no words, but may be symbols, as `open/file` and `push(a)` are.
_SIGNS = (
    _Sign(
        "words joined to tags",
        re.compile(r"(?=[^/|_]*[^A-Z/|_\\()\[\]\d]).+?([/|][^\W\d]\S*|[_^][A-Z]\S*)|(\W+)[/|_]\W+"),
        0.7,
    ),
    *_SIGNS_OF_DATA,
    _Sign("positions", re.compile(r"\d+[=:][^\W\d]\S*|[^\W\d]\S*[=:@#]\d+"), 0.7),
    _Sign(
        "features", re.compile(r".*(\w=[^\s=]|\w\|\w.*\||\w:\w+:|[^\d,],[^\d,]+,[^\d,]+,).*"), 0.3
    ),
    _Sign("terms with arguments", re.compile(r".*\w[(\[{](?!e?s[)\]])[^\s)\]}].*"), 0.3),
    _Sign("cohorts", re.compile('"<.+>"'), 0.05),
    _Sign("commands", re.compile(r"\\[a-zA-Z]{2,}.*|=+[A-Z<>][^\s:]*:.*"), 0.3),
)
# Inside a tree these are words, as the operators of ListOps are.
_BRACKETS = _Sign("labelled brackets", re.compile(r"[\[({<]+\.?[A-Z][A-Z$_-]*"), 0.2)


def _markup(sample: Sample, signs: Sequence[_Sign] = _SIGNS) -> Doubts:
    """The first place where many tokens are something other than words."""
    tokens = [(line, token) for line, row in sample for token in row if _LETTER.search(token)]
    odd = [(line, token[:80]) for line, token in tokens if not token.isalnum()]
    for sign in signs:
        if len(odd) < sign.share * len(tokens):
            continue
        found = [(line, token) for line, token in odd if sign.pattern.fullmatch(token)]
        if len(found) >= max(sign.share * len(tokens), _LEAST_TOKENS):
            yield found[0][0], f"it has {sign.what} such as {found[0][1][:40]!r} for words"


def _refusal(origin: str, quoted: str, cause: str, forced: str) -> InputError:
    return InputError(
        f"{origin}: {quoted} is in no notation that gi-eval knows: {cause}. "
        f"Convert the file, or name its format with --from (--pred-format for predictions); "
        f"--from {forced} reads it as it stands"
    )


def require_text(document: Document, as_strings: bool = False) -> None:
    """Refuse what is more likely an unknown notation than sentences or strings."""
    filled = ((number, line[:5000]) for number, line in document.lines() if line)
    lines = [(n, line.decode(errors="replace")) for n, line in islice(filled, _LINES_EXAMINED)]
    # Most notations have comments, which would hide how regular their other lines are.
    data = [(number, line) for number, line in lines if not line.startswith(("#", "%%"))]
    if not (data := data or lines):
        return
    sample = [(number, split_words(line.encode())) for number, line in data]
    _require_no_labels(document.name, sample)
    doubts = chain(
        _structured(data),
        _table(data),
        _markup(sample, _SIGNS_OF_DATA if as_strings else (*_SIGNS, _BRACKETS)),
        _indices(data),
        _identifiers(sample),
        _rows_of_numbers(sample),
    )
    for number, cause in doubts:
        quoted = repr(dict(lines)[number][:80])
        raise _refusal(f"{document.name}, line {number}", quoted, cause, "text")


def require_meant_blanks(document: Document, forced: str) -> None:
    """Refuse blank lines among strings if one ends the file, or one parts every two strings."""
    lines = "".join("s" if line else "_" for _, line in document.lines())
    if lines.endswith("_") or re.fullmatch(r"(s_){5,}s", lines):
        raise InputError(
            f"{document.name}, line {lines.rindex('_') + 1}: a blank line is the empty string, but "
            f"here it may be spacing; delete the blank lines, or keep them with --from {forced}"
        )


def _require_no_labels(name: str, sample: Sample) -> None:
    """Refuse lines that each start with a sign, or have a mark at one end and nowhere else."""
    tokens = Counter(token.lower() for _, row in sample for token in row)
    for end in (0, -1) if len(sample) > 2 else (0,):
        marks = {row[end].lower() for _, row in sample}
        are_signs = end == 0 and "+" in marks and marks <= {"+", "-", "?"}
        is_only_there = sum(tokens[mark] for mark in marks) == len(sample) < tokens.total()
        if are_signs or (marks in _LABEL_PAIRS and is_only_there):
            raise InputError(
                f"{name}, line {sample[0][0]}: each line seems to have a label. For labelled "
                "strings, start each with + or -, and give --from stamina; --from text reads the "
                "marks as symbols"
            )


def _structured(lines: Lines) -> Doubts:
    """XML, JSON, trees in other brackets, or a morphological analyser's output."""
    if _MARKUP_START.match(lines[0][1]):
        yield lines[0][0], "it starts as XML or JSON does"
    trees = [number for number, line in lines if _TREE.fullmatch(line[:150] + line[150:][-50:])]
    # Brackets around single letters are the strings of a formal language.
    if 2 * len(trees) > len(lines) and any(_WORD.search(line) for _, line in lines):
        yield trees[0], "its lines are nested in brackets that are not round"
    ends = [number for number, line in lines if line == "EOS"]
    if ends and 2 * len(ends) < len(lines):
        yield ends[0], "its sentences take several lines and end with EOS"


def _table(lines: Lines) -> Doubts:
    """Equal columns on nearly every line, which are not all of one kind."""
    for separator in ("\t+", "[ \t]+", ",", ";", r"\|"):
        rows = [(number, re.split(separator, line)) for number, line in lines]
        ((width, count),) = Counter(len(row) for _, row in rows).most_common(1)
        tabbed = separator == "\t+"
        if width < 2 or count < max((0.7 if tabbed else 0.9) * len(rows), 2 if tabbed else 5):
            continue
        rows = [(number, row) for number, row in rows if len(row) == width]
        kinds = [_kind(column) for column in zip(*(row for _, row in rows), strict=True)]
        if _is_table(set(kinds), separator, [number for number, _ in rows]):
            yield rows[0][0], f"its lines are rows of {width} columns"


def _is_table(kinds: set[str], separator: str, numbers: list[int]) -> bool:
    # A word a line leaves a gap after each sentence. Spaced paragraphs leave one after each line.
    gaps = sum(after - before > 1 for before, after in pairwise(numbers))
    has_blocks = 2 <= gaps <= len(numbers) / 3
    if not kinds & {"word", "phrase"}:
        return False
    if separator == "\t+":
        is_long = len(numbers) >= 20 or has_blocks
        return bool(kinds & {"number", "tag", "id"}) or (is_long and "phrase" not in kinds)
    if separator == "[ \t]+":
        return "tag" in kinds or has_blocks
    return "tag" in kinds or ("number" in kinds and "phrase" not in kinds)


def _kind(column: Sequence[str]) -> str:
    cells = [cell.strip() for cell in column]
    lettered = [cell for cell in cells if cell in "_*--" or any(map(str.isalnum, cell))] or cells

    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(bool(pattern.fullmatch(cell)) for cell in lettered) >= 0.9 * len(lettered)

    if mostly(_NUMBER):
        return "number"
    if mostly(_TAG):
        return "tag" if len(set(cells)) > 1 or cells[0] in ("_", "O") else "symbol"
    if 2 * sum(" " in cell for cell in cells) >= len(cells):
        return "phrase"
    if mostly(_IDENTIFIER):
        return "id"
    return "symbol" if all(len(cell) == 1 and cell.isascii() for cell in cells) else "word"


def _indices(lines: Lines) -> Doubts:
    """Nearly every line starts with the number after that of the line before, or starts anew."""
    found = [(n, int(index[1])) for n, line in lines if (index := _INDEX.match(line))]
    steps = sum(after == before + 1 for (_, before), (_, after) in pairwise(found))
    if len(found) >= max(0.9 * len(lines), 4) and steps >= 0.7 * len(found):
        yield found[0][0], "each line starts with its number"


def _identifiers(sample: Sample) -> Doubts:
    """Nearly every line starts with a code of its own, such as `wsj_0001.2`."""
    found = [(n, row[0]) for n, row in sample if len(row) > 1 and _CODE.fullmatch(row[0][:80])]
    found = [(n, code) for n, code in found if not _DATE_OR_TIME.fullmatch(code)]
    if len({code for _, code in found}) >= max(0.9 * len(sample), 5):
        yield found[0][0], "each line starts with an id"


def _rows_of_numbers(sample: Sample) -> Doubts:
    """Lines of words, each followed by lines with a number or a tag for each word."""

    def annotates(row: list[str]) -> bool:
        return all(
            _NUMBER.fullmatch(token) or _TAG.fullmatch(token) for token in row if token.isalnum()
        )

    runs = [list(run) for _, run in groupby(sample, lambda line: len(line[1]))]
    found = [
        run[-1][0]
        for run in runs
        if 1 < len(run) < 8
        and len(run[0][1]) > 2
        and any(len(token) > 1 and not annotates([token]) for token in run[0][1])
        and annotates(run[-1][1])
    ]
    if found and len(found) >= 0.7 * len(runs):
        yield found[0], "its lines give a number or a tag for each word of an earlier line"


def require_trees(trees: Treebank) -> Treebank:
    """Refuse what is more likely an unknown notation than trees over words."""
    if len(trees.broken) > max(len(trees), 20):
        way_out = f"; --from {trees.format} reads the rest all the same" if len(trees) else ""
        raise InputError(
            f"{trees.broken[0]}. {len(trees.broken):,} trees are broken and {len(trees):,} are "
            f"not, so this is probably a notation that gi-eval does not know{way_out}"
        )
    for number, cause in _doubts_about(trees):
        raise _refusal(trees.origin(number), trees.excerpt(number), cause, trees.format)
    return trees


def _doubts_about(trees: Treebank) -> Doubts:
    count = min(int(np.searchsorted(trees.words.offsets, _TOKENS_EXAMINED)), len(trees))
    is_word = iter(trees.is_not_trace[: trees.words.offsets[count]].tolist())
    tags = [[tag if next(is_word) else TRACE for tag in trees.tags[n]] for n in range(count)]
    leaves = [list(zip(trees.words[n], row, strict=True)) for n, row in enumerate(tags)]
    sample = [(n, [word for word, tag in row if tag != TRACE]) for n, row in enumerate(leaves)]
    yield from chain(_markup(sample), _positions(sample), _id_leaves(leaves))
    if trees.format == "bare":
        yield from _numbering(trees, sample)
    yield from _annotations(tags)
    if trees.format in ("bare", "lists"):
        yield from chain(_labels(trees, sample), _tagged_pairs(trees, sample))
    if trees.format == "ptb":
        yield from _several_items_a_leaf(trees, tags)


def _positions(sample: Sample) -> Doubts:
    """Every sentence is the numbers from 0 or 1 up to its length."""

    def counts(words: list[str]) -> bool:
        return any(set(words) == {str(n + first) for n in range(len(words))} for first in (0, 1))

    long = [(n, words) for n, words in sample if len(words) >= 4]
    if long and all(counts(words) for _, words in long):
        yield long[0][0], "it has the positions of words in place of words"


def _id_leaves(leaves: list[list[tuple[str, str]]]) -> Doubts:
    """Most trees start or end with a leaf such as `(ID 12)`."""
    found = [
        (n, word)
        for n, row in enumerate(leaves)
        for word, tag in row[:1] + row[1:][-1:]
        if _IDENTIFIER_TAG.fullmatch(tag) and any(map(str.isdigit, word))
    ]
    if 2 * len(found) > len(leaves):
        yield found[0][0], f"it has ids such as {found[0][1][:40]!r} for words, {_REMOVED}"


def _numbering(trees: Treebank, sample: Sample) -> Doubts:
    """Most sentences start with their number, or with a class that is outside the tree."""
    firsts = [(n, words[0]) for n, words in sample if words]
    found = [(n, int(word)) for n, word in firsts if re.fullmatch(r"\d{1,9}", word)]
    steps = sum(after == before + 1 for (_, before), (_, after) in pairwise(found))
    if steps >= max(0.5 * len(sample), 3):
        yield found[0][0], "it has the numbers of its sentences for words"
    long = [(n, words) for n, words in sample if len(words) > 2]
    outside = [words[0] for n, words in long if trees.nodes[n][:1] == [(1, len(words))]]
    are_few = len(long) == len(outside) >= 3 * len(set(outside)) > 0
    if are_few or sum(map(str.isdigit, outside)) > max(len(long) / 2, 1):
        yield long[0][0], "a class stands before its trees, but not as a regular column"


def _annotations(rows: list[list[str]]) -> Doubts:
    """Most words are followed by a leaf of one tag, as in `(noun owls (lemma owl))`."""
    tags = [(n, tag) for n, row in enumerate(rows) for tag in row if tag != TRACE]
    after_words = [(n, tag) for (_, before), (n, tag) in pairwise(tags) if tag and not before]
    for tag, count in Counter(tag for _, tag in after_words).most_common(1):
        if count >= max(0.3 * len(tags), 3) and len(tag) > 2 and not _PHRASE_LABEL.fullmatch(tag):
            yield after_words[0][0], f"what stands under {tag!r} describes another word"


def _labels(trees: Treebank, sample: Sample) -> Doubts:
    """Where no symbol was taken for a label, many phrases start with one such as `np`."""
    firsts = [
        (n, words[begin]) for n, words in sample for begin, end in trees.nodes[n] if begin < end
    ]
    found = [(n, word) for n, word in firsts if _PHRASE_LABEL.fullmatch(word) or word == "lemma"]
    if len(found) > 0.25 * len(firsts) and len({word for _, word in found}) > 1:
        yield found[0][0], f"it has labels such as {found[0][1]!r} for words"


def _tagged_pairs(trees: Treebank, sample: Sample) -> Doubts:
    """Unlabelled pairs cover the words, and one side of each is in capitals, as in `(owl NN)`."""
    pairs = [words[b:e] for n, words in sample for b, e in trees.nodes[n] if e - b == 2]
    if len(pairs) < max(0.45 * sum(len(words) for _, words in sample), 3):
        return
    fewer, more = sorted(sum(pair[side].isupper() for pair in pairs) for side in (0, 1))
    if more >= 0.7 * len(pairs) and fewer <= 0.2 * len(pairs):
        yield sample[0][0], "it has pairs of a word and a tag for words"


def _several_items_a_leaf(trees: Treebank, rows: list[list[str]]) -> Doubts:
    """Nearly every token stands untagged in a lowest node, and those all have one width."""
    tags = list(chain(*rows))
    if tags.count(NO_TAG) < 0.9 * len(tags):
        return
    lowest = [
        (n, end - begin, label)
        for n, row in enumerate(rows)
        for (begin, end, label), after in pairwise([*trees.nodes.labelled(n), (len(row), 0, "")])
        if after[0] >= end
    ]
    for width, count in Counter(width for _, width, _ in lowest).most_common(1):
        if width * count >= 0.9 * len(tags) and len({label for _, _, label in lowest}) >= 4:
            yield lowest[0][0], f"each leaf holds {width} items, and only one can be the word"
