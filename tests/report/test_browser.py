"""The page in Chromium. `visit` fails a test on any console error or outside request."""

import numpy as np
import pytest
import rasterio
from playwright.sync_api import expect

from delivered import AWKWARD, deliver
from planted import scene
from project import read_rows

PIXELS = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"


def painted(page, state):
    """The map as rows × columns × RGBA, once it shows this layer and isolation."""
    canvas = page.locator(f"article.current [data-painted='{state}'] canvas")
    return np.reshape(canvas.evaluate(PIXELS), (-1, int(canvas.get_attribute("width")), 4))


def coloured(folder):
    with rasterio.open(folder / "labels.tif") as raster:
        labels = raster.read(1)
        return labels, np.array([raster.colormap(1)[n] for n in range(labels.max() + 1)])[labels]


def drawn(page):
    """Each chart in view by name, after Plotly has drawn it."""
    charts = {}
    for box in page.locator(".chart:visible").all():
        box.scroll_into_view_if_needed()
        expect(box.locator(".main-svg").first).to_be_visible(timeout=30_000)
        charts[box.get_attribute("data-chart")] = box
    return charts


@pytest.fixture
def scene_page(visit, output):
    page = visit(output)
    page.locator(".card", has_text="scene").click()
    return page


def test_the_map_has_the_geotiffs_colours_and_the_legend_isolates(scene_page, output):
    page = scene_page
    labels, colours = coloured(output / "scene/auto/seed-0")
    assert (painted(page, "labels all") == colours).all()

    page.locator(".legend").get_by_role("button", name="Cluster 2").click()
    assert (painted(page, "labels 2") == colours * (labels == 2)[..., None]).all()
    spectra = drawn(page)["spectra"]
    expect(spectra.locator(".legendtext")).to_have_count(1)
    assert spectra.locator(".legendtext").text_content() in AWKWARD.classes

    page.get_by_role("button", name="Confidence").click()
    shown = painted(page, "confidence 2")
    assert ((shown[..., 3] > 0) == (labels == 2)).all()
    with rasterio.open(output / "scene/auto/seed-0/confidence.tif") as raster:
        assert np.corrcoef(shown[labels == 2, 1], raster.read(1)[labels == 2])[0, 1] > 0.9

    page.locator("article.current .clusters .pick[aria-pressed=true]").click()
    page.get_by_role("button", name="Truth", exact=True).click()
    truth = painted(page, "truth all")
    assert not truth[:5].any() and (truth[5:] == colours[5:]).mean() > 0.97


def test_zoom_drag_opacity_swipe_and_composites(scene_page):
    page = scene_page
    painted(page, "labels all")
    view = page.locator("article.current .map")
    canvas, curtain = view.locator("canvas"), view.locator(".curtain")
    view.locator(".viewport").scroll_into_view_if_needed()
    whole = canvas.bounding_box()
    page.mouse.move(
        whole["x"] + whole["width"] * 30.5 / 36, whole["y"] + whole["height"] * 20.5 / 30
    )
    expect(view.locator(".readout")).to_contain_text("row 20, column 30 · x 380915, y 5799385")
    bar = view.locator(".scale")
    metres = float(bar.text_content().removesuffix(" m"))
    assert bar.bounding_box()["width"] == pytest.approx(metres / 1080 * whole["width"], abs=1)

    view.get_by_label("Zoom in").click()
    zoomed = canvas.bounding_box()
    assert zoomed["width"] == pytest.approx(2 * whole["width"], abs=1)
    page.mouse.move(x := whole["x"] + 300, y := whole["y"] + 300)
    page.mouse.down()
    page.mouse.move(x - 40, y - 25)
    page.mouse.up()
    assert canvas.bounding_box()["x"] == pytest.approx(zoomed["x"] - 40, abs=1)
    assert view.locator(".base").bounding_box() == canvas.bounding_box()
    view.get_by_label("Show all").click()
    assert canvas.bounding_box() == pytest.approx(whole, abs=1)

    view.locator(".amount").fill("30")
    expect(curtain).to_have_css("opacity", "0.3")
    view.locator(".mode").select_option("swipe")
    expect(curtain).to_have_css("clip-path", "inset(0px 50% 0px 0px)")
    view.locator(".divider").drag_to(view.get_by_label("Zoom in"))
    assert int(view.locator(".amount").input_value()) < 10

    before = view.locator(".base").get_attribute("src")
    view.locator(".composite").select_option(index=1)
    expect(view.locator(".base")).not_to_have_attribute("src", before)
    expect(view.locator(".base")).to_have_js_property("naturalWidth", 36)


def test_another_run_is_a_click_away_and_is_flagged(scene_page, output):
    page = scene_page
    expect(page.locator("article.current")).to_contain_text(
        "10 of 1,080 pixels (0.9%) have no cluster"
    )
    expect(page.locator("article.current")).to_contain_text("3 scored best")
    page.locator(".tabs").get_by_text("cheat").click()
    assert (painted(page, "labels all") == coloured(output / "scene/cheat/seed-0")[1]).all()
    expect(page.locator("article.current .warning")).to_contain_text("used the truth")
    expect(page.locator("article.current")).to_contain_text("170 were left out because the truth")


def test_the_overview_lists_failures_and_filters_and_sorts(visit, output):
    page = visit(output)
    expect(page.get_by_role("alert")).to_contain_text("2 runs failed")
    expect(page.get_by_role("alert").locator("li")).to_have_text(
        "lost <i> auto, cheatlost.hdr has no data file."
    )
    table = page.locator("#overview table")
    table.get_by_role("button", name="OA").click()
    shown = [cell.split()[0] for cell in table.locator("tbody td:nth-child(5)").all_inner_texts()]
    written = sorted(float(r["oa"]) for r in read_rows(output / "report-files/runs.csv") if r["oa"])
    assert shown == [f"{value:.3f}" for value in reversed(written)] + ["–"] * 2
    page.get_by_role("searchbox").fill("PICT")
    expect(page.locator(".card:visible")).to_have_count(1)
    expect(table.locator("tbody tr:visible")).to_have_count(2)


def test_names_stay_text_in_tables_and_charts(visit, output):
    page = visit(output)
    page.get_by_label("Dataset", exact=True).select_option(label=AWKWARD.dataset)
    expect(page.locator(".page.current h2")).to_have_text(AWKWARD.dataset)
    expect(page.locator("article.current h3.run")).to_contain_text(AWKWARD.run)
    for name in AWKWARD.classes:
        expect(page.locator("article.current").get_by_role("cell", name=name)).to_be_visible()
    expect(page.locator("article.current details td.text").first).to_contain_text(AWKWARD.id)
    ticks = drawn(page)["confusion"].locator(".ytick text").all_text_contents()
    assert sorted(ticks) == sorted(AWKWARD.classes)
    assert page.locator("main :is(b, u, i, [onerror], [onclick])").count() == 0


@pytest.mark.parametrize("width", [1280, 360])
def test_each_kind_of_data_gets_its_charts_and_fits_the_screen(visit, output, width):
    page, scored = visit(output, width), {"confusion", "embedding_by_class"}
    sweeps = {"sweep_simulate_missing_oa", "sweep_simulate_missing_nmi"}
    expected = {
        "scene": {"spectra", "k_scores", *scored},
        AWKWARD.dataset: {"spectra", "affinity", "convergence", "view_weights", *scored, *sweeps},
        "pictures": set(),
    }
    for name, charts in expected.items():
        page.get_by_label("Dataset", exact=True).select_option(label=name)
        expect(page.locator(".page.current h2")).to_have_text(name)
        assert set(drawn(page)) == {"embedding_by_cluster", *charts}
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator(".strip:visible")).to_have_count(2)


def test_tables_can_be_read_without_scripts(visit, output):
    page = visit(output, java_script_enabled=False)
    assert page.locator("table.clusters:visible").count() == page.locator("article").count() == 6


def test_thinned_layers_still_line_up(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("subspectra.report.payload.MAX_MAP_BYTES", 9000)
    monkeypatch.setattr("subspectra.report.payload.MIN_BYTES_EACH", 1500)
    np.save(tmp_path / "scene.npy", scene(rows=150, cols=120, noise=200)[0])
    dataset = {"data": "scene.npy", "n_clusters": 3, "figures": "none"}
    output = deliver(tmp_path, {"datasets": {"scene": dataset}})
    page = visit(output)
    labels = painted(page, "labels all")
    assert labels.shape == (150, 120, 4)
    page.get_by_role("button", name="Distance").click()
    page.locator(".legend").get_by_role("button", name="Cluster 1").click()
    shown = painted(page, "distance 1")[..., 3] > 0
    stride = 150 // len(shown)
    assert stride > 1
    assert (shown == (labels[::stride, ::stride, :3] == (0x20, 0x60, 0xC8)).all(axis=2)).all()
    expect(page.locator(".readout")).to_contain_text(f"one row and column in {stride}")


def test_a_request_beyond_the_page_would_be_noticed(visit, tmp_path):
    (tmp_path / "report.html").write_text("<img src=absent.png><script>undefined()</script>")
    visit(tmp_path).wait_for_load_state()
    assert {"absent.png" in str(fault) for fault in visit.faults} == {True, False}
    visit.faults.clear()
