import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest
from PIL import Image, ImageChops, ImageColor

from core.errors import UserError
from core.sheets.charts import ChartSpec, cjk_font, write_png
from core.sheets.charts._axes import round_ticks
from core.sheets.charts._lettering import stencil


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


def extent(image, color):
    """Left, top, right and bottom of all that has this colour."""
    apart = ImageChops.difference(image, Image.new("RGB", image.size, color))
    return apart.point(lambda value: 255 * bool(value)).convert("L").point(lambda v: 255 * (not v)).getbbox()


@pytest.mark.parametrize("label", ["a", "A name so long that the bar lies flat"])
def test_bars_are_in_proportion_on_either_side_of_zero(tmp_path, label):
    spec = ChartSpec("bar", "T", [label, "b"], {"v": [30, -10]})
    image = draw(tmp_path, spec)
    gain, loss = extent(image, spec.color(0)), extent(image, spec.LOSS_COLOR)
    if spec.horizontal:
        assert abs(gain[0] - loss[2]) <= 1 and gain[1] < loss[1]
        assert gain[2] - gain[0] == pytest.approx(3 * (loss[2] - loss[0]), abs=4)
    else:
        assert gain[3] == loss[1] and gain[0] < loss[0]
        assert gain[3] - gain[1] == pytest.approx(3 * (loss[3] - loss[1]), abs=4)


def test_a_line_is_broken_at_a_gap(tmp_path):
    spec = ChartSpec("line", "T", list("abcde"), {"v": [1, 2, None, 4, 5]})
    image = draw(tmp_path, spec)
    left, top, right, bottom = extent(image, spec.color(0))
    middle = (left + right) // 2
    assert not extent(image.crop((middle - 50, top, middle + 50, bottom)), spec.color(0))
    assert extent(image.crop((left, top, middle, bottom)), spec.color(0))[1] > (bottom - top) / 2


def test_a_slice_takes_its_share_of_the_pie(tmp_path):
    spec = ChartSpec("pie", "T", ["a", "b"], {"v": [3, 1]})
    areas = {color: count for count, color in draw(tmp_path, spec).getcolors(10**6)}
    first, second = (areas[ImageColor.getrgb(spec.color(index))] for index in (0, 1))
    assert first / second == pytest.approx(3, rel=0.04)


@pytest.mark.parametrize(
    ("limits", "ticks"),
    [((0, 950), [0, 200, 400, 600, 800]), ((-0.31, 0.12), [-0.3, -0.2, -0.1, 0, 0.1]), ((0, 5), [*range(6)])],
)
def test_ticks_are_round(limits, ticks):
    assert list(round_ticks(limits, str)) == ticks


@pytest.mark.parametrize("kind", ["bar", "line", "scatter", "waterfall"])
@pytest.mark.parametrize("values", [[0, 0], [None, None], [1e16, 1e16 + 2], [1e-9, float("inf")]])
def test_values_with_no_range_are_drawn(tmp_path, kind, values):
    spec = ChartSpec(kind, "T", [date(2024, 1, 1), date(2024, 1, 1)], {"v": values})
    assert len(colors(draw(tmp_path, spec))) > 2


def test_hebrew_runs_from_the_right_and_arabic_is_joined():
    tall_then_small = stencil("לי", 40)
    left, right = (tall_then_small.crop((x, 0, x + 6, 60)).getbbox() for x in (0, tall_then_small.width - 20))
    assert right[3] - right[1] > left[3] - left[1]
    inked = stencil("سسس", 40).getprojection()[0]
    assert all(inked[5:-5])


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
    code = "import sys, core.sheets.findings; print({'PIL', 'xlsxwriter', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
