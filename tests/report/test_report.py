"""report.html, driven in a real browser from file://."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import parselmouth
import pytest

import phonoflu
from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier
from phonoflu.report import details
from phonoflu.report.flags import find_flags
from phonoflu.report.page import write_report
from phonoflu.report.refresh import update_report
from phonoflu.study.folder import OutputFolder

OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = "</script><img src=x onerror=alert(1)>{{style}}"
RECORD_PLAYING = """() => {
  window.heard = [];
  const audio = document.querySelector("audio"), {play, pause} = HTMLMediaElement.prototype;
  audio.play = () => (heard.push(audio.currentTime), play.call(audio));
  audio.pause = () => (audio.paused || heard.push(audio.currentTime), pause.call(audio));
}"""


@pytest.fixture(scope="module")
def browser(chromium):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture
def visit(browser):
    """Open a folder's report. The test fails on a script error, or on a request that would leave the disk."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))

    def go(out):
        page.goto((out / "report.html").as_uri())
        return page

    yield go
    page.close()
    assert not trouble


def point_at(page, row, time):
    return {"x": page.evaluate("time => viewer.xOf(time)", time), "y": 110 + 26 * row + 13}


def hear(page, row, time):
    """Click a tier, and return the times at which the sound started and stopped."""
    page.wait_for_function("() => document.querySelector('audio').readyState >= 1")
    page.evaluate(RECORD_PLAYING)
    page.click("canvas", position=point_at(page, row, time))
    page.wait_for_function("() => heard.length == 2")
    return page.evaluate("heard")


def ids(page):
    return page.locator("#table tbody td:first-child").all_inner_texts()


def test_the_table_sorts_and_a_click_plays_the_event(visit, analysed, monkeypatch):
    monkeypatch.setattr(details, "INLINE_RECORDINGS", 0)  # as for a large study
    page = visit(write_report(analysed).parent)
    for expected in (["male_16k", "male_44k_stereo", "female_16k"], ["female_16k", "male_44k_stereo", "male_16k"]):
        page.click("th:has-text('speech rate')")
        assert ids(page) == expected
    page.fill("#search", "male_16")
    assert ids(page) == ["female_16k", "male_16k"]
    page.click("#next")
    page.wait_for_function("() => Math.abs(document.querySelector('audio').duration - 7.72) < 0.01")
    start, stop = hear(page, 3, 4.28)
    assert start == pytest.approx(4.217, abs=0.001)
    assert 4.336 <= stop < 7  # how soon after depends on the machine's load
    assert "“fp”, 4.217 to 4.337 s (120 ms), confidence 3.85" in page.inner_text("#readout")
    assert page.locator("#histograms figure").count() == 8


def test_speech_is_copied_only_when_asked_and_then_plays_anywhere(visit, data, tmp_path):
    audio, out = shutil.copy(data / "audio/dictaphone_adpcm.wav", tmp_path / "a.wav"), tmp_path / "out"
    phonoflu.analyze(audio, out, preset="dejong2021", stages=["phrases"], jobs=0)
    assert not (out / "report_audio").exists()
    update_report(out, copy_audio=True)
    write_report(out)  # as the next analysis would
    (tmp_path / "sent").mkdir()
    shutil.move(out / "report.html", tmp_path / "sent")
    audio.unlink()
    page = visit(tmp_path / "sent")
    page.wait_for_selector("#readout:has-text('--copy-audio')")
    shutil.move(out / "report_audio", tmp_path / "sent")
    start, stop = hear(visit(tmp_path / "sent"), 0, 4.3)
    assert start < 4.3 < stop


def test_trouble_is_flagged_and_users_text_stays_text(visit, data, tmp_path):
    speech = parselmouth.Sound(str(data / "reference/male_16k.flac")).values[0]
    noise = np.random.default_rng(0).normal(0, speech.std() / 2, len(speech))
    signals = {
        "clean #1": speech,
        "clipped": np.clip(20 * speech, -1, 0.9999),
        "noisy": speech + noise,
        "silent": 0 * speech,
    }
    for name, signal in signals.items():
        parselmouth.Sound(signal, 16_000).save(str(tmp_path / f"{name}.wav"), "WAV")
    write_textgrid(Grid(0, 7.7, [IntervalTier(MARKUP, [Interval(1, 2, MARKUP)])]), tmp_path / "clean #1.TextGrid")
    rows = [f"{name}.wav,{MARKUP}" for name in [*signals, "absent"]]
    (tmp_path / "list.csv").write_text("\n".join(["audio,speaker", *rows]))
    phonoflu.analyze(tmp_path / "list.csv", tmp_path / "out", preset="dejong2021", stages=["nuclei"], jobs=0)

    page = visit(tmp_path / "out")
    assert hear(page, 0, 1.5)[0] == 1
    assert page.inner_text("#readout").count(MARKUP) == 2
    assert page.locator("#table td").nth(1).inner_text() == MARKUP
    assert not page.locator("img").count()
    flagged = zip(*(page.locator(f"#attention {tag}").all_inner_texts() for tag in ("h3", "button")), strict=True)
    assert dict(flagged) == {
        "Clipping (1)": "clipped",
        "Heavy noise (1)": "noisy",
        "No speech (1)": "silent",
        "Failed (1)": "absent",
    }
    page.click("#attention button:has-text('absent')")
    assert "absent.wav" in page.inner_text("#viewer-message")


def test_an_outlier_is_flagged(analysed_once):
    result = OutputFolder(analysed_once).results()[0]
    rates = [*np.linspace(2, 4, 20).tolist(), 9.0, np.nan]
    flags = find_flags([replace(result, measures={"speech_rate": rate}) for rate in rates], {})
    assert [k for k, found in enumerate(flags) if found] == [20]


def test_agreement_is_shown_and_is_called_out_of_date_after_a_change(visit, analysed, main_here):
    main_here("agree", analysed, "--reference", "syllables", "--labels", "1*", "--tier", "filled_pauses")
    page = visit(analysed)
    assert page.locator("#agreement figure").count() == 4
    assert "results have changed" not in page.inner_text("#agreement")
    phonoflu.accept(analysed, ["male_16k"], tiers=["nuclei"])
    assert "results have changed" in visit(analysed).inner_text("#agreement")
    assert main_here("report", analysed)[0] == 0
    text = visit(analysed).inner_text("main")
    assert "results have changed" not in text
    assert "nuclei (auto) against nuclei" in text
    for fact in (f"phonoflu {phonoflu.__version__}", parselmouth.PRAAT_VERSION, "300 ms", "by hand in 1 of", "Pacilly"):
        assert fact in page.inner_text("#methods-text")


def test_only_a_changed_textgrid_is_read_again(analysed, monkeypatch):
    write_report(analysed)
    read, original = [], details._detail
    monkeypatch.setattr(details, "_detail", lambda result: read.append(result.id) or original(result))
    path = analysed / "male_16k.TextGrid"
    path.write_text(path.read_text().replace('"fp"', '"hmm"'))
    assert "hmm" in write_report(analysed).read_text(encoding="utf-8")
    assert read == ["male_16k"]
    assert len(list((analysed / details.FOLDER).iterdir())) == 3


def test_the_report_loads_no_heavy_library(analysed):
    code = "import sys, json, phonoflu.report.page as p; p.write_report(sys.argv[1]); print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.run([sys.executable, "-c", code, analysed], capture_output=True, check=True).stdout)
    assert not {"pandas", "matplotlib", "scipy", "sklearn"}.intersection(loaded)
