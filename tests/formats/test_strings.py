"""Synthetic files of strings and of minimal pairs."""

import json
import shutil

import pytest

import gi_eval
from gi_eval.runtime import limits

SPLIT = {"main.tok": "(0 )0\n\n# 1 -\nPOP\n\n", "labels.txt": "1\n1\n0\n0\n1\n"}
PAIRS = [{"sentence_good": f"Otters {v}.", "sentence_bad": f"Otters {v}s."} for v in "abcde"]


class Uniform:
    def log_prob(self, strings):
        return [-9.0 - len(string) for string in strings]


def strings_of(*sources, **options):
    found = gi_eval.language(sources[0], sources[1:], Uniform, per_sentence=True, jobs=1, **options)
    return [" ".join(tokens) for tokens in found.tokens]


@pytest.mark.parametrize(
    "text",
    [
        "0 1 1\n\n1 0\n1 1 1 0\n\n0\n",
        "\nA a\n\n.\n",
        "(0 )0 (1 )1\n)1 (0 (0\n(1 (0 )0 )1\n(0 (1 )0\n(0 )0\n",
        "(0 a )0\n(1 (0 )0 b )1\n\n(0 )0\n",
        "( a + b ) * c\n( a )\n( ( b ) )\n",
        "1 ( 2 + 1 )\n2 ( 1 )\n3 ( ( 2 ) - 1 )\n",
        "( )\n\n( ( ) )\n",
        "[ ]\n\n[ [ ] ]\n",
        "open/file read/file\nopen/file close/file\n",
        "push(a) pop(a)\npush(b) push(a)\n",
        "# 1 0\n1 # 1\n",
        "p ∧ q → r\nr → q\n",
    ],
)
def test_each_line_is_a_string_as_it_stands(save, text):
    assert strings_of(save("strings.txt", text)) == text.splitlines()


def test_characters_are_symbols_with_no_sentences_among_them(save):
    assert strings_of(save("strings", "ab.\n\na?b\n"), tokenise="characters") == [
        "a b .",
        "",
        "a ? b",
    ]


def test_brackets_are_symbols_in_a_list_too():
    assert strings_of(["( a )", "( ( b ) )"]) == ["( a )", "( ( b ) )"]


@pytest.mark.parametrize("tree", ["(S (D the) (N owl))", "(S (NP the owl ) )", "((the owl))"])
def test_a_treebank_still_gives_its_words(save, tree):
    assert strings_of(save("trees", f"{tree}\n\n{tree}\n")) == ["the owl"] * 2


def test_indexed_brackets_are_strings_in_every_command(save):
    corpus = gi_eval.load_corpus(save("strings", "(0 )0\n\n)1 (0\n"))
    assert list(corpus.words) == [["(0", ")0"], [], [")1", "(0"]]


@pytest.mark.parametrize("text", ["a b\nb\n\n", "a b\n\n" * 5 + "b a\n"])
def test_blank_lines_that_may_be_spacing_are_refused(save, text):
    with pytest.raises(gi_eval.InputError, match=r"may be spacing.*--from text"):
        strings_of(save("strings", text))
    assert strings_of("strings", from_format="text") == text.splitlines()
    assert "" not in strings_of("strings", protocol="standard")


@pytest.mark.parametrize("text", ["+ a b\n- b\n+\n", "+ a b\n\n+ b a\n", "a b 1\nb a 0\na 0\n"])
@pytest.mark.parametrize("command", [("corpus",), ("induce", "-i", "right"), ("bounds",)])
def test_no_command_reads_labels_as_symbols(program, save, text, command):
    assert "--from stamina" in program.error(command[0], save("sample", text), *command[1:])


@pytest.fixture
def flare(save):
    for name, text in (SPLIT | {"num-edits.txt": "\n\n2\n1\n\n"}).items():
        save(f"parity/{name}", text)
        save(f"parity/datasets/test/{name}", text * 2)
        save(f"parity/datasets/validation/{name}", text)


@pytest.mark.usefixtures("flare")
@pytest.mark.parametrize(
    ("source", "copies"),
    [("parity", 1), ("parity/main.tok", 1), ("parity/datasets/test", 2), ("parity.zip", 1)],
)
def test_a_split_of_flare_has_its_labels_and_its_empty_strings(source, copies):
    shutil.make_archive("parity", "zip", ".", "parity")
    corpus = gi_eval.load_corpus(source)
    assert [" ".join(string) for string in corpus.words] == SPLIT["main.tok"].splitlines() * copies
    assert corpus.source.labels.tolist() == [1, 1, -1, -1, 1] * copies
    assert not corpus.notes


@pytest.mark.usefixtures("flare")
def test_splits_are_never_pooled_or_misaligned(program, save):
    assert "several splits" in program.error("corpus", "parity/datasets")
    save("parity/labels.txt", "1\n0\n0\n")
    assert "3 labels, but parity/main.tok has 5 lines" in program.error("corpus", "parity")
    save("parity/labels.txt", "1\n0\n0\n2\n1\n")
    assert "expected 1 or 0" in program.error("corpus", "parity")


def test_pairs_are_told_by_their_content(save):
    first = save("first.json", "".join(json.dumps(pair) + "\n" for pair in PAIRS[:2]))
    second = save("second.json", json.dumps(PAIRS[2:], indent=2))
    assert [len(strings_of(*files)) for files in ([first], [second], [first, second])] == [4, 6, 10]
    assert strings_of(second, keep_case=True)[:2] == ["Otters c", "Otters cs"]


def test_too_many_pairs_are_refused(program, save):
    pairs = save("pairs", "a b\nb a\n" * (limits.MINIMAL_PAIRS + 1))
    found = program.error("language", pairs, "--from", "zorro", "--train", pairs, "-i", "ngram")
    assert "200,001 minimal pairs are past the limit of 200,000" in found


def test_abbadingo_s_unknown_label_is_not_taken_for_a_rejection(program, save):
    assert "write 0 for a rejected" in program.error("corpus", save("a", "2 2\n1 1 0\n-1 1 1\n"))
    corpus = gi_eval.load_corpus(save("b", "3 2\n1 1 0\n-1 1 1\n0 2 1 1\n"))
    assert corpus.source.labels.tolist() == [1, 0, -1]


@pytest.mark.parametrize("said", ["otters don't swim", "otters do n't swim"])
def test_the_clitics_of_pairs_are_cut_as_in_the_training_text(save, said):
    pair = {"sentence_good": "Otters don't swim.", "sentence_bad": "Otters doesn't swim."}
    pairs, train = save("pair.json", json.dumps(pair)), save("train", f"{said}\nwe swim\n")
    found = gi_eval.language(pairs, (), "ngram", train=train, per_sentence=True, jobs=1)
    assert found.tokens[0] == said.split()
