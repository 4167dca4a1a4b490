"""Encodings, and the files of a folder."""

import shutil
import tarfile
from pathlib import Path

import pytest

import gi_eval
from tests.support import OWLS

TREES = {
    "koi8-r": "(S (NP (A старая) (N сова)) (VP (V видела) (N мышей)))\n",
    "cp1251": "(S (NP (A старая) (N сова)) (VP (V видела) (N мышей)))\n",
    "iso-8859-2": "(S (NP (A żółta) (N sowa)) (VP (V widziała) (N mysz)))\n",
    "gb2312": "(S (NP (A 小) (N 猫)) (VP (V 喜欢) (N 牛奶)))\n",
    "big5": "(S (NP (A 小) (N 貓)) (VP (V 喜歡) (N 牛奶)))\n",
    "euc-jp": "(S (NP (N 猫) (P が)) (VP (N さかな) (V 食べる)))\n",
    "shift_jis": "(S (NP (N 猫) (P が)) (VP (N さかな) (V 食べる)))\n",
}


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("encoding", TREES)
def test_utf8_files_stand_beside_a_legacy_treebank(save, encoding, copies):
    text = TREES[encoding] * copies
    gold, other = save("gold", text.encode(encoding)), save("other", text)
    corpus = gi_eval.load_corpus(gold, encoding=encoding)
    assert list(corpus.words) == list(gi_eval.load_corpus(other).words)
    assert gi_eval.score(gold, predictions=other, encoding=encoding).f1[0] == 100
    assert gi_eval.score(other, predictions=gold, encoding=encoding).f1[0] == 100


def test_a_utf8_training_corpus_beside_a_legacy_treebank(program, save):
    text = TREES["koi8-r"] * 5
    gold, train = save("gold", text.encode("koi8-r")), save("train", text)
    arguments = ("-i", "lookup", "--train", train, "--encoding", "koi8-r")
    # That is so only if both files gave the same words.
    assert "each of its sentences from --train is also" in program.error("score", gold, *arguments)


@pytest.mark.parametrize(("word", "encoding"), [("naïve", "windows-1252"), ("első", "iso-8859-2")])
def test_no_encoding_is_guessed_and_utf_8_always_wins(program, save, word, encoding):
    text = OWLS.replace("naïve", word)
    save("utf8", text), save("legacy", text.encode(encoding))
    for gold, predictions in (("utf8", "legacy"), ("legacy", "utf8")):
        assert "legacy is not valid UTF-8" in program.error("score", gold, predictions)
        assert gi_eval.score(gold, predictions=predictions, encoding=encoding).f1[0] == 100
        assert gi_eval.load_corpus(gold, encoding=encoding).words[1][1] == word


def test_a_few_symbols_of_utf_8_stay_as_they_are(save):
    corpus = gi_eval.load_corpus(save("logic", "p ∧ ¬ q → r\n"), punctuation="keep")
    assert corpus.words[0] == ["p", "∧", "¬", "q", "→", "r"]


@pytest.mark.parametrize("encoding", ["euc-jp", "shift_jis", "koi8-r"])
def test_an_encoding_that_was_not_named_is_refused(program, save, encoding):
    assert "--encoding" in program.error("corpus", save("a", TREES[encoding].encode(encoding) * 50))


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_every_file_is_read_or_counted(program, save, packing):
    for name in ("license_agreements.mrg", "copying.mrg", "readme_first.mrg", "news/a.mrg"):
        save(f"bank/{name}", OWLS)
    others = {"README": "documentation", ".notes": "hidden", "a.mrg.bak": "backup copy"}
    others |= {"LICENSE-CC.txt": "documentation", "a.pos": "not a .mrg file"}
    for name in others:
        save(f"bank/{name}", OWLS)
    path = shutil.make_archive("bank", packing, base_dir="bank") if packing else "bank"
    (row,) = program.rows("corpus", path)
    assert (row["files"], row["read"], row["passed_over"]) == (4, 16, 5)
    listed = program.rows("corpus", path, "--files")
    assert {Path(r["file"]).name: r["reason"] for r in listed if r["reason"]} == others
    assert [r["read"] for r in listed] == [4] * 4 + [0] * 5
    notes = gi_eval.score(save("gold", OWLS * 4), predictions=path).attrs["notes"]
    assert any("Passed over 5 files" in note for note in notes)


def test_text_is_not_taken_for_a_licence(save):
    save("texts/licensed_premises.txt", "the inn is open\n"), save("texts/LICENSE.txt", "be kind\n")
    assert list(gi_eval.load_corpus("texts").words) == [["the", "inn", "is", "open"]]


def test_a_link_that_leaves_its_archive_is_an_error(program, save):
    link = tarfile.TarInfo("b.mrg")
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.mrg"
    with tarfile.open("bank.tar", "w") as tar:
        tar.add(save("a.mrg", OWLS))
        tar.addfile(link)
    assert "b.mrg is neither a file" in program.error("corpus", "bank.tar")
