"""The notations of particular treebanks, parsers and contests, in synthetic samples."""

import json
import random

import numpy as np
import pytest

import gi_eval
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD
from gi_eval.formats.base import Parsed
from gi_eval.formats.grammar import read_grammar
from gi_eval.formats.pairs import read_pairs
from gi_eval.formats.registry import write
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits
from tests.formats.samples import DEPENDENCIES, GOLD, NOTATIONS, PENN, STRINGS, WORDS, columns
from tests.formats.test_formats import SAVED
from tests.support import write_corpus

TEXT_SAVED = [how for how in SAVED if how not in ("gzip", "zip", "tar")]


@pytest.mark.parametrize("name", NOTATIONS)
def test_every_notation_however_it_was_saved(save, name):
    for how in TEXT_SAVED:
        corpus = gi_eval.load_corpus(save("sample", SAVED[how](NOTATIONS[name])))
        found = corpus.source.format, list(corpus.words), list(corpus.gold)
        assert found == (name.split()[0], WORDS, GOLD), how
        if name.startswith("conll "):
            assert corpus.heads.tolist() == [2, 2, 3, -1, -1, 0, 3, 1]
    forced = gi_eval.load_corpus("sample", from_format=name.split()[0])
    assert list(forced.gold) == GOLD


@pytest.mark.parametrize("name", STRINGS)
def test_labelled_strings_however_they_were_saved(save, name):
    for how in TEXT_SAVED:
        corpus = gi_eval.load_corpus(save("sample", SAVED[how](STRINGS[name])))
        assert corpus.source.format == name
        assert corpus.source.holds_strings
        assert list(corpus.words) == [["0", "1", "1"], ["1", "0"], []], how
        assert corpus.source.labels.tolist() == [1, -1, 1]


def test_unknown_labels_and_none(save):
    unknown = gi_eval.load_corpus(save("test", "2 2\n? 2 0 1\n1 1 0\n")).source
    assert unknown.labels.tolist() == [0, 1]
    unlabelled = gi_eval.load_corpus(save("train", "2 2\n1 0\n2 0 1\n")).source
    assert (unlabelled.holds_strings, unlabelled.labels) == (True, None)


@pytest.mark.parametrize("name", NOTATIONS | STRINGS)
def test_a_damaged_file_gives_a_result_or_a_clean_error(save, name):
    source, outcomes = random.Random(name), set()
    for _ in range(25):
        data = bytearray((NOTATIONS | STRINGS)[name].encode())
        for _ in range(source.randint(1, 3)):
            at = source.randrange(len(data))
            junk = source.choices(b"()[]<>\"',:|=*\n\t 01259-_#\\", k=source.randint(0, 2))
            data[at : at + source.choice((0, 1, 1, 9, 999))] = junk or b" "
        for forced in (None, name.split()[0]):
            try:
                gi_eval.load_corpus(save("damaged", bytes(data)), from_format=forced)
                outcomes.add("read")
            except gi_eval.InputError as error:
                outcomes.add("damaged" in str(error) and "named")
    assert outcomes == {"read", "named"}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("export", "#EOS 1", "", "line 6: a sentence must start with #BOS and end with #EOS"),
        ("export", "-\tSB\t501", "-\tSB\t509", "'509', which does not exist"),
        ("export", "-\tSB\t501", "-\tSB\t500", "cycle"),
        ("tiger", 'idref="1"', 'idref="9"', "'9', which does not exist"),
        ("tiger", 'idref="4"', 'idref="1"', "two parents"),
        ("discbracket", "1=naïve", "0=naïve", "line 1: two words have the same position"),
        ("discbracket", "3=night", "night", "line 2: expected a word with its position"),
        ("sinica", "Head:Nab:owl)", "Head:Nab:owl", "line 1: unbalanced"),
        ("conll2012", "NN *)", "NN *", "line 2: unbalanced"),
        ("conll2012", "The", "[WORD]", "skeleton"),
        ("conll 3", "ADJ\t3", "ADJ\tx", "line 2: the head of 'naïve'"),
        ("lists", "'night']]]", "'night']]", "line 2: unbalanced"),
        ("floresta", "(H+n owl))", "(H+n owl)", "line 2: unbalanced"),
    ],
)
def test_a_broken_sentence_is_named_or_skipped_alone(save, name, old, new, message):
    assert old in NOTATIONS[name]
    path = save("bad", NOTATIONS[name].replace(old, new, 1))
    with pytest.raises(gi_eval.InputError, match=f"bad, .*{message}"):
        gi_eval.load_corpus(path, from_format=name.split()[0])
    corpus = gi_eval.load_corpus(path, from_format=name.split()[0], skip_bad=True)
    assert (len(corpus), len(corpus.source.broken)) == (1, 1)


def test_penn_text_keeps_its_zeros_and_hyphens(save):
    penn = "(S (NP (JJ well-known) (NN owls)) (CD 0) (SYM *))\n"
    historical = "(IP-MAT (NP (ADJ well-known) (N owls)) (C 0) (NUM 0) (VB flew) (NP *))\n"
    for text, words in ((penn, "well-known owls 0 *"), (historical, "well-known owls 0 flew")):
        assert gi_eval.load_corpus(save("trees", text)).words[0] == words.split()


def test_a_repeated_sentence_is_not_a_second_parse(save):
    tree = PENN.splitlines()[0]
    for text in (f"1\t{tree}\n2\t{tree}\n", f"-3.5\t{tree}\n-3.5\t{tree}\n"):
        assert len(gi_eval.load_corpus(save("output", text))) == 2


def test_listed_words_keep_their_escapes(save):
    words = ["1\\/2", "it's", '"', "🦉"]
    for text in (repr([words[:2], words[2:]]), json.dumps([words[:2], words[2:]])):
        assert gi_eval.load_corpus(save("lists", text)).source.words[0] == words


def test_the_word_hash_is_no_comment(save):
    corpus = gi_eval.load_corpus(save("deps", "# a comment\n#\tSYM\t2\n200\tCD\t0\npaid\tVBN\t2\n"))
    assert corpus.source.words[0] == ["#", "200", "paid"]


def test_conllu_without_heads_is_tagged_text(save, program):
    path = save("tagged", columns("{n}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_"))
    corpus = gi_eval.load_corpus(path)
    assert (corpus.source.has_trees, corpus.heads) == (False, None)
    assert corpus.tags[1] == [tag for _, tag, _ in DEPENDENCIES[1]]
    assert len(program("induce", path, "-i", "right").stdout.splitlines()) == 2


@pytest.mark.parametrize("to", ["conll", "jsonl"])
def test_heads_and_classes_survive_writing(save, to):
    classes = [["C1", "C2", "C2", "C3"], ["C2", "C3", "C1", "C2"]]
    heads = np.array([2, 2, 3, -1, -1, 0, 3, 1])
    parsed = Parsed([0, 1], Strings.from_lists(WORDS), None, Strings.from_lists(classes), heads)
    back = gi_eval.load_corpus(save("written", write(parsed, to)))
    assert (back.heads.tolist(), list(back.tags), list(back.gold)) == (list(heads), classes, GOLD)

    heads[4:] = NO_HEAD
    gold = save("gold", PENN)
    table = gi_eval.score(gold, predictions=save("partial", write(parsed, to)), significance=False)
    assert (table.matched[0], table.predicted[0]) == (1, 1)


def test_abl_has_no_separator_where_there_is_no_span(save):
    words = Strings.from_lists([*WORDS, ["#", "one"]])
    lines = write(Parsed(range(3), words, Spans.from_lists([[], [(1, 4)], []])), "abl").splitlines()
    assert lines[0] == "the naïve owl slept"
    assert all(line.endswith("])") for line in lines[1:])
    flat = gi_eval.load_corpus(save("flat", "(S (A a) (B b))\n"))
    back = gi_eval.load_corpus(save("written", write_corpus(flat, "abl")))
    assert (back.source.format, list(back.words), list(back.gold)) == ("abl", [["a", "b"]], [[]])


def test_a_grammar_may_cite_and_use_any_letters(save):
    text = "# as in [1]\nÉnoncé -> 名詞 '[2]' # or [3]\n名詞 -> 'a#' | \"l'a\"\n"
    corpus = gi_eval.load_corpus(save("grammar", text), sample_size=30)
    assert {tuple(words) for words in corpus.words} == {("a#", "[2]"), ("l'a", "[2]")}
    weighted = read_grammar([Document("grammar", b"S -> '[1]' [0.25] | 'b' [0.75]")])
    assert [rule.prob() for rule in weighted.productions()] == [0.25, 0.75]


@pytest.mark.parametrize("template", ['{{"tree": {}}}', "{}"])
def test_nested_lists_may_be_deep(save, template):
    def nested(depth):
        return template.format("[" * depth + json.dumps(["a", "b"]) + "]" * (depth - 1) + ', "c"]')

    assert list(gi_eval.load_corpus(save("deep", nested(2000))).gold) == [[(0, 2)]]
    with pytest.raises(gi_eval.InputError, match=r"line 1: .*nested past the limit"):
        gi_eval.load_corpus(save("deeper", nested(10 * limits.TREE_DEPTH)))


def test_xml_is_read_in_the_encoding_that_it_declares(save):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + NOTATIONS["tiger"].replace("ï", "ř")
    path = save("tiger", text.encode("iso-8859-2"))
    assert gi_eval.load_corpus(path).words[0][1] == "nařve"


def test_a_spelt_out_dash_is_no_markup(save):
    tree = "( (IP-MAT (N owl<dash/>like-owl<dash/>like) (, <dash/>-<dash/>) (V ate-eat)) (ID A,1))"
    corpus = gi_eval.load_corpus(save("trees", tree), punctuation="keep")
    assert corpus.words[0] == ["owl-like", "—", "ate"]


def test_no_break_spaces_part_the_words_of_zorro_pairs():
    document = Document("pairs", "owls\u00a0flies\n\u00a0\nowls fly\n".encode())
    assert list(read_pairs([document], "zorro").words) == [["owls", "fly"], ["owls", "flies"]]


def test_endless_nesting_in_blimp_is_refused_by_its_line():
    with pytest.raises(gi_eval.InputError, match="line 1: expected BLiMP"):
        read_pairs([Document("pairs", b'{"sentence_good": ' + b"[" * 100_000)], None)


def test_tiger_dependencies_are_refused_even_where_broken_trees_are_skipped(save):
    text = NOTATIONS["tiger"].replace('pos="x1"/>', 'pos="x1"><edge idref="2"/></t>', 1)
    with pytest.raises(gi_eval.InputError, match="line 4: an edge starts at a word"):
        gi_eval.load_corpus(save("sample.xml", text), skip_bad=True)
