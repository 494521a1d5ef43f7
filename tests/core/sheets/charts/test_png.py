import subprocess
import sys
from decimal import Decimal

import pytest
from PIL import Image, ImageColor

from core.errors import UserError
from core.sheets.charts import ChartSpec, cjk_font, write_png


def draw(tmp_path, spec):
    write_png(tmp_path / "chart.png", spec)
    with Image.open(tmp_path / "chart.png") as image:
        return image.copy()


def colors(image):
    return {color for _, color in image.getcolors(image.width * image.height)}


@pytest.mark.parametrize("kind", ["bar", "line", "pie", "histogram"])
def test_values_are_drawn_around_gaps_and_odd_labels(tmp_path, kind):
    spec = ChartSpec(kind, r"$\broken{$", ["$a$", None, "x" * 200], {"_v": [Decimal(3), None, 5]})
    assert ImageColor.getrgb(spec.color(0)) in colors(draw(tmp_path, spec))


def test_a_loss_is_red(tmp_path):
    image = draw(tmp_path, ChartSpec("bar", "Profit", ["a", "b"], {"Profit": [5, -2]}))
    assert ImageColor.getrgb(ChartSpec.LOSS_COLOR) in colors(image)


def test_a_scatter_needs_numbers_along_the_bottom(tmp_path):
    assert len(colors(draw(tmp_path, ChartSpec("scatter", "T", [1, 2], {"y": [3, 4]})))) > 2
    with pytest.raises(UserError, match="numbers or dates"):
        draw(tmp_path, ChartSpec("scatter", "T", ["a", "b"], {"y": [3, 4]}))


@pytest.mark.skipif(cjk_font() is None, reason="no CJK font is installed")
def test_chinese_labels_have_glyphs(tmp_path):
    # With no glyphs, both would be the same pair of boxes.
    first, second = (draw(tmp_path, ChartSpec("bar", "T", [city], {"v": [1]})) for city in ("北京", "上海"))
    assert first.tobytes() != second.tobytes()


@pytest.mark.parametrize(
    ("kind", "labels", "values", "cause"),
    [
        ("radar", ["a"], [1], "no radar chart"),
        ("bar", [], [], "nothing to chart"),
        ("bar", ["a"], [1, 2], "2 values for 1"),
        ("bar", ["a"], ["x"], "not numbers"),
        ("pie", ["a", "b"], [1, -1], "above zero"),
    ],
)
def test_a_faulty_chart_is_refused(kind, labels, values, cause):
    with pytest.raises(UserError, match=cause):
        ChartSpec(kind, "T", labels, {"v": values})


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, core.sheets.findings; print({'matplotlib', 'xlsxwriter', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
