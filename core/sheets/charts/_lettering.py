"""Turns a line of text into a stencil, in fonts that have its letters."""

import math
import unicodedata

from PIL import Image, ImageDraw, ImageFont

from core.sheets.charts._fonts import CJK, cjk_font, usual_font

_ASCENT, _DESCENT = 1.1, 0.4  # of the font's size
_NEEDS_SHAPING = ("R", "AL", "AN", "NSM")


def stencil(text: str, pixels: float, bold: bool = False) -> Image.Image:
    """All of one size are equally tall, with the middle of their figures at half that height."""
    runs = CJK.split(unicodedata.normalize("NFC", text))
    fonts = usual_font(bold), (runs[1:] and cjk_font()) or usual_font(bold)
    parts = [_run(run, fonts[at % 2], pixels) for at, run in enumerate(runs) if run]
    line, left = _blank(sum(part.width for part in parts), pixels), 0
    for part in parts:
        line.paste(part, (left, 0))
        left += part.width
    return line


def _blank(width: float, pixels: float) -> Image.Image:
    return Image.new("L", (math.ceil(width), round(pixels * (_ASCENT + _DESCENT))))


def _run(text: str, path: str, pixels: float) -> Image.Image:
    if any(unicodedata.bidirectional(letter) in _NEEDS_SHAPING for letter in text):
        return _shaped(text, path, pixels)
    font = ImageFont.truetype(path, pixels, layout_engine=ImageFont.Layout.BASIC)
    image = _blank(font.getlength(text), pixels)
    ImageDraw.Draw(image).text((0, round(pixels * _ASCENT)), text, 255, font, "ls")
    return image


def _shaped(text: str, path: str, pixels: float) -> Image.Image:
    """Pillow joins Arabic and turns Hebrew round only with a library that many systems lack."""
    from matplotlib.ft2font import FT2Font

    font = FT2Font(path)
    font.set_size(pixels, 72)
    font.set_text(text)
    font.draw_glyphs_to_bitmap()
    ink = Image.fromarray(font.get_image())
    image = _blank(ink.width, pixels)
    image.paste(ink, (0, round(pixels * _ASCENT + font.get_descent() / 64) - ink.height + 1))
    return image
