import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from nltk import Tree

import gi_eval

HOSTILE = "=<script>alert(1)</script>|$\\x{_%&#^~中"
QUICK = {"sizes": [10, 30], "repeats": 1, "refit_runs": 2, "bounds": {"norm": [1]}}


@pytest.fixture(scope="module")
def run(tmp_path_factory, small):
    folder = tmp_path_factory.mktemp("report") / "out"
    nested = "(S (NN <script>alert</script>) " * 9 + "(NN \\end{table})" + ")" * 9
    trees = [Tree.fromstring(nested), *small.to_nltk()[:29]]
    gi_eval.run(trees, [f"right:label={HOSTILE}", "left", "lookup"], out=folder, **QUICK)
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[a-z]*.*")}


def test_report_redraws_every_file_from_the_rows_alone(run, program):
    Path("copy").mkdir()
    for name in ("rows.json", "manifest.json"):
        shutil.copy(run / name, "copy")
    program("report", "copy")
    expected = contents(run)
    del expected["study.toml"], expected["corpus-1.mrg"]
    assert contents("copy") == expected
    assert {"curve.png", "curve.pdf", "rademacher.png", "bounds.tex"} < expected.keys()


def test_runs_merge_unless_their_protocols_differ(program, save, small):
    save("trees", "\n".join(map(str, small.to_nltk())))
    for name, protocol in (("left", "standard"), ("right", "standard"), ("abl", "klein2004")):
        gi_eval.run("trees", name, out=name, protocol=protocol, kind="fixed", **QUICK)
    rows = program.rows("report", "left", "right", "--out", "both")
    assert [row["inducer"] for row in rows] == ["left", "right"]
    assert "different protocols" in program.error("report", "left", "abl", "--out", "mixed")
    assert "holds the results of a study" in program.error(
        "report", "left", "right", "--out", "left"
    )
    gi_eval.run("trees", "abl", out="by-sentence", unit="sentence", kind="fixed", **QUICK)
    assert "by sentence" in program.error("report", "left", "by-sentence", "--out", "mixed")
    assert not Path("mixed").exists()


def test_two_protocols_never_share_a_table(small):
    gi_eval.run(
        small.to_nltk(),
        "left",
        out="out",
        protocol=["standard", "klein2004"],
        kind="fixed",
        **QUICK,
    )
    assert Path("out/scores.md").read_text().count("**Scores**") == 2
    assert len(list(Path("out").glob("rademacher*.png"))) == 2
    gi_eval.run(small.to_nltk(), "left", out="out", kind="fixed", **QUICK)
    assert len(list(Path("out").glob("rademacher*.png"))) == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:99], "damaged"),
        (lambda text: text.replace('"kind"', '"knd"'), "damaged"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "upgrade"),
    ],
)
def test_damaged_or_later_rows_are_refused(run, program, damage, message):
    shutil.copytree(run, "copy")
    Path("copy/rows.json").write_text(damage((run / "rows.json").read_text()))
    assert message in program.error("report", "copy")


def test_users_text_stays_text_in_csv_markdown_and_html(run):
    rows = list(csv.DictReader(io.StringIO((run / "scores.csv").read_text())))
    assert rows[0]["inducer"] == f"'{HOSTILE}"
    lines = [line for line in (run / "scores.md").read_text().split("\n") if line.startswith("|")]
    assert len({line.replace("\\|", "").count("|") for line in lines}) == 1
    assert "<script>" not in "".join(lines)
    assert (run / "report.html").read_text().count("<script>") == 1


def test_control_characters_do_not_reach_the_terminal(program, save):
    path = save("trees", "(S (NN \x1b[2J) (P (NN b) (NN c)))")
    assert "\x1b" not in program("show", path, "-i", "left:label=\x1b[31m").stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile(run, save):
    tables = "\\clearpage\n".join(path.read_text() for path in sorted(run.glob("*.tex")))
    save(
        "all.tex",
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{tables}\\end{{document}}",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-1000:]


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_in_a_browser(run):
    from playwright.sync_api import sync_playwright

    events, address = [], (run / "report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 375, "height": 700})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: events.append(each))
        page.on("request", lambda r: r.url.startswith(("data:", address)) or events.append(r))
        page.goto(address)
        table = page.locator("table").first
        by_f1 = sorted(
            json.loads((run / "rows.json").read_text())["tables"][0]["rows"], key=lambda r: r["f1"]
        )
        for order in (by_f1, by_f1[::-1]):
            table.get_by_role("button", name="F1").click()
            assert table.locator("td:nth-child(2)").all_inner_texts() == [
                r["inducer"] for r in order
            ]
        assert "<script>alert</script>" in page.locator(".diagram").first.inner_text()
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        browser.close()
    assert not events
