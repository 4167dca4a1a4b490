import gzip
import io
import json
import random
import tarfile
import unicodedata
import zipfile

import pytest
from nltk import Tree

import gi_eval
from tests.formats.samples import DEPENDENCIES, GOLD, PENN, WORDS
from tests.support import OWLS, one_line, random_tree, tree_spans, write_corpus


def conll(*sentences):
    blocks = [
        [
            f"{n}\t{word}\t_\t{tag}\t_\t_\t{head}\t_\t_\t_"
            for n, (word, tag, head) in enumerate(rows, 1)
        ]
        for rows in sentences
    ]
    return "".join("# text = x\n" + "\n".join(block) + "\n\n" for block in blocks)


def leaves(words, first):
    return "\n".join(
        f'<node begin="{n}" pos="x{n}" word="{word}"/>' for n, word in enumerate(words, first)
    )


SAMPLES = {
    "ptb": PENN,
    "ptb indented": "*x* a banner (with brackets\n<DOC>\n"
    + "".join(
        f"( {Tree.fromstring(line).pformat(margin=8, indent=2)} )\n# next\n"
        for line in PENN.splitlines()
    )
    + "</DOC>\n",
    "ptb-lemma": "( (S (sn (da The the) (aq naïve naïve) (nc owl owl)) "
    "(sn.e *0*) (vm slept sleep) (Fp . .)))\n"
    "( (S (nc Bats bat) (gv (vm fly fly) (sp (sps at at) (nc night night)))))\n",
    "bare": "((The naïve owl) slept .)\n(Bats (fly (at night)))\n",
    "bare chunks": "(The naïve owl) slept .\nBats (fly (at night))\n",
    "conll": conll(*DEPENDENCIES),
    "alpino": f"""<?xml version="1.0"?>\n<alpino><alpino_ds><node cat="top">
{leaves(["slept"], 3)}<node cat="np">{leaves(["The", "naïve", "owl"], 0)}</node><node index="1"/>
</node></alpino_ds>\n<alpino_ds><node cat="top">{leaves(["Bats"], 0)}
<node cat="vp">{leaves(["fly"], 1)}<node cat="pp">{leaves(["at", "night"], 2)}</node></node>
</node></alpino_ds></alpino>\n""",
    "abl": "# abl_select\nThe naïve owl slept @@@ (0,4,[0])(0,3,[3,8])(2,2,[1])\n"
    "Bats fly at night @@@ (1,4,[2])(2,4,[5])\n",
    "jsonl": "".join(
        json.dumps({"tokens": w, "spans": s}, ensure_ascii=False) + "\n"
        for w, s in zip(WORDS, GOLD, strict=True)
    ),
    "jsonl diora": '{"example_id": 0, "tree": [["the", "naïve", "owl"], "slept"]}\n'
    '{"example_id": 1, "tree": ["bats", ["fly", ["at", "night"]]]}\n',
    "jsonl xcfg": '["the naïve owl slept", [[0, 2], [0, 3]], ["NP", "S"], []]\n'
    '["bats fly at night", [[2, 3], [1, 3]], ["PP", "VP"], []]\n',
    "jsonl array": json.dumps(
        [
            {"tokens": w, "spans": [[b * 1.0, e] for b, e in s]}
            for w, s in zip(WORDS, GOLD, strict=True)
        ],
        indent=2,
        ensure_ascii=False,
    ),
    "text": "The naïve owl slept .\nBats fly at night\n",
}


def zipped(data, name="inner/file.txt"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/README", "Not (a tree")
        archive.writestr("__MACOSX/inner/._file.txt", b"\0\5")
        archive.writestr(name, data)
    return buffer.getvalue()


def tarred(data):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("./file.txt")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n\t\n".encode(),
    "trailing space": lambda text: text.replace("\n", " \t\n").encode(),
    "indented": lambda text: ("  " + text.replace("\n", "\n  ")).encode(),
    "double spaces": lambda text: text.replace(" ", "  ").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped(text.encode()),
    "tar": lambda text: tarred(text.encode()),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_however_it_was_saved(save, name, how):
    path = save("sample", SAVED[how](SAMPLES[name]))
    corpus = gi_eval.load_corpus(path)
    assert corpus.source.format == name.split()[0]
    assert list(corpus.words) == WORDS
    if name != "text":
        assert list(corpus.gold) == GOLD
        assert gi_eval.score(save("gold", PENN), predictions=path, significance=False).f1[0] == 100


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_clean_error(save, name):
    source, outcomes = random.Random(name), set()
    gold = gi_eval.load_corpus(save("gold", PENN))
    for _ in range(120):
        data = bytearray(SAMPLES[name].encode())
        for _ in range(source.randint(1, 3)):
            at = source.randrange(len(data))
            junk = source.choices(
                b'()[]{}<>",:\n\t 0123456789-_#@\\\0\xc3\xff', k=source.randint(0, 2)
            )
            data[at : at + source.choice((0, 1, 1, 9, 999))] = junk or b" "
        path = save("damaged", bytes(data))
        for read in (gi_eval.load_corpus, lambda p: gi_eval.score(gold, (), p, significance=False)):
            try:
                outcomes.add(len(read(path)) > 0)
            except gi_eval.InputError as error:
                outcomes.add("damaged" in str(error) and "named")
    assert outcomes == {True, "named"}


AWKWARD = [
    "(",
    ")",
    ":-)",
    "-LRB-",
    "-LRB(",
    "-RRB\\-",
    "\\",
    "#",
    "a b",
    "\u00a0",
    "@@@",
    "<s>",
    "*",
    '"',
    "中",
    "\x85",
    "->",
    "%%",
]


@pytest.mark.parametrize("to", ["ptb", "jsonl", "abl"])
@pytest.mark.parametrize("seed", range(25))
def test_writing_then_reading_returns_any_tree_with_any_words(save, to, seed):
    source = random.Random(seed)
    pool = [word for word in AWKWARD if to != "abl" or " " not in word]
    sentences = [source.choices(pool, k=source.randint(1, 7)) for _ in range(source.randint(1, 4))]
    trees = [
        Tree("S", [random_tree(source, words, tags=("NN", "$(", "-LRB-"))]) for words in sentences
    ]
    reading = {"protocol": "evalb", "keep_case": True, "punctuation": "keep"}
    written = write_corpus(gi_eval.load_corpus(trees, **reading), to)
    back = gi_eval.load_corpus(save("written", written), **reading)
    assert list(back.words) == sentences
    assert list(back.gold) == [[span[:2] for span in tree_spans(tree)] for tree in trees]
    if to != "abl":
        assert back.to_nltk() == trees


def test_the_bracket_reader_agrees_with_nltk_on_a_real_treebank(data, save):
    with zipfile.ZipFile(data / "nltk_data/corpora/treebank.zip") as archive:
        texts = [archive.read(f"treebank/combined/wsj_00{n}.mrg").decode() for n in range(10, 40)]
    trees = list(Tree.fromstring(f"({' '.join(texts)})"))
    save("all.mrg", "".join(texts))
    ours, theirs = gi_eval.load_corpus("all.mrg"), gi_eval.load_corpus(trees)
    assert ours.to_nltk() == theirs.to_nltk()


def test_trees_without_indentation_or_on_one_line(save):
    unindented = "".join(
        Tree.fromstring(line).pformat(margin=20) + "\n" for line in PENN.splitlines()
    )
    for text in ("\n".join(map(str.strip, unindented.split("\n"))), PENN.replace("\n", " ")):
        assert list(gi_eval.load_corpus(save("trees", text)).gold) == GOLD


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("(S (NP (DT a) (NN b) (VB c))", "never closed"),
        ("(S (NP (DT a) (NN b))) (VB c))", "closing bracket too many"),
        ("(S (NP (DT a)\n  (NN b)))\n  (VP (VB c) (NN d)))", "closing bracket too many"),
        ("(S (DT ) (NN b))", "'DT' has no word"),
        ("Parse failed", "outside any tree"),
    ],
)
def test_a_broken_tree_is_named_or_skipped_alone(save, broken, cause):
    first, second = PENN.splitlines()
    path = save("trees", f"{first}\n{broken}\n{second}\n")
    with pytest.raises(gi_eval.InputError, match=f"trees, line [24]: .*{cause}"):
        gi_eval.load_corpus(path)
    corpus = gi_eval.load_corpus(path, skip_bad=True)
    assert list(corpus.gold) == GOLD
    assert "Skipped 1 broken tree" in corpus.notes[0]


def test_two_faults_that_cancel_do_not_merge_trees(save):
    lines = (OWLS * 3).splitlines()
    lines[0], lines[2] = lines[0][:-1], lines[2] + ")"
    assert (
        len(gi_eval.load_corpus(save("trees", "\n".join(lines)), skip_bad=True).source.broken) == 2
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conll([("a", "X", 2), ("b", "X", 1)]), "line 2: the heads form a cycle"),
        (conll([("a", "X", 0), ("b", "X", 7)]), "head 7"),
        (conll([("a", "X", 0), ("b", "X", "_")]), "line 3: the head of 'b'"),
        ('{"tokens": ["a", "b"], "spans": [[0, 3]]}', r"span \(0, 3\) does not fit"),
        ('{"tokens": ["a"], "spans": []}\n{"tokens": ["b"], "span": []}', 'line 2: no "spans"'),
        ('{"tokens": ["a", "b"', "broken JSON"),
        ("a b @@@ (0,2,[1]) (0,", "expected spans"),
        ("<alpino><node></alpino>", "broken XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><alpino/>', "entity"),
        ("3 2\n2 0 1\n1 0\n", "3 strings are announced"),
        ("2 2\n2 0 1\n1 5\n", "line 3: symbol 5"),
        ("S -> A B\nA -> 'a'", "no rule for B"),
        ("S -> 'a' [0.5]", "not an NLTK grammar"),
        ("é é é".encode() + b" \xff", "not valid UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(1, 99)), "not a text file"),
        (gzip.compress(PENN.encode(), mtime=0)[:-20], "cannot be unpacked"),
    ],
)
def test_bad_input_names_its_cause(save, content, message):
    with pytest.raises(gi_eval.InputError, match=f"(?s)bad.*{message}"):
        gi_eval.load_corpus(save("bad", content))


def test_a_discontinuous_node_is_dropped_unless_only_punctuation_splits_it(save):
    rows = [("a", "DET", 3), (",", "PUNCT", 4), ("b", "NOUN", 4), ("c", "VERB", 0), ("d", "ADJ", 3)]
    corpus = gi_eval.load_corpus(save("deps", conll(rows[:4], rows)))
    assert list(corpus.gold) == [[(0, 2)], []]
    assert corpus.notes == ["Dropped 1 discontinuous node."]


def test_contest_strings_keep_the_empty_and_the_short(save):
    corpus = gi_eval.load_corpus(save("strings", "3 3\n3 0 2 1\n0\n1 2\n"))
    assert list(corpus.words) == [["0", "2", "1"], [], ["2"]]


def test_a_grammar_is_sampled_by_its_probabilities_and_the_seed(save):
    path = save("grammar", "S -> 'a' S [0.5] | 'a' 'b' [0.5]")
    corpus = gi_eval.load_corpus(path, sample_size=2000)
    assert "(synthetic)" in corpus.signature(0)
    assert corpus.lengths.mean() == pytest.approx(3, abs=0.1)
    again, other = (gi_eval.load_corpus(path, sample_size=2000, seed=seed) for seed in (0, 1))
    assert again.words.digest == corpus.words.digest != other.words.digest


def test_text_with_brackets_in_it_is_still_text(save):
    text = "( see above ) it rained\nthe owl ( a bird ) slept\nno brackets here\n"
    assert gi_eval.load_corpus(save("text", text)).source.format == "text"


def test_sections_of_a_penn_folder_come_in_order(save):
    for name in (
        "wsj/23/wsj_2301",
        "wsj/02/wsj_0210",
        "wsj/02/wsj_0209",
        "wsj/03/wsj_0300",
        "brown/cf/cf01",
    ):
        save(
            f"ptb/parsed/mrg/{name}.mrg",
            one_line(Tree("S", [Tree("NN", [name[-4:]]), Tree("NN", ["x"])])),
        )
    save("ptb/raw/wsj/02/wsj_0209", "Raw text.")
    corpus = gi_eval.load_corpus("ptb", sections="23,02-03")
    assert [words[0] for words in corpus.words] == ["0209", "0210", "0300", "2301"]
    assert len(gi_eval.load_corpus("ptb/**/*.mrg", sections="2")) == 2
    with pytest.raises(gi_eval.InputError, match="no file of section 04, 05"):
        gi_eval.load_corpus("ptb", sections="02-05")
