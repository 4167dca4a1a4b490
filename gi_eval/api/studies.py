"""Running a study into a folder, and drawing its report again."""

from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from gi_eval.api.signatures import with_options
from gi_eval.commands import studies
from gi_eval.options.declaration import PathLike
from gi_eval.options.fitting import Redrawing
from gi_eval.options.study import RunOptions
from gi_eval.report.places import joined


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
    tables = studies.run(corpora, inducers, options)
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
    return joined(studies.redraw(runs, options)).to_frame()
