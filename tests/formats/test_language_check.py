"""Unknown notations are refused, and language is not. All samples are synthetic."""

import pytest

import gi_eval
from tests.formats.samples import PENN, columns

UNKNOWN = {
    "word/TAG": "The/DT owl/NN slept/VBD ./.\nBats/NNS fly/VBP\n",
    "word/tag": "The/at owl/nn slept/vbd ./.\n",
    "word_TAG": "The_AT0 owl_NN1 slept_VVD ._PUN\n",
    "factors": "The|the|DT owl|owl|NN slept|sleep|VBD\n",
    "word and tag columns": columns("{word}\t{tag}"),
    "chunk columns": columns("{word} {tag} B-NP"),
    "lower-case columns": columns("{word} noun") * 2,
    "numbered words": columns("{n}\t{word}"),
    "columns in another order": columns("{tag}\t{head}\t{word}\t{n}\tdep"),
    "comma-separated": "id,word,tag,head\n" + columns("{n},{word},{tag},{head}"),
    "a row for each column": "The\towl\tslept\nDT\tNN\tVBD\nNMOD\tSUB\tROOT\n2\t3\t0\n\n"
    "Bats\tfly\tat\tnight\nNNS\tVBP\tIN\tNN\nSUB\tROOT\tVMOD\tPMOD\n2\t0\t2\t3\n",
    "id and sentence": "s1\tThe owl slept\ns2\tBats fly at night\n",
    "sentence and label": "The owl slept\t1\nBats fly at night\t0\n",
    "index and sentence": "".join(f"{n} the owl{' slept' * (n % 3)}\n" for n in range(9)),
    "code and sentence": "".join(f"#{n}:[{7 * n}] the owl{' slept' * n}\n" for n in range(9)),
    "typed dependencies": "det(owl-2, The-1)\nnsubj(slept-3, owl-2)\nroot(ROOT-0, slept-3)\n",
    "square brackets": "[S [NP the owl] [VP slept]]\n",
    "bare square brackets": "[[the owl] slept]\n[bats [fly [at night]]]\n",
    "braces": "{ { the owl } slept }\n",
    "labelled chunks": "[NP The owl ] [VP slept ] [PP at ] [NP night ] .\n",
    "LaTeX": "\\Tree [.S [.NP the owl ] [.VP slept ] ]\n",
    "Prolog": "s(np(det(the), n(owl)), vp(v(slept))).\n",
    "XML": '<?xml version="1.0"?>\n<text>\n<w pos="DT">The</w> <w pos="NN">owl</w>\n</text>\n',
    "XML nodes": '<sentence>\n<node cat="NX">\n<word form="owl"/>\n</node>\n</sentence>\n',
    "inline XML": "<S><NP>the owl</NP> <VP>slept</VP></S>\n",
    "JSON": '{\n "sentences": [\n  {"text": "the owl"}\n ]\n}\n',
    "morphemes and EOS": "* 0 1D\n猫\t名詞,一般\nが\t助詞,格助詞\n* 1 -1D\n寝る\t動詞,自立\nEOS\n",
    "VISL": "A1\nSTA:fcl\n=SUBJ:np\n==>N:art('o' M S)\tO\n==H:n('gato')\tgato\n=P:v('ir')\tvai\n",
    "constraint grammar": '"<The>"\n\t"the" DET @>N #1->2\n"<owl>"\n\t"owl" N SG @SUBJ #2->3\n' * 2,
    "AMR": "(s / sleep-01\n  :ARG0 (o / owl\n    :mod (n / naive))\n  :time (t / night))\n",
    "tagged leaves": "(S (NP_SBJ owl/NNG + i/JKS) (VP sleep/VV + da/EF))\n",
    "features as leaves": "(S (NN {form=owl}{n=s}) (VB {form=slept}{t=p}) (RB {form=well}))\n",
    "three items a leaf": "(S (NP (DT the a 1) (NN owl b 2)) (VBD slept c 3) (RB well d 4))\n",
    "lemma nodes": "(S (NP (D the (lemma the)) (N owls (lemma owl))) (V slept (lemma sleep)))\n",
    "positions": "(S (NP (DT 0) (NN 1)) (VP (VB 2) (RB 3)))\n",
    "ids": "( (S (NN owls) (VBD slept)) (SENTID a12))\n",
    "lower-case labels": "(s (np the owl) (vp saw (np two mice)))\n",
    "labelled lists": "['S', ['NP', 'the', 'owl'], ['VP', 'slept']]\n",
    "tagged tuples": "[('The', 'DT'), ('owl', 'NN'), ('slept', 'VBD')]\n",
    "tagged bare": "((the/DT owl/NN) slept/VBD)\n",
    "tuples under a title": "Parses\nof Monday\n"
    + "(('the', 'owl'), ('saw', 'two', 'mice'))\n" * 2,
    "numbered trees under a title": "Parses\n" + "".join(f"{n} ((a b) c)\n" for n in range(5)),
    "CCG": "(<T NP 0 2> (<L NP/N DT DT the NP/N>) (<L N NN NN owl N>) )\n",
}

TEXT = {
    "numbers": "In 1990 , 3 owls ate 20,000 mice\n2 bats flew 3.5 km at 10:30\n12 slept\n",
    "brackets": "The owl (a bird) slept.\nBats (mammals, that is (mostly)) fly at night, too.\n",
    "enumeration": "(a) The owl slept.\n(b) Bats fly at night.\n",
    "square brackets": "The owl [sic] slept [1] .\n[Laughter] bats fly [2]\n",
    "slashes": "Owls and/or bats fly 30 km/h\nHe/she saw 1/2 on 12/03/1990\n",
    "addresses": "See http://example.org/a?b=c for x=1 today\nWrite to owl@example.org now\n",
    "tabs": "The owl\tslept well\nBats fly\tat night\nMice\thide\n",
    "tabs for spaces": "the\towl\tslept\nbats\tfly\tfast\nmice\tran\taway\n",
    "dialogue": "OWL: who goes there\nBAT: only me\nOWL: fly on then\n",
    "capitals": "THE OWL SLEPT\nBATS FLY FAST\n" * 4,
    "equal lengths": "I saw 2 owls\nI fed 3 bats\nA cat 4 mice\n" * 9,
    "commas": "Well, it slept, then\nYes, bats fly, too\n" * 4,
    "tags": "DT NN VBD\nDT NNS VBP\nPRP$ NN .\n" * 9,
    "categories": "NP/N N S\\NP\nNP (S\\NP)/NP NP/N N\n",
    "digits": "0 1 1 0\n1 1 0 0\n2 0 1 3\n3 1 1 0\n4 0 0 0\n",
    "digits with tabs": "1\t0\t2\t1\t1\t0\t0\n2\t1\t2\t1\t0\t0\t1\n",
    "letters and digits": "a b 0\nb a 1\n",
    "symbol names": "open_file read_file close_file\nsym_1 sym_2 sym_1\n",
    "markers": "<s> the <unk> slept </s>\n<s> <unk> fly </s>\n",
    "square Dyck words": "[ [ ] ] [ ]\n[ [ [ ] ] ]\n",
    "Dyck words with letters": "[ [ a ] b ]\n[ [ [ c ] ] ]\n",
    "pairs of digits": "1 1\n0 0\n",
    "digits like a header": "3 0\n4 4 5 6 4 3\n",
    "numbered examples": "(1) The owl slept .\n(2a) Bats fly ( mostly ) at night .\n",
    "a diary": "".join(f"2021-03-0{n} the owl{' slept' * n}\n" for n in range(1, 9)),
    "hashtags": "#owls are out\n#bats fly too\n",
    "one line": "a b\n",
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_notation_is_refused_with_its_line(save, name):
    with pytest.raises(gi_eval.InputError, match=r"odd, line \d+: .*--from"):
        gi_eval.load_corpus(save("odd", UNKNOWN[name]))


@pytest.mark.parametrize("name", TEXT)
def test_language_is_text(save, name):
    if name in ("brackets", "enumeration", "commas"):
        with pytest.raises(gi_eval.InputError, match="plain is raw text"):
            gi_eval.load_corpus(save("plain", TEXT[name]))
        return
    source = gi_eval.load_corpus(save("plain", TEXT[name]), punctuation="keep").source
    assert source.format == ("dyck" if name == "square Dyck words" else "text")
    assert list(source.words) == [line.split() for line in TEXT[name].splitlines()]


@pytest.mark.parametrize(("name", "forced"), [("word/TAG", "text"), ("tagged bare", "bare")])
def test_a_named_format_is_not_questioned(save, name, forced):
    corpus = gi_eval.load_corpus(save("odd", UNKNOWN[name]), from_format=forced)
    assert corpus.words[0][:2] == ["the/dt", "owl/nn"]


def test_the_file_that_cannot_be_read_gets_the_blame(save, program):
    odd, penn = save("odd", UNKNOWN["square brackets"]), save("penn", PENN)
    for files in ((odd, penn), (penn, odd)):
        assert "odd, line 1" in program.error("score", *files)


def test_a_prediction_with_the_gold_words_is_never_refused(save):
    odd = save("odd", UNKNOWN["tagged bare"])
    gold = gi_eval.load_corpus(odd, from_format="bare")
    assert gi_eval.score(gold, predictions=odd, significance=False).f1[0] == 100


def test_skipping_does_not_make_a_treebank_of_a_few_lucky_trees(save):
    path = save("odd", "(S (NN (owls)) (VB (sleep)))\n" * 30 + PENN)
    with pytest.raises(gi_eval.InputError, match="30 trees are broken and 2 are not"):
        gi_eval.load_corpus(path, skip_bad=True)


def test_short_right_branching_trees_have_no_labels(save):
    corpus = gi_eval.load_corpus(save("trees", "(the (owl slept))\n(bats (fly fast))\n"))
    assert list(corpus.words) == [["the", "owl", "slept"], ["bats", "fly", "fast"]]


@pytest.mark.parametrize("index", ["{n}.0", "{n}-9"])
def test_a_prediction_whose_rows_are_no_words_is_not_a_failed_parse(save, program, index):
    header, row = "# global.columns = ID HEAD UPOS FORM\n", "\t{head}\t{tag}\t{word}"
    gold, odd = save("gold", PENN), save("odd", header + columns(index + row))
    assert "odd, line 2" in program.error("score", gold, odd)
