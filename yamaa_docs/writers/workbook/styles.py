"""The fonts, colours and cell styles of all workbooks."""

from typing import NamedTuple

FONT = {"font_name": "Arial", "font_size": 10}
NAVY = "#1F3A5F"
GREY = "#555F6B"
YELLOW = "#F5D76E"
GREEN, RED, AMBER = ("#14532D", "#D5F0DC"), ("#8B1A1A", "#FADBD8"), ("#7A4100", "#FFD9A0")
"""Pairs of a font colour and a fill colour."""


class Style(NamedTuple):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    underline: bool = False
    colour: str = "#1A1F26"
    size: float = 10
    fill: str | None = None
    border: bool = True
    wrap: bool = True

    def apply_font(self, other: Style) -> Style:
        """Return this style with the font of `other`."""
        return other._replace(fill=self.fill, border=self.border, wrap=self.wrap)

    def to_format_properties(self, is_text: bool) -> dict[str, object]:
        """Return the properties for XlsxWriter's `add_format`."""
        properties: dict[str, object] = {
            "bold": self.bold,
            "italic": self.italic,
            "font_strikeout": self.strike,
            "underline": int(self.underline),
            "font_color": self.colour,
            "font_size": self.size,
            "text_wrap": self.wrap,
            "valign": "top",
            "align": "left",
            "indent": 1,
        }
        if is_text:  # otherwise Excel parses a typed --SEQ as a formula, and 1-2 as a date
            properties["num_format"] = "@"
        if self.fill:
            properties["bg_color"] = self.fill
        if self.border:
            properties |= {"border": 1, "border_color": "#C9D1DB"}
        return properties


BODY = Style()
HEADER = Style(bold=True, colour="#FFFFFF", fill=NAVY)
NAME = Style(bold=True)
SECONDARY = Style(colour=GREY)
SECONDARY_LINK = Style(underline=True, colour=GREY)
NOTE = Style(italic=True, colour=GREY)
LINK = Style(underline=True, colour="#0B5CAD")
PLAIN = Style(border=False)
TITLE = Style(bold=True, colour=NAVY, size=20, border=False, wrap=False)
SECTION = Style(bold=True, colour=NAVY, size=13, border=False, wrap=False)
ENTRY = Style(fill="#FFFBE6")
"""The style of an input cell for the reviewer."""
ENTRY_HEADER = Style(bold=True, fill=YELLOW)
BAND = Style(bold=True, colour=NAVY, fill="#E8EDF4")
