"""One recording as devices save it, and odd cases, under the default preset."""

import wave

import numpy as np
import parselmouth
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import phonoflu
from phonoflu.acoustics.audio import Audio
from phonoflu.corpus import decoding

COUNTS = ["n_syllables", "n_silent_pauses", "n_filled_pauses"]
RATES = ["speech_rate", "articulation_rate"]


@pytest.fixture(scope="module")
def results(data, tmp_path_factory, encoder):
    return phonoflu.analyze(data / "audio", tmp_path_factory.mktemp("out"), jobs=0)


@pytest.fixture(scope="module")
def rows(results):
    return results.measures.set_index("id")


@pytest.fixture(scope="module")
def speech(data):
    return parselmouth.Sound(str(data / "audio/clean.wav")).values[0]


def assert_like(row, clean):
    assert [row[name] for name in COUNTS] == [clean[name] for name in COUNTS]
    assert [row[name] for name in RATES] == pytest.approx([clean[name] for name in RATES], rel=0.03)


def test_the_clean_recording_gives_what_was_said(rows):
    """It has three long pauses, and one before "um" that is about as long as the threshold."""
    assert list(rows.loc["clean", COUNTS]) == [pytest.approx(19, abs=2), pytest.approx(3.5, abs=0.5), 2]


@pytest.mark.parametrize(
    "name",
    [
        *("float32", "recorder_rf64_24bit", "upper case.v2", "quiet", "dc_offset", "stereo_right_only"),
        *("quiet_with_click", "stereo_opposite_phase", "zero_padded"),
    ],
)
def test_lossless_forms_give_the_same(rows, name):
    assert_like(rows.loc[name], rows.loc["clean"])
    assert rows.loc[name, "pseudo_syllable_rate"] == pytest.approx(rows.loc["clean", "pseudo_syllable_rate"], rel=0.1)


@pytest.mark.parametrize(
    "name",
    ["phone", "browser", "video", "vorbis", "dictaphone_adpcm", "telephone_mulaw", "cbr_16k", "cbr_44k", "mp3_named"],
)
def test_lossy_forms_give_nearly_the_same(rows, name):
    syllables, pauses, fillers = rows.loc["clean", COUNTS]
    assert list(rows.loc[name, COUNTS]) == [pytest.approx(syllables, abs=2), pauses, fillers]


@pytest.mark.parametrize(("name", "delay"), [("cbr_16k", 0.066), ("cbr_44k", 0.037), ("phone", 0)])
def test_times_lie_on_the_waveform_that_praat_shows(results, name, delay):
    ours, clean = (
        np.array([p.time for p in results.textgrids[each].get_tier_by_name("nuclei")]) for each in (name, "clean")
    )
    assert np.median([min(ours - time, key=lambda shift: abs(shift - delay)) for time in clean]) == pytest.approx(
        delay, abs=0.008
    )


def test_what_praat_cannot_open_gets_a_copy(results, rows, run_praat):
    copies = sorted(results.out.glob("*.wav"))
    assert [copy.stem for copy in copies] == [
        "browser",
        "dictaphone_adpcm",
        "mp3_named",
        "phone",
        "recorder_rf64_24bit",
        "video",
    ]
    script = "".join(f'Read from file: "{copy}"\nd = Get total duration\nappendInfoLine: d\n' for copy in copies)
    assert list(map(float, run_praat(script).split())) == pytest.approx([rows.duration_s[copy.stem] for copy in copies])


def test_odd_files_get_a_row_that_says_so(rows):
    statuses = rows.status[["digital_silence", "steady_noise", "short_50ms", "empty", "truncated", "short_400ms"]]
    assert list(statuses) == ["no_speech", "no_speech", "too_short", "failed", "ok", "ok"]
    assert rows.loc[statuses.index[:4], COUNTS + RATES].isna().all(axis=None)
    assert "empty.wav is empty" in rows.message["empty"]
    assert "shorter than its header says" in rows.message["truncated"]
    assert rows.duration_s["truncated"] == pytest.approx(3.435, abs=0.001)
    assert rows.n_syllables["short_400ms"] >= 1


def test_an_opus_packet_that_ffmpeg_garbles_makes_no_burst(corpora):
    assert np.abs(Audio.from_file(corpora / "speechocean762/audio/0056/000560134.opus").samples).max() < 1


def write_wav(path, channels, rate, width):
    integers = np.rint(np.atleast_2d(channels).T * 2 ** (8 * width - 1)).astype("<i4") + 128 * (width == 1)
    with wave.open(str(path), "wb") as file:
        file.setparams((integers.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes(np.ascontiguousarray(integers).view("u1").reshape(-1, 4)[:, :width].tobytes())
    return path


@pytest.mark.parametrize(
    ("rate", "width", "channels"), [(8000, 1, 1), (22_050, 2, 12), (96_000, 3, 2), (192_000, 4, 1)]
)
def test_any_rate_depth_and_number_of_channels(tmp_path, speech, rows, rate, width, channels):
    signs = np.resize([1.5, -1.5, 0], channels)[:, None]
    path = write_wav(tmp_path / "a.wav", signs * soxr.resample(speech, 16_000, rate), rate, width)
    assert np.array_equal(Audio.from_file(path, as_recorded=True).sound.values, parselmouth.Sound(str(path)).values)
    (row,) = phonoflu.analyze(path, stages=["nuclei"]).rows
    assert (row["n_syllables"], row["n_silent_pauses"]) == (
        pytest.approx(rows.n_syllables["clean"], abs=2),
        rows.n_silent_pauses["clean"],
    )


def test_a_title_that_windows_wrote_is_no_obstacle(data, tmp_path):
    plain, tag = (data / "audio/clean.wav").read_bytes(), b"LIST\x12\0\0\0INFOINAM\6\0\0\0Jos\xe9\0\0"
    (tmp_path / "a.wav").write_bytes(plain.replace(b"data", tag + b"data", 1))
    assert Audio.from_file(tmp_path / "a.wav").duration == pytest.approx(7.72, abs=0.01)


def test_samples_that_are_not_numbers_are_mended_and_named(speech, rows):
    broken = speech.copy()
    broken[[100, 50_000, 90_000]] = np.nan, np.inf, -np.inf
    (row,) = phonoflu.analyze(broken, sample_rate=16_000).rows
    assert_like(row, rows.loc["clean"])
    assert "3 samples were not numbers" in row["message"]


@settings(max_examples=12)
@given(gain=st.floats(0.003, 2), before=st.integers(0, 80_000), after=st.integers(0, 80_000))
def test_gain_and_edge_silence_change_nothing(speech, rows, gain, before, after):
    (row,) = phonoflu.analyze(np.pad(gain * speech, (before, after)), sample_rate=16_000).rows
    assert_like(row, rows.loc["clean"])


@pytest.mark.parametrize("at", [0.1, 2.2, 7.6])
def test_one_loud_knock_does_not_silence_a_quiet_recording(speech, rows, at):
    quiet, first = 0.05 * speech, round(at * 16_000)
    quiet[first : first + 480] += np.random.default_rng(0).uniform(-1, 1, 480) * np.exp(-np.arange(480) / 100)
    (row,) = phonoflu.analyze(quiet, sample_rate=16_000).rows
    assert [row[name] for name in COUNTS] == pytest.approx(list(rows.loc["clean", COUNTS]), abs=1)
    assert row["n_pseudo_syllables"] == pytest.approx(rows.n_pseudo_syllables["clean"], abs=2)


def test_input_past_a_limit_is_refused_from_its_header(tmp_path, speech, monkeypatch):
    write_wav(tmp_path / "wide.wav", np.zeros((65, 100)), 16_000, 2)
    write_wav(tmp_path / "slow.wav", speech, 1000, 2)
    write_wav(tmp_path / "long.wav", speech, 16_000, 2)
    (tmp_path / "text.wav").write_text("#EXTM3U\n#EXTINF:1,\nlong.wav\n")
    monkeypatch.setattr(decoding, "MAX_HOURS", 0.001)
    messages = {row["id"]: row["message"] for row in phonoflu.analyze(tmp_path, preset="dejong2021", jobs=0).rows}
    assert "65 channels" in messages["wide"]
    assert "sample rate of 1000 Hz" in messages["slow"]
    assert "longer than the limit" in messages["long"]
    assert "text.wav is not audio" in messages["text"]
