"""Synthetic transcripts, spreadsheets and prose."""

import textwrap
import zipfile

import pytest

import gi_eval

CHAT = """@UTF8
@Begin
@Participants:\tCHI Target_Child , MOT Mother , FAT Father
*CHI:\tmore cookie . [+ IMP] \x15120_456\x15
%mor:\tqn|more .
*MOT:\t&-um <you want> [/] you want (.) more [//] some
\tcookies ?
@Comment:\tthe door opens
*FAT:\tno:: ‡ (be)cause xxx it goed [: went] &=laughs +...
@End
"""
SAID = ["more cookie .", "you want some cookies ?", "no , because it went ."]
CONLLU = "".join(
    f"# speaker_role = {who}\n1\t{word}\t_\tINTJ\t_\t_\t0\troot\t_\t_\n"
    "2\tthere\t_\tADV\t_\t_\t1\tadvmod\t_\t_\n\n"
    for who, word in (("Mother", "hello"), ("Target_Child", "hi"), ("Mother", "look"))
)
PROSE = [
    "The owl lived in the old barn behind the mill.",
    "It never slept at night and it hunted mice in the long grass of the field.",
    "Nobody in the village had ever seen it by day.",
]
RAGGED = "hello. how are you\nfine. you\nwell. i went to the barn and saw the owl\nwow. and\n"
RAGGED += "then. it flew off over the long grass of the field\n"


def read(path, **options):
    corpus = gi_eval.load_corpus(path, punctuation="keep", keep_case=True, **options)
    return [" ".join(words) for words in corpus.words]


@pytest.mark.parametrize(
    "content",
    [CHAT, CHAT.replace("\n", "\r\n").encode("utf-16"), CHAT.replace("\t", "  "), CHAT[13:]],
    ids=["clean", "utf-16", "spaces", "no header"],
)
def test_a_transcript_gives_what_was_said(save, content):
    assert read(save("a.cha", content)) == SAID


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("*MOT:\twell (.)‡ go„ yes ?", "well , go , yes ?"),
        ("*MOT:\t+≋ a °soft° p↑itch ⁎here⁎ ↘", "a soft pitch here"),
        ("*MOT:\t\x02\x01my\x02\x02 rhi^no bar$n +/?", "my rhino bar ?"),
        ("*MOT:\t⌈ look here ⌉ at ⌈2 the duck ⌉2 .", "look here at the duck ."),
        ("*CHI:\t⌊2quack⌋2 ⌊20 ducks⌋ .", "quack 20 ducks ."),
        ("*CHI:\t↫m-m↫my ↫b-b↫ball ≠rolls like↫ike-ike↫ .", "my ball rolls like ."),
        ("*MOT:\tˈbaˌnana is §very§ hot at 20 ℃ .", "banana is very hot at 20 ℃ ."),
        ("*MOT:\t⌈le bébé⌉ dort là≈ \x151200_2400\x15", "le bébé dort là"),
        ("*CHI+MOT:\tice+cream kɛstə˞ .", "ice+cream kɛstə˞ ."),
    ],
)
def test_marks_of_delivery_are_no_part_of_a_word(save, line, said):
    assert read(save("a.cha", CHAT.replace("@End", f"{line}\n@End"))) == [*SAID, said]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "yes , the owl slept .\nno , it woke .\n"),
        ("a.tsv", "yes , the owl slept .\nno , it woke .\n"),
        ("a.txt", "Then Prof. Owl met Prof. Bat and Messrs. Fox .\n"),
    ],
)
def test_a_sentence_a_line_is_not_taken_for_a_table_or_prose(save, name, content):
    assert read(save(name, content)) == content.splitlines()


def test_speakers_are_kept_or_left_out(save):
    assert read(save("a.cha", CHAT), speakers="MOT,fat") == SAID[1:]
    assert read("a.cha", speakers="-CHI") == SAID[1:]
    assert read(save("a.conllu", CONLLU), speakers="Mother") == ["hello there", "look there"]
    assert read("a.conllu", speakers="-Mother") == ["hi there"]


def test_a_training_corpus_is_read_with_the_same_options(save):
    options = {"train": save("a.cha", CHAT), "speakers": "-CHI", "metric": "compression"}
    rows = gi_eval.score(save("b.cha", CHAT), "ngram", jobs=1, **options)
    assert any("Training corpus: Left out 1 utterance" in note for note in rows.attrs["notes"])


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"yes , it is"\n2,"say "" hi """\n',
        'My corpus;;\n\nid; Text ;\n1;yes , it is;\n;;\n3;;\n2;"say "" hi """;\n',
        'text\tid\nyes , it is\t1\nsay " hi "\t2\n',
        'text\nyes , it is\nsay " hi "\n',
    ],
)
def test_a_column_is_read_however_it_was_saved(save, content):
    assert read(save("a.csv", content), column="text") == ["yes , it is", 'say " hi "']


def test_cells_are_tokenised_only_when_asked(save):
    save("a.csv", "id,text\n1,Stop\N{NO-BREAK SPACE}it. Go home!\n")
    assert read("a.csv", column="text", tokenise="words") == ["Stop it .", "Go home !"]
    assert read("a.csv", column="text", from_format="text") == ["Stop it. Go home!"]
    with pytest.raises(gi_eval.InputError, match="--tokenise words"):
        read("a.csv", column="text")


def test_tabs_without_quoting_keep_their_quotation_marks(save):
    content = 'id\ttext\n1\t" go , now\n2\tstop " he said\n'
    assert read(save("a.tsv", content), column="text") == ['" go , now', 'stop " he said']
    save("b.tsv", 'id\ttext\n1\t"Stop there\n2\twe saw\n3\the said"\n4\tthe end\n')
    assert read("b.tsv", column="text") == ['"Stop there', "we saw", 'he said"', "the end"]
    save("c.tsv", 'id\ttext\n1\t"one cell\nof two lines"\n')
    assert read("c.tsv", column="text") == ["one cell of two lines"]


@pytest.mark.parametrize("width", [25, 40, 58, 72, 1000])
@pytest.mark.parametrize("case", [str, str.lower])
def test_prose_gives_the_same_sentences_however_it_is_wrapped(save, width, case):
    path = save("a.txt", case(textwrap.fill(" ".join(PROSE * 3), width)))
    assert read(path, tokenise="words") == [case(f"{each[:-1]} .") for each in PROSE * 3]


def test_from_text_ends_a_sentence_at_each_line_break(save):
    found = read(save("a.txt", RAGGED), tokenise="words", from_format="text")
    assert found[:4] == ["hello .", "how are you", "fine .", "well ."]


@pytest.mark.parametrize(
    ("content", "unit", "expected"),
    [
        (
            'Mr. Owl didn’t\nwake. "Why not?" So we left—sadly.',
            "words",
            ["Mr. Owl did n't wake .", '" Why not ? "', "So we left — sadly ."],
        ),
        ('"Why?" she asked. I left.', "words", ['" Why ? " she asked .', "I left ."]),
        ("“Go home.” She went.", "words", ["“ Go home . ”", "She went ."]),
        ("the owl\nthe bat\n", "words", ["the owl", "the bat"]),
        (
            "where is it\nI like it\nis it big?\nyou have that one\nlook here\n",
            "words",
            ["where is it", "I like it", "is it big ?", "you have that one", "look here"],
        ),
        ("Where is it\nIs it big?\nLook.\n", "words", ["Where is it", "Is it big ?", "Look ."]),
        (
            "The owl that lived in the old\nbarn never slept\n\nIt hunted mice\nin the field.\n",
            "words",
            ["The owl that lived in the old barn never slept", "It hunted mice in the field ."],
        ),
        (
            "Gen. Smith left Acme Inc. on Jan. 5 with approx. ten, etc. and so on. See Fig. 3.",
            "words",
            [
                "Gen. Smith left Acme Inc. on Jan. 5 with approx. ten , etc. and so on .",
                "See Fig. 3 .",
            ],
        ),
        ("He said “Stop. Go.” We went.", "words", ["He said “ Stop .", "Go . ”", "We went ."]),
        ("「猫が寝た。」犬も\n寝た。", "characters", ["「 猫 が 寝 た 。 」", "犬 も 寝 た 。"]),
    ],
)
def test_prose_is_cut_into_sentences_and_tokens(save, content, unit, expected):
    assert read(save("a.txt", content), tokenise=unit) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.cha", CHAT, {"speakers": "GRA"}, "no GRA; its speakers are CHI, FAT, MOT"),
        ("a.cha", CHAT, {"speakers": "MOT,-CHI"}, "those to keep, or"),
        ("a.cha", CHAT.replace("*FAT:", "*FAT"), {}, "line 9: an utterance"),
        ("a.cha", CHAT.replace("*FAT:", "FAT:"), {}, "line 9: an utterance"),
        ("a.cha", CHAT.replace("went]", "went"), {}, "line 9: a code"),
        ("a.txt", "the owl slept\n", {"speakers": "MOT"}, "names no speakers"),
        ("a.csv", "id,text\n1,the owl\n", {}, "--column: id, text"),
        ("a.csv", "id;text\n1;the owl\n", {"column": "txt"}, "no column 'txt'.*: id, text"),
        ("a.csv", "id,text\n1,yes , it is\n", {"column": "text"}, "line 2: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"yes\n2,no\n', {"column": "text"}, "line 2: the quotation marks"),
        ("a.txt", "The owl slept. We left. It woke.", {}, "raw text.*--tokenise words"),
        ("a.txt", "The owl slept.\nThe cat left.\n", {}, "raw text.*--tokenise words"),
        ("a.txt", textwrap.fill(" ".join(PROSE * 3), 58), {}, "raw text.*--tokenise words"),
        ("a.txt", RAGGED, {"tokenise": "words"}, "line 1: this line has no stop.*--from text"),
        ("a.csv", "full sentence\nthe owl slept\n", {}, "--column: full sentence"),
        ("a.csv", "the owl slept\nmice ran\n", {"tokenise": "words"}, "--from text"),
        ("a.csv", 'id,text\n1,"go\n2,stop"\n', {"column": "text"}, "line 2: the quotation marks"),
        ("a.txt", "the owl slept " * 50, {"tokenise": "words"}, "all one sentence"),
        ("a.txt", "猫が寝た。\n犬も寝た。\n", {}, "--tokenise characters"),
    ],
)
def test_a_refusal_names_its_cause(save, name, content, options, message):
    with pytest.raises(gi_eval.InputError, match=message):
        gi_eval.load_corpus(save(name, content), **options)


def test_marks_that_are_read_aloud_are_words(save):
    corpus = gi_eval.load_corpus(save("a.txt", "Smith & Co rose 5 % , or 2 * 3 - so .\n"))
    assert " ".join(corpus.words[0]) == "smith & co rose 5 % or 2 * 3 so"


def test_a_treebank_written_as_text_reads_back_whole(program, data):
    program("corpus", "ptb-sample", "--to", "text", "-o", "sample.txt")
    assert list(gi_eval.load_corpus("sample.txt").words) == list(
        gi_eval.load_corpus("ptb-sample").words
    )


def test_a_dotted_capital_i_is_lowered_to_a_plain_one(save):
    corpus = gi_eval.load_corpus([["İstanbul", "istanbul"]], with_word="İSTANBUL")
    assert corpus.words.vocabulary == ("istanbul",)
    trees = save("gold.mrg", "(S (NP (N İstanbul) (A güzel)) (V mi))")
    assert gi_eval.score(trees, predictions=save("p.txt", "((istanbul güzel) mi)"))["f1"][0] == 100


@pytest.mark.parametrize("part", ["[Content_Types].xml", "META-INF/manifest.xml"])
def test_a_workbook_is_named(program, part):
    with zipfile.ZipFile("book", "w") as book:
        book.writestr(part, "<Types/>")
    assert "save it as CSV" in program.error("corpus", "book", "--column", "text")


def test_an_option_says_whether_a_single_column_has_a_header(save):
    path = save("one.csv", "the sentence\nthe owl slept\nmice ran\n")
    assert len(gi_eval.load_corpus(path, from_format="text")) == 3
    assert len(gi_eval.load_corpus(path, column="the sentence")) == 2
