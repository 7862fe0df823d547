import re
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from matplotlib.ticker import MaxNLocator

from reportgen.document.chart import Area, Axis, Chart, Line, Pen
from reportgen.writers.charts.layout import ChartLayout
from reportgen.writers.page import svg_of

RED = "#ff0000"
# With no ticks and no labels, the plot is 104 points each way, and its axes take 100 of them.
BARE = Axis(ticks=[])
SIZE = (116.0, 122.0)


def drawn(*lines, areas=(), x=BARE, y=BARE):
    return fromstring(svg_of(Chart(x, y, lines, areas, SIZE), "chart", "A chart"))


def red_path(svg):
    (path,) = [each for each in svg.iter("path") if RED in (each.get("stroke"), each.get("fill"))]
    return path


def test_a_line_runs_from_the_lower_left_and_leaves_its_gaps():
    line = Line([0, 0.2, 0.5, 0.6, 1], [0, 0.5, None, 1, 0.25], Pen(RED))
    assert red_path(drawn(line)).get("d") == "M8 106L28 56M68 6L108 81"


def test_steps_keep_their_height_until_the_next_point():
    line = Line([0, 0.5, 1], [1, 0.5, 0], Pen(RED), steps=True)
    assert red_path(drawn(line)).get("d") == "M8 6L58 6L58 56L108 56L108 106"


def test_a_log_axis_spaces_the_powers_evenly():
    line = Line([0.01, 0.1, 1], [0, 1, 0], Pen(RED))
    svg = drawn(line, x=Axis(low=0.01, log=True, ticks=[]))
    assert red_path(svg).get("d") == "M8 106L58 6L108 106"


def test_an_area_goes_out_along_its_lower_edge_and_back_along_its_upper():
    area = Area([0, 1], [0, 0.1], [0.5, 0.6], RED)
    assert red_path(drawn(areas=[area])).get("d") == "M8 106L108 96L108 46L8 56z"


@pytest.mark.parametrize("marker", ["dot", "ring", "diamond", "cross"])
def test_markers_are_closed_shapes_on_their_points(marker):
    path = red_path(drawn(Line([0, 0.5, 1], [0.5, None, 1], Pen(RED, "none", marker)))).get("d")
    assert re.findall(r"M([\d. ]+)", path) == ["8 56", "108 6"]
    command, moves = re.search(r"([cl])([-\d. ]+)z", path).groups()
    steps = np.array(moves.split(), dtype=float).reshape(-1, 2)
    ends = steps[2::3] if command == "c" else steps
    assert ends.sum(axis=0) == pytest.approx([0, 0], abs=1e-9)


def test_only_what_leaves_the_plot_is_clipped():
    assert red_path(drawn(Line([0, 1], [0, 1], Pen(RED)))).get("clip-path") is None
    svg = drawn(Line([0, 1], [0, -3], Pen(RED)))
    assert red_path(svg).get("clip-path") == f"url(#{svg.find('defs/clipPath').get('id')})"


def test_a_long_line_loses_only_points_that_cannot_be_seen():
    x = np.linspace(0, 1, 2000)
    y = x**2
    y[700] = 1
    path = red_path(drawn(Line(x, y, Pen(RED)))).get("d")
    kept = np.array(re.findall(r"[\d.]+", path), dtype=float).reshape(-1, 2)
    assert len(kept) < 60
    assert kept[:, 1].tolist().count(6) == 2  # the spike, and the end
    smooth = np.abs(x - x[700]) > 0.01
    assert np.interp(8 + 100 * x, *kept.T)[smooth] == pytest.approx(106 - 100 * y[smooth], abs=0.15)


def test_ticks_are_those_that_matplotlib_would_choose():
    rng, locator = np.random.default_rng(0), MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=2)
    for _ in range(300):
        low, high = np.sort(rng.normal(size=2)) * 10.0 ** rng.integers(0, 3)
        room = (high - low) * 0.02
        expected = [t for t in locator.tick_values(low, high) if low - room <= t <= high + room]
        labels = ChartLayout(Chart(BARE, Axis(low=low, high=high), [])).labels()
        assert [float(label.text.replace("−", "-")) for label in labels] == pytest.approx(expected)


def test_a_label_stays_text():
    svg = drawn(x=Axis("<script>a & b</script>", ticks=[]))
    assert [each.text for each in svg.iter("text")] == ["<script>a & b</script>"]
