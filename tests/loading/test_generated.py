"""Parses that a language model wrote, under --lenient. The answers here are invented."""

import json
import random
import re
import sys

import pytest

import gi_eval
from tests.loading.test_alignment import CAT, GOLD, GOOSE, HERON, JOINED, counts
from tests.support import one_line, random_trees


@pytest.fixture
def score(save):
    def score(lines, gold=GOLD, lenient=True):
        files = save("gold", "\n".join(gold)), (), save("pred", "\n".join(lines))
        return gi_eval.score(*files, significance=False, lenient=lenient).iloc[0]

    return score


@pytest.mark.parametrize(
    ("answer", "is_well_formed", "is_faithful"),
    [
        (GOOSE, True, True),
        (f"2) Sure (as asked): **{GOOSE}** (note the NP).", True, True),
        (f'{{"parse": "{GOOSE}"}}', True, True),
        ("(ROOT\n  (S\n    (NP A grey goose)\n    (VP left\n      (NP the pond))))", True, True),
        ("(S\n(NP A grey goose)\n(VP left (NP the pond))\n)", True, True),
        ("[[a grey goose] [left [the pond]]]", True, True),
        ("(sentence (np A grey goose) (vp left (np the pond)))", True, True),
        (f"(S (NP A goose) flew)\nNo, rather:\n{GOOSE}", True, True),
        ("(S (NP A grey goose) (VP left (NP the pond", False, True),
        ("(S (NP A grey goose)) (VP left (NP the pond))) .)", False, True),
        ("[NP A grey goose] [VP left [NP the pond]]", False, True),
        ("(S (NP A big grey goose) (VP (VBD quit) (NP the pond)))", True, False),
        ("(S (NP A gr ey goose) (VP left (NP thepond .)))", True, False),
    ],
)
def test_each_way_to_write_the_right_tree(score, answer, is_well_formed, is_faithful):
    row = score(["Here they are:", HERON, answer, CAT])
    assert counts(row) == (9, 9, 9)
    assert row.well_formed_percent == pytest.approx(100 * (2 + is_well_formed) / 3)
    assert row.faithful_percent == pytest.approx(100 * (2 + is_faithful) / 3)


def flush(source, tree, before):
    """The tree over several lines, none of them indented."""
    return re.sub(before, lambda _: source.choice(" \n"), tree)


@pytest.mark.parametrize("before", [r" (?=\()", " (?=[(w])"])
@pytest.mark.parametrize("fault", ["{}", "{})", "short", "respelt"])
def test_unindented_lines_score_as_one_line_does(score, before, fault):
    source = random.Random(0)
    gold = list(map(one_line, random_trees(source, 40, [f"w{n}" for n in range(300)], (5, 12))))
    faults = {"short": lambda tree: tree[:-1], "respelt": lambda tree: tree.replace("w", "v", 1)}
    answers = list(map(faults.get(fault, fault.format), gold))
    whole, cut = (
        score(["Sure:", *each], gold)
        for each in (answers, [flush(source, tree, before) for tree in answers])
    )
    assert (counts(cut), cut.well_formed_percent) == (counts(whole), whole.well_formed_percent)
    assert cut.f1 == 100


@pytest.mark.parametrize("broken", [HERON[:-1], HERON[:50], HERON.replace("frog", "toad")[:-2]])
@pytest.mark.parametrize("root", ["(S", "(SQ", "(NP"])
def test_a_broken_line_does_not_spoil_the_next(score, broken, root):
    goose = GOOSE.replace("(S", root)
    for after in (goose, goose + ")", goose.replace(" (", "\n("), goose.replace("grey", "gray")):
        apart = score([broken, "", after, "", CAT])
        assert counts(score([broken, after, CAT])) == counts(apart)


def test_a_mark_stands_in_for_no_word(score):
    gold = "(S (NP (NNP Mrs.) (NNP Ward)) (VP (VBD slept) (ADVP (RB very) (RB badly))))"
    assert counts(score(["(S (NP Mrs. Ward) (VP slept (ADVP so ill)) .)"], [gold])) == (3, 3, 3)


def test_a_clean_file_scores_as_without_the_option(score):
    lines = [JOINED, GOOSE.replace("(NP (DT the) (NN pond))", "(DT the) (NN pond)"), CAT]
    for row in (score(lines, lenient=False), score(lines), score(["Sure:", *lines])):
        assert (counts(row), row.aligned_percent) == ((8, 9, 8), pytest.approx(100 * 15 / 17))


@pytest.mark.parametrize("seed", range(5))
def test_no_sentence_leaves_the_score_or_takes_another_one_s_tree(score, seed):
    source = random.Random(seed)
    gold = list(map(one_line, random_trees(source, 60, [f"w{n}" for n in range(300)], (5, 9))))
    declined = set(source.sample(range(60), 10))
    ways = ["{})", "{}", "Parse: {}\n", "```\n{}\n```"]
    answers = [
        "I cannot." if n in declined else source.choice(ways).format(tree.replace("w", "v", n % 2))
        for n, tree in enumerate(gold)
    ]
    emptied = ["(())" if n in declined else tree for n, tree in enumerate(gold)]
    row = score(answers, gold)
    assert counts(row) == counts(score(emptied, gold, lenient=False))
    assert (row.sentences, row.fallbacks) == (60, 10)


@pytest.mark.parametrize("seed", range(3))
def test_answers_in_another_order_find_their_sentences(score, seed):
    source = random.Random(seed)
    gold = list(map(one_line, random_trees(source, 40, [f"w{n}" for n in range(300)], (5, 9))))
    gold += gold[:3]
    answers = [f"Sure: {tree.replace('w', 'v', n % 2)}" for n, tree in enumerate(gold)]
    assert score(answers[30:] + answers[:30], gold).f1 == 100
    assert score(source.sample(answers, len(answers)), gold).f1 == 100


def test_answers_stored_as_json(score):
    texts = [f"Sure (as asked):\n{tree}".replace(" (VP", "\n  (VP") for tree in GOLD]
    records = [json.dumps({"prompt": 'Parse "it" [1]', "response": text}) for text in texts]
    for lines in (records, [json.dumps(texts)], [json.dumps(texts, indent=1)]):
        row = score(lines)
        assert (counts(row), row.well_formed_percent, row.faithful_percent) == ((9, 9, 9), 100, 100)
    with pytest.raises(gi_eval.InputError, match="no parse that can be read"):
        score(['{"response": "I cannot."}'] * 3)


def test_chatter_around_conll(score):
    rows = "1\tthe\t_\tDET\t_\t_\t2\tdet\t_\t_\n2\t{}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n"
    gold = [rows.format(word) for word in ("owl", "bat", "cat")]
    assert score([f"Here it is:\n{each}" for each in gold], gold).las == 100


def test_the_strict_default_names_the_option(score):
    with pytest.raises(gi_eval.InputError, match="--lenient"):
        score([HERON, GOOSE[:-1], CAT], lenient=False)


def test_another_text_of_the_same_domain_is_refused(data, save):
    trees = gi_eval.load_corpus("ud-atis:dev").to_nltk()
    with pytest.raises(gi_eval.InputError, match=r"not of this text.* line 1:\n  predicted: "):
        gi_eval.score(
            "ud-atis:test", (), save("pred", "\n".join(map(one_line, trees))), lenient=True
        )


class Chatty:
    def parse(self, sentences):
        answers = {"the": "Sure: [S [NP the heron] didn't [VP eat [NP a toad", "a": GOOSE}
        return [answers.get(words[0], "No.") for words in sentences]


def test_parse_may_return_strings(save):
    gold = save("gold", "\n".join(GOLD))
    row = gi_eval.score(gold, Chatty, lenient=True).iloc[0]
    assert (counts(row), row.fallbacks) == ((6, 9, 6), 1)
    assert row.well_formed_percent == row.faithful_percent == pytest.approx(100 / 3)
    with pytest.raises(gi_eval.InducerError, match="--lenient"):
        gi_eval.score(gold, Chatty)
    answers = Chatty().parse(gi_eval.load_corpus(gold).words)
    assert counts(gi_eval.score(gold, predictions=answers, lenient=True).iloc[0]) == (6, 9, 6)


def test_a_program_s_answers_are_mended(program, save):
    save("gold", "\n".join(GOLD))
    save("chat.py", f"print({HERON[:-2]!r}); print('No.'); print({CAT!r})")
    (row,) = program.rows(
        "score", "gold", "-i", f"command:run={sys.executable} chat.py", "--lenient"
    )
    assert (row["matched"], row["predicted"], row["fallbacks"]) == (6, 6, 1)
    assert row["well_formed_percent"] == pytest.approx(100 / 3)
