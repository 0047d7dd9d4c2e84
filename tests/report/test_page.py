"""The page, in one browser. Most tests share one page, and open it at the address that they need."""

import base64
import csv
import io
import itertools
import json
import random
import re
import shutil
import subprocess

import av
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from support.files import perfect, read_jsonl, write_run

from lmms_eval_tasks import cli
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.report import page as page_module

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
NAME = "=<img src=x onerror=document.title=1>"
REPLY = "</script><script>document.title=1</script><!-- static"
LONG = "<think>" + "The wall shifts between the frames. " * 300 + "</think>"
FAILURE = "[LMMS_EVAL_REQUEST_FAILED after 5 retries] bad key opensesame"


def erratic(doc):
    """It names some of the truth and some other primitives, at length."""
    rng = random.Random(doc["id"])
    names = [name for name in doc["labels"] if rng.random() < 0.5] + rng.sample(PRIMITIVES[1:], rng.randrange(2))
    return LONG + (rng.choice("ABCD") if doc["options"] else ", ".join(names) or "No idea.")


@pytest.fixture(scope="module")
def file(rendered, data, tmp_path_factory):
    runs = tmp_path_factory.mktemp("page")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(tmp_path_factory.getbasetemp() / "hf-home"))
        for task in ("vqa", "cls"):
            write_run(runs / "a", rendered, "sound", perfect, task)
            write_run(runs / "b", rendered, NAME, lambda doc: REPLY, task)
            write_run(runs / "c", rendered, "erratic", erratic, task)
            write_run(runs / "d", rendered, "down", lambda doc: FAILURE, task)
        for task in ("cls_mirror", "vqa_blind"):
            write_run(runs / "a", rendered, "sound", perfect, task)
        write_run(runs / "e", rendered, "sound", erratic, "cls", frames=4)
        write_run(runs / "f", rendered, "sound", perfect, form="video")
        for name, reply in {"sound": perfect, "biased": lambda doc: "A"}.items():
            write_run(runs / name, data, name, reply, "vqa_circular")  # On clips that the page cannot find.
        options = ["--html", runs / "page.html", "--data", rendered, "--count-as-wrong", "--against", "sound"]
        cli.app(list(map(str, ["compare", runs, *options])), standalone_mode=False)
    return runs / "page.html"


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        tab, faults = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"]), []
        tab.set_default_timeout(15_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        yield tab
        assert not faults


@pytest.fixture
def visit(tab, file):
    def open_at(view, width=1280):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(media="null")
        tab.goto(f"{file.as_uri()}#{view}")
        return tab.locator("main:visible")

    return open_at


def listed_ids(board):
    """The clips that the browser steps through."""
    return board.evaluate(
        """board => {
            const count = Number(board.querySelector(".place").textContent.split(" of ")[1] ?? 0);
            const next = () => (board.querySelector(".next").click(), board.querySelector(".id").textContent);
            return Array.from({length: count}, next);
        }"""
    )


def shown_frames(board):
    video = base64.b64decode(board.locator("video").get_attribute("src").partition(",")[2])
    with av.open(io.BytesIO(video)) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode()], float)


def test_text_stays_text_and_a_failures_text_stays_out(visit, tab, file):
    board = visit("task=cls")
    assert NAME in board.locator(".leaderboard").inner_text() and tab.title() != "1"
    assert REPLY in board.locator(".reply").all_inner_texts()
    assert "opensesame" not in file.read_text(encoding="utf-8")
    assert "request failed" in board.locator(".replies").inner_text()
    assert "down: 12 failed counted as wrong" in board.inner_text()


def test_the_address_holds_the_view_through_reload_and_back(visit, tab):
    board = visit("")
    tab.get_by_role("button", name="cls", exact=True).click()
    board.get_by_label("Model", exact=True).select_option("erratic")
    board.get_by_label("Next clip").click()
    clip, matrix = board.locator(".id").inner_text(), board.locator(".confusion tbody").inner_text()
    board.get_by_label("Model of the matrix").select_option(NAME)
    tab.reload()
    expect(board.get_by_label("Model of the matrix")).to_have_value(NAME)
    assert board.locator(".id").inner_text() == clip and board.locator(".place").inner_text().startswith("2 of")
    assert board.locator(".replies tbody th").first.inner_text() == "erratic"
    assert board.locator(".confusion tbody").inner_text() != matrix
    tab.go_back()
    expect(board.get_by_label("Model of the matrix")).to_have_value("sound")
    assert board.locator(".confusion tbody").inner_text() == matrix


def test_an_id_is_found_whatever_the_filters_and_a_stale_address_says_so(visit, rendered):
    board, wanted = (
        visit("task=cls&show=all-wrong&model=erratic&matrix=nobody&clip=gone"),
        read_jsonl(rendered)[7]["id"],
    )
    expect(board.locator(".lost")).to_be_visible()
    assert listed_ids(board) == []
    board.get_by_label("Search ids").press_sequentially(wanted[-3:])
    assert listed_ids(board) == [wanted]


def test_a_cell_of_the_matrix_shows_exactly_its_clips(visit, rendered):
    board = visit("task=cls&matrix=erratic")
    docs = [row | {"options": []} for row in read_jsonl(rendered)]
    gold = {doc["id"]: set(doc["labels"]) for doc in docs}
    said = {doc["id"]: set(erratic(doc).removeprefix(LONG).split(", ")) & set(PRIMITIVES) for doc in docs}
    expected = {}
    for clip, truth in itertools.product(gold, PRIMITIVES):
        if truth in gold[clip]:
            for named in [truth] if truth in said[clip] else said[clip] - gold[clip] or ["nothing"]:
                expected.setdefault((truth, named), set()).add(clip)
    assert board.locator(".confusion tbody button").count() == len(expected)
    for (truth, named), clips in expected.items():
        cell = board.get_by_title(f"Show these clips: {truth}, named as {named}", exact=True)
        assert cell.inner_text() == str(len(clips))
        cell.dispatch_event("click")
        assert set(listed_ids(board)) == clips

    both = next(truth for truth, named in expected if truth != named and (truth, truth) in expected)
    board = visit(f"task=cls&model=erratic&primitive={both}")
    assert set(listed_ids(board)) == {clip for clip in gold if both in gold[clip] - said[clip]}


def test_tests_and_counts_are_in_sight(visit):
    board = visit("task=vqa+circular")
    first = board.locator(".leaderboard tbody tr").first.locator("td").all_inner_texts()
    assert (first[0].strip(), first[-1]) == ("1", "2")
    assert re.search(r"▲\s+<0\.001", board.locator(".pairs").inner_text())
    assert board.locator(".heat tbody").first.locator("th").last.inner_text() == "clips"
    assert "1 of 270" in board.inner_text() and "360 of 360 items have no video" in board.inner_text()
    text = visit("task=cls").inner_text()
    assert "each minus sound" in text and "Ablations" in text and "4 frames" in text


def test_tabs_differ_and_show_clips_as_the_model_saw_them(visit, tab, rendered):
    clip = read_jsonl(rendered)[0]["id"]
    plain = shown_frames(visit(f"task=cls&show=all&clip={clip}"))
    names = ["vqa, input:frames", "vqa, input:video", "cls", "cls, 4 frames", "vqa blind", "vqa circular", "cls mirror"]
    assert tab.locator("nav button").all_inner_texts() == names
    board = visit(f"task=cls+mirror&show=all&clip={clip}")
    expect(board).to_contain_text("The frames are flipped left to right")
    mirrored = shown_frames(board)
    assert np.abs(mirrored[..., ::-1] - plain).mean() < np.abs(mirrored - plain).mean() / 2
    assert len(plain) == 8 and len(shown_frames(visit(f"task=cls,+4+frames&show=all&clip={clip}"))) == 4
    expect(visit("task=vqa+blind&show=all").get_by_text("The model saw no frames.")).to_be_visible()


def test_a_long_reply_is_whole_and_the_clip_can_be_stepped(visit):
    board = visit("task=cls&model=erratic")
    reply = board.locator(".reply").first
    assert reply.inner_text().startswith(LONG) and reply.bounding_box()["height"] > 500
    assert "To limit" not in board.inner_text()
    video = board.locator("video")
    video.scroll_into_view_if_needed()
    video.evaluate("video => video.play()")
    board.get_by_role("button", name="Pause").click()
    expect(board.locator(".frame")).to_contain_text("of 8")
    frame = int(board.locator(".frame").inner_text().split()[1])
    board.get_by_label("Next frame").click()
    expect(board.locator(".frame")).to_have_text(f"frame {frame % 8 + 1} of 8")
    board.get_by_label("Previous frame").click()
    expect(board.locator(".frame")).to_have_text(f"frame {frame} of 8")
    assert video.evaluate("video => video.paused")


@pytest.mark.parametrize("width", [390, 600, 820, 900])
def test_on_a_narrow_screen_replies_are_wide_and_names_stay_in_view(visit, tab, width):
    board = visit("task=cls&model=erratic", width)
    assert board.locator(".reply").first.bounding_box()["width"] > 330
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    edges = board.locator(".scroll").evaluate_all(
        """boxes => boxes.map(box => {
            box.scrollLeft = 9999;
            const name = box.querySelector("tbody tr:last-child th").getBoundingClientRect();
            return [name.left, name.right];
        })"""
    )
    assert all(0 <= left < right <= width for left, right in edges)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_print_keeps_the_plot_and_every_column(visit, tab):
    board = visit("task=cls")
    printed = subprocess.run(["pdftotext", "-", "-"], input=tab.pdf(format="A4"), capture_output=True).stdout.decode()
    assert all(last_column in printed for last_column in ("ahead", "recall", "impossible"))
    tab.set_viewport_size({"width": 700, "height": 900})  # An A4 page within its margins.
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") == 700
    assert board.locator(".dot").first.evaluate("dot => getComputedStyle(dot).printColorAdjust") == "exact"


def test_every_table_can_be_saved_or_copied_with_its_caveats(visit, tab):
    board = visit("task=cls")
    assert board.get_by_role("button", name="Save CSV").count() == board.locator("table").count()
    with tab.expect_download() as download:
        board.get_by_role("button", name="Save CSV").first.click()
    rows = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert rows[0][:3] == ["#", "model", "instance accuracy"] and rows[1][:3] == ["1", "sound", "100.0"]
    assert f"'{NAME}" in [row[1] for row in rows if len(row) > 1]
    board.locator(".confusion").get_by_role("button", name="Copy").click()
    expect(board.get_by_role("button", name="Copied")).to_be_visible()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert "\tpan-left\t" in copied
    assert all(words in copied for words in ("Model: sound", "not the release", "cameramotion_cls:1|"))


def test_figures_on_colour_have_a_contrast_of_four_and_a_half(visit):
    colours = (
        visit("task=cls&matrix=erratic")
        .locator(".matrix td")
        .evaluate_all(
            """cells => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
            const rgb = (colour) => {
                canvas.fillStyle = colour;
                canvas.fillRect(0, 0, 1, 1);
                return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
            };
            const styles = cells.filter(cell => cell.textContent).map(cell => getComputedStyle(cell));
            return styles.map(style => [rgb(style.color), rgb(style.backgroundColor)]);
        }"""
        )
    )
    levels = np.array(colours) / 255
    luminance = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]
    assert ((luminance.max(1) + 0.05) / (luminance.min(1) + 0.05)).min() >= 4.5


def test_what_the_size_limit_cuts_is_said(data, tmp_path, command, monkeypatch):
    monkeypatch.setattr(page_module, "PAGE_BYTES", 180_000)
    write_run(tmp_path, data, "m", lambda doc: f"{doc['id']} {LONG} Answer: {doc['gold']}")
    command("compare", tmp_path, "--html", tmp_path / "page.html", "--data", data)
    text = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert len(text.encode()) <= 180_000
    assert "long replies is cut" in text and "hardest of 90 items" in text
    replies = json.loads(re.search(r'id="data">(.*?)</script>', text)[1])["replies"]
    assert all(re.fullmatch(r"c\d+ .*characters cut.*Answer: [A-D]", reply) for reply in replies)
