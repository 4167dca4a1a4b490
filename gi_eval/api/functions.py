"""The public functions: one for each command, with the same options."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from gi_eval.api.signatures import with_options
from gi_eval.commands import call, guarded
from gi_eval.data.corpus import Corpus
from gi_eval.data.table import Row, Table
from gi_eval.errors import InputError
from gi_eval.experiments.models import induced_trees
from gi_eval.loading.load import Source, load
from gi_eval.metrics.registry import METRICS
from gi_eval.options.automata import BoundsOptions, LanguageOptions, SpectralOptions
from gi_eval.options.capacity import CurveOptions, OverfitOptions, RademacherOptions
from gi_eval.options.declaration import PathLike, with_defaults
from gi_eval.options.fitting import InduceOptions, Redrawing, TrainOptions
from gi_eval.options.reading import Describing, Loading
from gi_eval.options.scoring import AgreeOptions, CompareOptions, ScoreOptions, ShowOptions
from gi_eval.options.study import RunOptions
from gi_eval.report.arranging import joined

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@with_options
def load_corpus(source: Source, **options: Unpack[Loading]) -> Corpus:
    """Read a treebank, or plain text, and clean it under a protocol.

    Args:
        source: A name, path, glob or archive; or a list of `nltk.Tree`s, of word lists or of
            strings.

    Returns:
        A `Corpus`, which every other function takes in place of a name.
    """
    return load(source, with_defaults(Loading, options))


@with_options
def describe(corpus: Corpus | Source, **options: Unpack[Describing]) -> pd.DataFrame:
    """Count what a corpus holds, and what the protocol removed.

    Returns:
        A DataFrame of one row, or with `files` a row for each file.
    """
    return _frame("corpus", options, corpus)


def inventory() -> pd.DataFrame:
    """List the named corpora, inducers and their options, metrics, kinds, protocols and formats.

    Returns:
        A DataFrame with the `kind`, `name` and `summary` of each.
    """
    return _frame("list", {})


@with_options
def run(
    corpora: object = "flights", inducers: object = (), **options: Unpack[RunOptions]
) -> pd.DataFrame:
    """Run a study, and write its tables, figures and report to a folder.

    A failed task does not raise: its rows have an `error`. Call it again to resume.

    Args:
        corpora: One corpus, a list of them, or the path of an experiment file.

    Returns:
        A DataFrame that compares the systems. Its `attrs` hold the `folder`, and how many
        tasks were `computed`, `reused` and `failed`.
    """
    tables = call("run", options, corpora, inducers)
    frame = joined(tables).to_frame()
    frame.attrs.update(tables[0].attached)
    return frame


@with_options
def redraw(runs: PathLike | Sequence[PathLike], **options: Unpack[Redrawing]) -> pd.DataFrame:
    """Draw a run's tables, figures and report again from its stored rows.

    Args:
        runs: A run's folder, or several to merge into `out`.

    Returns:
        A DataFrame that compares the systems.
    """
    return joined(call("report", options, runs)).to_frame()


@with_options
def score(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[ScoreOptions],
) -> pd.DataFrame:
    """Score inducers and predictions against the gold trees.

    Returns:
        A DataFrame with a row for each system: its counts, scores, interval and tests.
        Its `attrs` hold `signature` and `notes`, as those of every result do.
    """
    return _frame("score", options, corpus, inducers, predictions)


@with_options
def compare(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[CompareOptions],
) -> pd.DataFrame:
    """Test, for each pair of systems, whether their scores really differ.

    Returns:
        A DataFrame with a row for each pair: both scores, their `difference`, and `p`, which
        covers the seeds of any system with several. `p_sentences` covers the sentences alone.
    """
    return _frame("compare", options, corpus, inducers, predictions)


@with_options
def agree(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[AgreeOptions],
) -> pd.DataFrame:
    """Measure how far systems' brackets agree with each other. It needs no gold trees.

    Returns:
        A DataFrame with a row for each pair (`inducer`, `versus`), and for each system with
        itself if it has several seeds: `f1` and `sentence_f1`, as means over `pairs` of outputs.
        Two systems that give heads also have `directed` and `undirected`.
    """
    return _frame("agree", options, corpus, inducers, predictions)


@with_options
def show(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[ShowOptions],
) -> pd.DataFrame:
    """Set predicted brackets beside gold ones, for chosen sentences or for the worst.

    Returns:
        A DataFrame with a row for each system and sentence: its `tokens`, and the spans that
        are `matched`, `missed`, `crossing` and `extra`. Where both sides have heads, also
        `gold_heads`, `heads` and `directed`. With `categories`, a row for each induced category.
    """
    return _frame("show", options, corpus, inducers, predictions)


@with_options
def rademacher_scores(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[RademacherOptions],
) -> pd.DataFrame:
    """Measure how well each system agrees with random signs on the gold constituents.

    Returns:
        A DataFrame with a row for each system and kind: the `mean` over runs, its `se`,
        `chance` and `f1`; with `delta`, the generalisation `bound`.
    """
    return _frame("rademacher", options, corpus, inducers, predictions)


@with_options
def curve(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[CurveOptions],
) -> pd.DataFrame:
    """Measure Rademacher scores and accuracy as the sample grows, fitting anew at each size.

    With `predictions`, each system's files or outputs are the checkpoints of a training run. The
    rows then have a `step`, its scores, `chosen_as`, and the run's `rank_correlation`.

    Returns:
        A DataFrame with the columns of `rademacher_scores`, for each `size`.
    """
    return _frame("curve", options, corpus, inducers, predictions)


@with_options
def overfit(
    corpus: Corpus | Source,
    inducers: object = (),
    predictions: object = (),
    **options: Unpack[OverfitOptions],
) -> pd.DataFrame:
    """Measure how much a score is flattered by fitting, and by choosing the best of several.

    Returns:
        A DataFrame with a row for each system: its `gap`, `stability` and `memorised_percent`;
        for several seeds or files, `f1_best`, `f1_best_expected` and `f1_best_low`.
    """
    return _frame("overfit", options, corpus, inducers, predictions)


@with_options
def bounds(corpus: Corpus | Source, **options: Unpack[BoundsOptions]) -> pd.DataFrame:
    """Give Balle and Mohri's bounds for classes of weighted automata on this sample.

    Returns:
        A DataFrame with a row for each class and result: its `value`, and whether it is
        `vacuous`.
    """
    return _frame("bounds", options, corpus)


@with_options
def spectral(corpus: Corpus | Source, **options: Unpack[SpectralOptions]) -> pd.DataFrame:
    """Learn a weighted automaton for the distribution of the strings, or for their labels.

    Returns:
        A DataFrame of one row that describes it. The `WFA` is `attrs["automaton"]`.
    """
    return _frame("spectral", options, corpus)


@with_options
def language(
    test: Corpus | Source,
    models: object = (),
    inducers: object = (),
    **options: Unpack[LanguageOptions],
) -> pd.DataFrame:
    """Score automata, grammars and learners on strings, with no treebank.

    `inducers` may learn strings or brackets. All learn from `train`.

    Args:
        test: The strings: a name, a path, a `Corpus`, or a list of lists of symbols. Or one
            or more files of minimal pairs.
        models: Files, `WFA`s, NLTK grammars, or lists with a probability for each test string;
            or a dict from names to any of these.

    Returns:
        A DataFrame with a row for each model, and the scores that `test` and `target` allow.
    """
    return _frame("language", options, test, models, inducers)


@with_options
def induce(
    corpus: Corpus | Source,
    inducer: object = (),
    predictions: object = (),
    **options: Unpack[InduceOptions],
) -> pd.DataFrame:
    """Fit an inducer and parse the corpus, which may be plain text.

    With `average=True`, the trees are the average of several inducers, seeds or predictions.

    Returns:
        A DataFrame with a row for each sentence: its `id`, `tokens` and half-open `spans`.
    """
    with guarded(InduceOptions, options) as given:
        parsed, signature, notes = induced_trees(corpus, inducer, predictions, given)
    return Table("induced", list(parsed.records()), signature, notes).to_frame()


@with_options
def train(
    corpus: Corpus | Source, inducer: object, output: PathLike, **options: Unpack[TrainOptions]
) -> pd.DataFrame:
    """Fit an inducer and save it. The spec "model:path=FOLDER" then uses it anywhere.

    Args:
        output: The folder to save it in.

    Returns:
        A DataFrame of one row: the `folder`, and the numbers that `fit` returned.
    """
    return _frame("train", {**options, "output": output}, corpus, inducer)


def plot(frame: pd.DataFrame | Sequence[Any]) -> "Figure":
    """Draw a result, as `--image` does. Save the figure with its `savefig`.

    A result with nothing to chart, such as that of `describe`, is set as a table.

    Args:
        frame: What any function of gi-eval returned, or some of its rows. Or a list or DataFrame
            of rows gathered in a training loop, each with a `step` or an `epoch` and a score.

    Returns:
        A matplotlib Figure, as wide as a column of a paper, or as a page if it has panels.
    """
    from gi_eval.report.plots.drawing import figure_of, picture_of

    if training := _training_run(frame):
        return figure_of(picture_of(training), [training])
    if not isinstance(frame, pd.DataFrame) or "table" not in frame.attrs:
        raise InputError(
            "plot needs a DataFrame that gi-eval returned; one that was read from a file, or "
            "joined to another, has lost its attrs. Rows from a training loop need a step and a "
            "score, such as f1"
        )
    if frame.empty:
        raise InputError("the DataFrame has no rows to plot")
    stored = frame.attrs["table"]
    rows = _rows_of(frame)
    if "rows" in stored:
        # The frame was reshaped, so it tells only which systems are wanted.
        wanted = {row.get("inducer") for row in rows}
        rows = [row for row in stored["rows"] if None in wanted or row["inducer"] in wanted]
    table = Table(stored["name"], rows, frame.attrs["signature"], about=stored["about"])
    try:
        return figure_of(picture_of(table), [table])
    except KeyError as error:
        if error.args[0] in frame.columns:
            raise
        raise InputError(f"plot needs the column {error}, which this DataFrame lacks") from None


def _training_run(given: object) -> Table | None:
    """Rows that were gathered step by step, as a table of checkpoints; None for anything else."""
    parts: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    parts = [pd.DataFrame([p]) if isinstance(p, Mapping | pd.Series) else p for p in parts]
    if not parts or not all(isinstance(part, pd.DataFrame) for part in parts):
        return None
    stored = parts[0].attrs.get("table", {"name": "scores", "about": {}})
    frame, about = pd.concat(parts, ignore_index=True), stored["about"]
    # A number that `fit` returned may have the same name.
    steps = [k for k in ("step", "epoch") if k in frame and k not in about.get("diagnostics", ())]
    asked = [name for name in about.get("metrics", ()) if name != "likelihood"]
    names = [name for name in (*asked, "f1", *METRICS) if METRICS[name]().key in frame]
    if stored["name"] != "scores" or not steps or not names:
        return None
    rows = [{"inducer": "run"} | row | {"step": row[steps[0]]} for row in _rows_of(frame)]
    signature = parts[0].attrs.get("signature", "")
    return Table("checkpoints", rows, signature, about={"metrics": names[:1]})


def _rows_of(frame: pd.DataFrame) -> list[Row]:
    """Pandas turns None into NaN, and whole numbers beside it into floats."""
    plain = frame.convert_dtypes().astype(object).where(frame.notna(), None)
    return [{str(key): value for key, value in row.items()} for row in plain.to_dict("records")]


def _frame(command: str, options: Mapping[str, object], *arguments: object) -> pd.DataFrame:
    table: Table = call(command, options, *arguments)
    return table.to_frame()
