"""The page in headless Chromium, against a real server on a free loopback port."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

pytest.importorskip("waitress", reason="needs the web extra")
playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@contextmanager
def served(browser, folder):
    """The server is killed, never stopped gently."""
    command, page, faults = [sys.executable, "-m", "kywsd", "serve", "-port", "0"], browser.new_page(), []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page.on("pageerror", lambda error: faults.append(error))
            page.on(
                "console", lambda message: "Security Policy" in message.text and faults.append(message.text)
            )
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page.goto(url)
            yield page, server
        finally:
            server.kill()
            page.close()
    assert not faults


def saved(folder):
    return [json.loads(line) for line in (folder / "kywsd-labels.jsonl").read_text("utf-8").splitlines()]


def test_reading_correcting_and_adapting(browser, tmp_path):
    text, markup = "𠮷田さんは住民の声を聞いた。", "</script><b>=1+1<img src=x>"
    with served(browser, tmp_path) as (page, _):
        page.fill("#text", f"{text}\n{markup}")
        voice = page.locator(".word", has_text="声")
        expect(voice).to_contain_text(re.compile("こえ声名詞voice.*%"))
        assert "".join(page.locator(".line >> nth=1 >> .surface").all_inner_texts()) == markup.replace(
            " ", ""
        )
        voice.click()
        expect(page.locator(".feature").first).to_be_visible()
        page.click("#detail .option[value='1380440-1']")
        expect(voice).to_have_class(re.compile("given"))
        expect(page.locator(".reasons")).to_contain_text("given annotation")
        page.fill("#detail .new-sense", "<b>mine</b>")
        page.keyboard.press("Enter")
        expect(voice).to_contain_text("<b>mine</b>")
        assert page.locator("b, img").count() == 0

        page.locator(".word", has_text="住民").click()
        page.click(".gap.join")
        expect(page.locator(".surface", has_text="住")).to_have_text("住")
        assert saved(tmp_path) == [
            {"text": text, "start": 8, "end": 9, "sense": "<b>mine</b>"},
            {"text": text, "gap": 6, "cut": True},
        ]
        page.click("#adapt")
        expect(page.locator("#message")).to_contain_text("Adapted")
        page.fill("#text", text + "雨だ。")
        expect(page.locator(".line")).to_have_count(1)
        expect(voice).to_contain_text("<b>mine</b>")


def test_labelling_by_keyboard_survives_a_kill(browser, tmp_path):
    with served(browser, tmp_path) as (page, server):
        page.fill("#text", "手が空いたら様子を見る。\n市は計画を見直した。\n三日の間、声を上げて気を引く。")
        page.click("#show-label")
        expect(page.locator("#question h3")).to_contain_text("1 of")
        for key in ("1", "ArrowRight", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#question h3")).to_contain_text("4 of")
        before = saved(tmp_path)
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#question h3")).to_contain_text(re.compile("3 of.*saved"))
        page.keyboard.press("1")
        expect(page.locator("#question h3")).to_contain_text("4 of")
        server.kill()
        server.wait()
        page.keyboard.press("1")
        expect(page.locator("#message")).to_contain_text("nothing was saved")
        expect(page.locator("#question h3")).to_contain_text("4 of")
    assert len(saved(tmp_path)) == 2 and saved(tmp_path)[0] == before[0] and saved(tmp_path) != before
    with served(browser, tmp_path) as (page, _):
        expect(page.locator("#status")).to_contain_text("2 labels saved")


def test_whole_expressions_are_listed_when_there_are_any(browser, tmp_path):
    with served(browser, tmp_path) as (page, _):
        page.fill("#text", "図書館で手を貸した。")
        expect(page.locator("#expressions")).to_contain_text(re.compile("図書館.*library.*手を貸す.*lend"))
        page.fill("#text", "雨。")
        expect(page.locator("#expressions")).to_be_hidden()


def test_a_spelling_suggestion_goes_into_the_text(browser, tmp_path):
    with served(browser, tmp_path) as (page, _):
        page.fill("#text", "雨\n𠮷<b>、古い友達に合った。")
        expect(page.locator("#spelling mark")).to_have_text("合っ")
        assert page.locator("b").count() == 0
        page.click("#spelling button")
        expect(page.locator("#text")).to_have_value("雨\n𠮷<b>、古い友達に会った。")
        expect(page.locator("#spelling")).to_be_hidden()
