"""From rows to a figure with the right settings and fonts, and from that to files."""

import io
import json
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FaceFlags, FT2Font
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from gi_eval.data.table import Table
from gi_eval.options.declaration import PathLike
from gi_eval.report.arranging import parts_of
from gi_eval.report.escaping import printable
from gi_eval.report.layouts import layout_of
from gi_eval.report.plots.chart import GREY
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import write_atomically

_SETTINGS: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    # A fixed place spares matplotlib a search at every drawing.
    "axes.titley": 1.0,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.constrained_layout.use": False,
    "figure.autolayout": False,
    "savefig.bbox": "standard",
    "svg.hashsalt": "gi-eval",
    # A dollar sign in a user's label is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
}
# The dots an inch of a PNG, and the size and line height in points of the signature below it.
DPI, _SIZE, _LINE = 200, 5, 6.5
# Both come with matplotlib. The first matches a paper's Times, and is the quicker to embed.
USUAL = ("STIXGeneral", "DejaVu Sans")


def figure_of(make: Callable[[], Figure], tables: Sequence[Table]) -> Figure:
    with _drawing(make, tables) as figure:
        return figure


def draw(
    make: Callable[[], Figure], tables: Sequence[Table], formats: Sequence[str]
) -> dict[str, bytes]:
    """The figure's file in each format. A PDF has the signature in its properties alone."""
    signatures = [printable(s) for s in dict.fromkeys(s for t in tables for s in parts_of(t))]
    images = {}
    with _drawing(make, tables) as figure:
        for name in formats:
            image = io.BytesIO()
            if name == "pdf":
                # Without dates, the same rows give the same file.
                metadata = {"CreationDate": None, "Subject": "; ".join(signatures)}
                figure.savefig(image, format=name, metadata=metadata)
            else:
                _save_signed(figure, image, name, signatures)
            images[name] = image.getvalue()
    return images


def _save_signed(figure: Figure, image: io.BytesIO, name: str, signatures: list[str]) -> None:
    width, height = figure.get_size_inches()
    lines = [
        line
        for each in signatures
        for line in textwrap.wrap(each, int(width * 32), break_on_hyphens=False)
    ]
    caption = figure.text(0.01, 0, "\n".join(lines), va="top", size=_SIZE, color=GREY)
    box = Bbox.from_extents(0, -(len(lines) * _LINE + 2) / 72, width, height)
    metadata = {"Date": None} if name == "svg" else {}
    figure.savefig(image, format=name, dpi=DPI, bbox_inches=box, metadata=metadata)
    caption.remove()


@contextmanager
def _drawing(make: Callable[[], Figure], tables: Sequence[Table]) -> Iterator[Figure]:
    words = json.dumps([(t.signature, t.rows) for t in tables], ensure_ascii=False, default=str)
    families, lacking = fonts_for(words)
    # Publishers ask for TrueType, but a fallback may have outlines that cannot be embedded so.
    fonts: Any = {"font.family": [*USUAL, *families], "pdf.fonttype": 3 if families else 42}
    with matplotlib.rc_context(_SETTINGS | fonts), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = make()
        if lacking:
            shown = "".join(text.get_text() for text in figure.findobj(Text))
            if boxes := sorted(lacking.intersection(shown)):
                log.warning(
                    f"no installed font has {' '.join(boxes[:8])}, so the figure shows boxes. "
                    "For Chinese and Japanese, install Noto Sans CJK."
                )
        yield figure


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The families to fall back on, and the characters that no installed font has."""
    usual = font_manager.get_font(font_manager.findfont(USUAL[-1]))
    lacking = {c for c in set(text) if c.isprintable() and not usual.get_char_index(ord(c))}
    families: list[str] = []
    for path in _installed() if lacking else ():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        found = {character for character in lacking if font.get_char_index(ord(character))}
        # A font of last resort has every character, each as a box.
        is_last_resort = font.family_name.replace(" ", "").lstrip(".").startswith("LastResort")
        if found and FaceFlags.SCALABLE in font.face_flags and not is_last_resort:
            families.append(_register(path))
            if not (lacking := lacking - found):
                break
    return families, lacking


def _installed() -> list[str]:
    """The installed fonts: plain faces first, and among those Chinese, Japanese and sans-serif."""

    def order(path: str) -> tuple[bool, bool, bool, str]:
        name = Path(path).name.lower()
        is_styled = any(word in name for word in ("bold", "italic", "oblique", "light", "thin"))
        return is_styled, "cjk" not in name, "sans" not in name, name

    return sorted(font_manager.findSystemFonts(), key=order)


@cache
def _register(path: str) -> str:
    """Add a font to matplotlib's list, which may be older than it, and return its family."""
    font_manager.fontManager.addfont(path)
    return font_manager.ttfFontProperty(FT2Font(path)).name


def picture_of(table: Table) -> Callable[[], Figure]:
    """The function that draws a table, from its rows as they were before any reshaping."""
    whole = replace(table.source, source=None) if table.source else table
    whole = replace(whole, rows=[row for row in whole.rows if not row.get("is_mean")])
    return partial(resolve_name(f"gi_eval.report.plots.{layout_of(table).figure}"), whole)


def save_image(path: PathLike, table: Table) -> None:
    name = Path(path).suffix.lower()[1:]
    image = draw(picture_of(table), [table.source or table], [name])[name]
    write_atomically(Path(path).expanduser(), image)
