import gzip
import json

import pytest

import gi_eval
from gi_eval.runtime import limits


def deep_penn(depth):
    return "(S " * depth + "(NN a) (NN b)" + ")" * depth


def deep_json(depth):
    return '{"tree": ' + "[" * depth + '"a", "b"' + "]" * depth + "}"


@pytest.mark.parametrize("deep", [deep_penn, deep_json])
def test_depth(program, save, deep):
    path = save("deep", deep(2000))
    assert program.rows("score", path, path, "--protocol", "evalb")[0]["matched"] == 2000
    assert program("corpus", path, "--to", "ptb").stdout.count("(") == 2002
    assert "limit of 10,000 levels" in program.error("corpus", save("deeper", deep(10**6)))


def test_a_thousand_words(program, save):
    path = save("long", "".join(f"(S (NN w{n}) " for n in range(1000)) + ")" * 1000)
    rows = program.rows("score", path, path, "-i", "right", "-i", "oracle")
    assert [row["matched"] for row in rows] == [998] * 3
    assert len(gi_eval.load_corpus(path).to_nltk()) == 1


def test_an_endless_line_is_refused_or_filtered(program, save):
    path = save("long", "a b c\n" + "w " * 100_000)
    assert "line 2: a sentence of 100,000 words" in program.error("induce", path, "-i", "abl")
    output = program("induce", path, "-i", "left", "--max-length", 40, "--to", "jsonl").stdout
    assert json.loads(output)["tokens"] == ["a", "b", "c"]


def test_archives_without_end(program, save, monkeypatch):
    nested = b"a b"
    for _ in range(9):
        nested = gzip.compress(nested)
    assert "nested past the limit" in program.error("corpus", save("nested", nested))
    monkeypatch.setattr(limits, "INPUT_BYTES", 2**20)
    bomb = save("bomb", gzip.compress(b"a b\n" * 2**20))
    assert "limit of 1 MiB" in program.error("corpus", bomb)


@pytest.mark.parametrize("grammar", ["S -> S S [0.9] | 'a' [0.1]", "S -> S", "S -> 'a' S"])
def test_a_grammar_that_never_stops(program, save, grammar):
    assert "does not stop" in program.error("corpus", save("grammar", grammar))


def test_an_endless_chain_of_dependencies(program, save):
    rows = "".join(f"{n + 1}\tw\t_\tNOUN\t_\t_\t{n}\t_\t_\t_\n" for n in range(100_000))
    assert "100,000 words is past the limit" in program.error("corpus", save("chain", rows))


@pytest.mark.parametrize(
    ("name", "line", "megabytes", "command"),
    [
        ("talk.cha", "*MOT:\tthe owl slept .\n", 8, "corpus talk.cha"),
        ("sheet.csv", "id,text\n", 64, "corpus sheet.csv --column text"),
        ("dfa.dot", "digraph g {\n", 16, "language tomita4 dfa.dot"),
    ],
)
def test_files_that_a_library_holds_whole(program, save, name, line, megabytes, command):
    save(name, line * (megabytes * 2**20 // len(line) + 1))
    assert f"{name} is past the limit of {megabytes} MiB" in program.error(*command.split())


@pytest.mark.parametrize("stop", [".", " .", "! "])
def test_prose_without_blank_lines_is_cut_only_between_sentences(save, monkeypatch, stop):
    monkeypatch.setattr(limits, "SENTENCE_CHARACTERS", 20_000)
    text = f"Owls met Mrs.\nWren and\nthen ate{stop}\n" * 1500
    words = gi_eval.load_corpus(save("prose.txt", text), tokenise="words").words
    assert list(words) == [["owls", "met", "mrs.", "wren", "and", "then", "ate"]] * 1500
    with pytest.raises(gi_eval.InputError, match="limit of 20,000 characters"):
        gi_eval.load_corpus(save("line.txt", "owls met " * 3000), tokenise="words")
