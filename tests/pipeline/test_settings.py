import pytest

from phonoflu import UsageError
from phonoflu.pipeline.descriptions import describe_settings
from phonoflu.pipeline.plan import choose_stages
from phonoflu.pipeline.presets import PRESETS
from phonoflu.pipeline.settings import read_config, resolve


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"phrases.min_puase": 1}, "Did you mean 'phrases.min_pause'"),
        ({"min_pause": 1}, "Did you mean 'phrases.min_pause'"),
        ({"nuclei.min_dip_db": 3}, "--set nuclei.method=intensity"),
        ({"phrases.min_pause": "250"}, "must be a number from"),
        ({"phrases.min_pause": "0.3s"}, "without a unit"),
        ({"phrases.min_pause": "nan"}, "must be a number"),
        ({"audio.channel": "1.5"}, "whole number"),
        ({"language": "klingon"}, "one of af, am"),
        ({"use.filled_pause": "x"}, "Did you mean 'filled_pauses'"),
        ({"labels.turns": "learner"}, "--use turns=TIER"),
        ({"audio.start": 5, "audio.end": 2}, "later than"),
    ],
)
def test_a_wrong_setting_says_what_is_right(settings, message):
    with pytest.raises(UsageError, match=message):
        resolve("default", settings)


def test_settings_as_people_type_them():
    typed = {" Phrases.Min-Pause": "0,4", "LANGUAGE": "NL", "measures.pause_thresholds": "0,1; 0,5"}
    clean = {"phrases": {"min_pause": 0.4}, "language": "nl", "measures.pause_thresholds": [0.1, 0.5]}
    assert resolve("DeJong2021", typed) == resolve("dejong2021", clean) != resolve("dejong2021")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", "[phrases]\r\nmin_pause = 0.4\r\n[use]\r\nturns = 'élève'\r\n"),
        ("a.csv", "Setting;Value\r\nphrases.min_pause;0,4\r\n;\r\nuse.turns;élève\r\n"),
    ],
)
def test_settings_files_as_windows_saves_them(tmp_path, encoding, name, text):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert resolve("default", read_config(tmp_path / name)) == resolve(
        "default", {"phrases.min_pause": 0.4, "use.turns": "élève"}
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_the_listed_settings_can_be_read_back(tmp_path, preset):
    (tmp_path / "a.toml").write_text(describe_settings(preset), encoding="utf-8")
    config = read_config(tmp_path / "a.toml")
    assert resolve(config.pop("preset"), config) == resolve(preset)


def test_a_stage_brings_those_that_it_needs():
    assert choose_stages("dejong2021", resolve("dejong2021"), ["syllables"]) == ("phrases", "nuclei", "syllables")
    with pytest.raises(UsageError, match="Did you mean 'nuclei'"):
        choose_stages("default", resolve(), ["nucleii"])
