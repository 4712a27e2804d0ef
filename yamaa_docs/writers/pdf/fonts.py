"""The embedded fonts, and the choice of a font for each character."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Literal

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

type Face = Literal["regular", "bold", "italic", "code"]

_PRIMARY_FILES: frozendict[Face, str] = frozendict(
    {
        "regular": "source-sans/ttf/SourceSans3-Regular.ttf",
        "bold": "source-sans/ttf/SourceSans3-Semibold.ttf",
        "italic": "source-sans/ttf/SourceSans3-It.ttf",
        "code": "source-code/ttf/SourceCodePro-Regular.ttf",
    }
)
_FALLBACK_FILES = tuple(
    f"kurinto/ttf/KurintoSans{script}-Rg.ttf" for script in ("", "JP", "SC", "TC", "KR")
)
_UNSHAPED_RANGES = (
    range(0x0590, 0x10A0),  # Hebrew to Myanmar
    range(0x1100, 0x1200),  # conjoining Hangul
    range(0x1780, 0x1C50),  # Khmer to Lepcha
    range(0xA800, 0xAC00),
    range(0xFB1D, 0xFF00),
    range(0x10000, 0x110000),  # ReportLab's text mapping has only 16 bits
)
"""Scripts that need reordering or shaping, without which their glyphs would spell other text."""


class Font:
    def __init__(self, file_name: str) -> None:
        self.name = file_name.rpartition("/")[2]
        font = TTFont(self.name, str(files("weblate_fonts") / "static/weblate_fonts" / file_name))
        pdfmetrics.registerFont(font)
        self.widths: dict[str, float] = {
            chr(code_point): width / 1000
            for code_point, width in font.face.charWidths.items()
            if font.face.charToGlyph.get(code_point)
        }
        """The advance of each character that has a glyph, at a font size of 1."""


_load_font = cache(Font)


def get_primary_font(face: Face) -> Font:
    return _load_font(_PRIMARY_FILES[face])


def split_by_font(text: str, face: Face, uncovered: dict[str, None]) -> Iterator[tuple[str, Font]]:
    """Yield the parts of `text`, which has no control characters, each with its font.

    A character that no font can show is replaced with `<U+05D0>`, and added to `uncovered`.
    """
    if text.isascii():
        yield text, get_primary_font(face)
        return
    for font, characters in groupby(text, lambda character: _find_font(character, face)):
        part = "".join(characters)
        if font is None:
            uncovered |= dict.fromkeys(part)
            part = "".join(map(format_code_point, part))
        yield part, font or get_primary_font(face)


def format_code_point(character: str) -> str:
    return f"<U+{ord(character):04X}>"


@cache
def _find_font(character: str, face: Face) -> Font | None:
    is_invisible = unicodedata.category(character) in ("Cf", "Co", "Cn")
    if is_invisible or any(ord(character) in code_points for code_points in _UNSHAPED_RANGES):
        return None
    fonts = map(_load_font, (_PRIMARY_FILES[face], _PRIMARY_FILES["regular"], *_FALLBACK_FILES))
    return next((font for font in fonts if character in font.widths), None)
