import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.files import perfect, write_run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
NAME = "<img src=x onerror=document.title=1>"
REPLY = "</script><script>document.title=1</script><!-- static"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_works_offline_and_text_stays_text(rendered, tmp_path, command):
    for task in ("vqa", "cls", "cls_mirror"):
        write_run(tmp_path / "a", rendered, "sound", perfect, task)
        write_run(tmp_path / "b", rendered, NAME, lambda doc: REPLY, task)
        write_run(
            tmp_path / "c",
            rendered,
            "down",
            lambda doc: "[LMMS_EVAL_REQUEST_FAILED after 5 retries] bad key opensesame",
            task,
        )
    command("compare", tmp_path, "--html", tmp_path / "page.html", "--data", rendered)
    assert "opensesame" not in (tmp_path / "page.html").read_text(encoding="utf-8")

    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True), []
        page.on("pageerror", lambda error: events.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or events.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        page.get_by_role("button", name="cls", exact=True).click()
        board = page.locator("main:visible")
        assert NAME in board.locator(".leaderboard").inner_text()
        assert board.locator(".heat").first.locator("td").count() == 2 * 15
        assert board.locator(".confusion tbody tr").count() == 15
        assert board.locator(".reply").last.inner_text() == REPLY

        video, first = board.locator("video"), board.locator(".id").inner_text()
        video.scroll_into_view_if_needed()
        assert video.evaluate("v => v.play().then(() => [v.videoWidth, v.duration])") == [224, 1]
        board.get_by_label("Next clip").click()
        assert board.locator(".id").inner_text() != first
        board.get_by_label("Which clips").select_option("all-wrong")
        assert board.locator(".place").inner_text() == "no clips"

        page.get_by_role("button", name="cls mirror").click()
        assert "changes as it should" in board.inner_text() and "ignores the video" in board.inner_text()
        assert not events and page.title() != "1"
