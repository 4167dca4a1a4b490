"""The compiled reader of bracketed text: bytes to tokens, and tokens to trees."""

from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Bools, Ints
from gi_eval.runtime.kernels import inlined, kernel

# A token is a symbol's number, or one of these. A line break is NEWLINE - (the next indent).
OPEN, CLOSE, FILE_END, NEWLINE = -1, -2, -3, -4
# Stand-ins for a symbol.
UNNAMED, TRACE = -1, -2
# What can be wrong with a tree.
UNCLOSED, EXTRA_CLOSE, STRAY_TEXT, NO_WORD, TOO_DEEP = 1, 2, 3, 4, 5


class Trees(NamedTuple):
    words: Ints  # rows of (symbol, tag)
    nodes: Ints  # rows of (begin, end, label)
    trees: Ints  # rows of (words so far, nodes so far, line)
    faults: Ints  # rows of (line, fault, symbol)
    comments: Ints  # the lines of comments that end as a tree does


def tokenize(data: bytes) -> tuple[Ints, str]:
    """The tokens of `data`, in which a NUL ends each file, and the symbols, a space after each."""
    text = np.frombuffer(data, np.uint8)
    tokens, slots = np.empty(_most_tokens(text), np.int32), 2 ** max(16, len(data).bit_length() - 7)
    while True:
        table, symbols = np.full(slots, -1, np.int32), np.empty((slots // 2, 2), np.int64)
        count, known = _tokenize(text, table, tokens, symbols)
        if known < len(symbols):
            return tokens[:count], _joined(text, *symbols[:known].T)
        slots *= 8


def _joined(text: Ints, start: Ints, stop: Ints) -> str:
    joined = np.full(int((stop - start + 1).sum()), ord(" "), np.uint8)
    _copy_spaced(text, start.copy(), stop.copy(), joined)
    return joined.tobytes().decode()


@kernel
def _copy_spaced(text: Ints, start: Ints, stop: Ints, joined: Ints) -> int:
    """Copy text[start[i]:stop[i]] into `joined` [byte] for each symbol i, a byte apart."""
    count = 0
    for symbol in range(len(start)):
        for at in range(start[symbol], stop[symbol]):
            joined[count] = text[at]
            count += 1
        count += 1
    return count


@inlined
def _separates(byte: int) -> bool:
    return byte <= 41 and (byte >= 40 or byte == 32 or 9 <= byte <= 13 or byte == 0)


@kernel
def _most_tokens(text: Ints) -> int:
    """An upper bound on the number of tokens in `text` [byte]."""
    bound = 1
    for at in range(1, len(text)):
        bound += (text[at] != 32) & ((text[at] <= 41) | (text[at - 1] <= 41))
    return bound


@kernel
def _tokenize(text: Ints, table: Ints, tokens: Ints, symbols: Ints) -> tuple[int, int]:
    """How many tokens and symbols it wrote. Stops early once `symbols` is full.

    `text` is [byte], and `table` [slot] a hash table of `symbols`, rows of (start, stop) in it.
    """
    slots = len(table)
    at = count = known = 0
    while at < len(text) and known < len(symbols):
        byte, start = text[at], at
        at += 1
        if byte == 40 or byte == 41:
            token = OPEN if byte == 40 else CLOSE
        elif byte == 0:
            token = FILE_END
        elif byte == 10:
            while text[at] == 32 or text[at] == 9:
                at += 1
            token = NEWLINE - (at - start - 1)
        elif _separates(byte):
            continue
        else:
            code = np.int64(byte)
            while not _separates(text[at]):
                code = code * 131 + text[at]
                at += 1
            slot = (code * 0x1E3779B97F4A7C15 >> 32) & (slots - 1)
            while table[slot] >= 0:
                other, same = symbols[table[slot], 0], 0
                if symbols[table[slot], 1] - other == at - start:
                    while start + same < at and text[start + same] == text[other + same]:
                        same += 1
                if same == at - start:
                    break
                slot = (slot + 1) & (slots - 1)
            if table[slot] < 0:
                table[slot] = known
                symbols[known, 0], symbols[known, 1] = start, at
                known += 1
            token = table[slot]
        tokens[count] = token
        count += 1
    return count, known


def scan(
    tokens: Ints, comments: Bools, *, leaf_words: int, margin_starts_tree: bool, max_depth: int
) -> Trees:
    """Read the trees. `leaf_words` is 1, or 2 for word and lemma, or 0 where nothing is a label.

    With `margin_starts_tree`, a line that opens a phrase as far left as the tree's first line
    did begins the next tree: this is how one missing bracket spoils only one tree.
    """
    opens, symbols = np.count_nonzero(tokens == OPEN), np.count_nonzero(tokens >= 0)
    lines = np.count_nonzero(tokens <= FILE_END)
    found = Trees(
        np.empty((symbols, 2), np.int32),
        np.empty((opens, 3), np.int32),
        np.empty((opens + lines, 3), np.int32),
        np.empty((lines, 3), np.int32),
        np.empty(lines, np.int32),
    )
    stack = np.empty(max_depth, np.int32)
    sizes = _scan(tokens, comments, leaf_words, margin_starts_tree, stack, found)
    return Trees(*(rows[:size] for rows, size in zip(found, sizes, strict=True)))


@inlined
def _opens_phrase(tokens: Ints, at: int) -> bool:
    if tokens[at] != OPEN:
        return False
    at += 1
    while tokens[at] >= 0:
        at += 1
    return bool(tokens[at] != CLOSE)


@inlined
def _end_of_line(tokens: Ints, at: int) -> int:
    while tokens[at] > FILE_END:
        at += 1
    return at


@inlined
def _append(rows: Ints, count: int, first: int, second: int, third: int) -> int:
    rows[count, 0], rows[count, 1], rows[count, 2] = first, second, third
    return count + 1


@kernel
def _scan(
    tokens: Ints,
    comments: Bools,
    leaf_words: int,
    margin_starts_tree: bool,
    stack: Ints,
    found: Trees,
) -> tuple[int, int, int, int, int]:
    """Trees are kept or dropped a block at a time: a line and the lines that continue it.

    `comments` [symbol] marks the symbols that start one, and `stack` [depth] holds the open nodes.
    It returns how many rows it wrote into each array of `found`.
    """
    words, nodes, trees, faults, commented = found
    labelled = leaf_words > 0
    at = line = depth = margin = first_word = tree_line = block_start = 0
    word_count = node_count = tree_count = fault_count = comment_count = 0
    broken = has_content = is_leaf = False
    while at < len(tokens):
        token = tokens[at]
        at += 1
        fault = symbol = 0
        if token <= FILE_END:
            line += token != FILE_END
            following = FILE_END if token == FILE_END else tokens[at]
            at_margin = NEWLINE - token <= margin
            if following == FILE_END:
                block_ends = True
            elif following <= NEWLINE or following == CLOSE:
                block_ends = False
            elif depth or broken:
                starts_tree = not labelled or not depth or _opens_phrase(tokens, at)
                block_ends = margin_starts_tree and at_margin and starts_tree
            else:
                # An indented phrase right under a tree of several lines: it closed too early.
                under_tree = has_content and tree_line < line - 1 and tokens[at - 2] > FILE_END
                indented_phrase = not at_margin and following == OPEN and tokens[at + 1] >= 0
                block_ends = not (labelled and under_tree and indented_phrase)
            if not block_ends:
                continue
            if depth and not broken:
                fault_count = _append(faults, fault_count, tree_line, UNCLOSED, 0)
            if depth or broken:
                tree_count = block_start
                word_count = trees[tree_count - 1, 0] if tree_count else 0
                node_count = trees[tree_count - 1, 1] if tree_count else 0
            elif has_content and not labelled:
                tree_count = _append(trees, tree_count, word_count, node_count, tree_line)
            depth, broken, has_content, margin = 0, False, False, NEWLINE - token
            block_start, first_word, tree_line = tree_count, word_count, line
            if following >= 0 and comments[following]:
                at = _end_of_line(tokens, at)
                commented[comment_count] = line
                comment_count += labelled and tokens[at - 1] == tokens[at - 2] == CLOSE
            continue
        has_content = True
        if broken:
            continue
        if token == OPEN and depth == len(stack):
            fault = TOO_DEEP
        elif token == OPEN:
            label = UNNAMED
            if labelled and tokens[at] >= 0:
                label = tokens[at]
                at += 1
            stack[depth] = node_count
            node_count = _append(nodes, node_count, word_count - first_word, 0, label)
            depth, is_leaf = depth + 1, label != UNNAMED
        elif token == CLOSE and depth == 0:
            fault = EXTRA_CLOSE
        elif token == CLOSE:
            depth -= 1
            node = stack[depth]
            nodes[node, 1] = word_count - first_word
            width, label = nodes[node, 1] - nodes[node, 0], nodes[node, 2]
            if is_leaf and width == 0 and depth > 0:
                fault, symbol = NO_WORD, label
            elif is_leaf and 0 < width <= leaf_words:
                word_count -= width - 1
                words[word_count - 1, 1] = label if width == leaf_words else TRACE
                node_count -= 1
            is_leaf = False
            if labelled and depth == 0:
                tree_count = _append(trees, tree_count, word_count, node_count, tree_line)
                first_word = word_count
        elif depth or not labelled:
            words[word_count, 0], words[word_count, 1] = token, UNNAMED
            word_count += 1
        elif comments[token]:
            at = _end_of_line(tokens, at)
        else:
            fault, symbol = STRAY_TEXT, token
        if fault:
            fault_count, broken = _append(faults, fault_count, line, fault, symbol), True
    return word_count, node_count, tree_count, fault_count, comment_count
