"""Induced categories as text: a paragraph for each, since their lists are too wide for a table."""

import textwrap

from gi_eval.data.table import Table
from gi_eval.report.escaping import printable
from gi_eval.report.layouts import CATEGORY_LISTS
from gi_eval.report.tables import footer
from gi_eval.runtime.feedback import plural


def categories_as_text(table: Table, width: int) -> str:
    lines: list[str] = []
    system = None
    for row in table.rows:
        if row["inducer"] != system:
            system = row["inducer"]
            lines += [""] * bool(lines) + [printable(f"Categories of {system}")]
        lines += ["", printable(f"{row['category']}: {plural(row['count'], row['kind'])}")]
        for column in CATEGORY_LISTS:
            if row.get(column.key):
                start, listed = f"  {column.header:8}", printable(column.show(row))
                indent = " " * len(start)
                wrapper = textwrap.TextWrapper(
                    max(width, 40), start, indent, break_on_hyphens=False
                )
                lines += wrapper.wrap(listed)
    return "\n".join([*lines, *footer(table.notes, table.signature)]) + "\n"
