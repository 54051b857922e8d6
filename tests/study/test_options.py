"""An output folder remembers how it is analysed."""

import shutil
import sys
import tomllib

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonoflu
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.api.remembering import Changes, recall, revise
from phonoflu.pipeline.settings import read_config, setting_key
from phonoflu.study.options import Options, write_options

WHO = IntervalTier("who", [Interval(0, 2.2, "I"), Interval(2.2, 7.7, "L")])


def remembered(study):
    return tomllib.loads((study.out / "settings.toml").read_text(encoding="utf-8"))


def again(study, **options):
    said = []
    analysis = phonoflu.analyze(out=study.out, jobs=0, say=said.append, **options)
    return analysis, " ".join(said)


def test_options_that_are_left_out_stay(study, command):
    study.give(WHO)
    options = ["--preset", "dejong2021", "--use", "turns=who", "--set", "labels.turns=L", "--compare", "kondo2020"]
    command("analyze", study.inputs, "-o", study.out, *options)
    tables = {path.name: path.read_bytes() for path in study.out.glob("*.csv")}
    assert "Nothing had changed" in command("analyze", study.inputs, "-o", study.out).stdout
    assert "Nothing had changed" in command("analyze", "-o", study.out).stdout
    assert {path.name: path.read_bytes() for path in study.out.glob("*.csv")} == tables
    assert remembered(study) == {
        "format": 1,
        "preset": "dejong2021",
        "inputs": ["../my recordings"],
        "compare": ["kondo2020"],
        "use": {"turns": "who"},
        "labels": {"turns": ["L"]},
    }
    said = command("analyze", "-o", study.out, "--unset", "use.turns", "--set", "phrases.min_pause=0.4").stderr
    assert "use.turns: who -> (none)" in said
    assert "phrases.min_pause: 0.3 -> 0.4" in said
    assert pd.read_csv(study.out / "measures.csv").duration_s[0] > 7.7


def test_a_key_is_changed_a_list_replaced_and_reset_keeps_the_inputs(study):
    study.run({"phrases.min_pause": 0.4, "nuclei.min_dip_db": 3}, compare=["kondo2020"])
    again(study, settings={"phrases.min_pause": "0,3"}, compare=["fontan2018"])
    assert (remembered(study)["compare"], "phrases" in remembered(study)) == (["fontan2018"], False)
    assert remembered(study)["nuclei"] == {"min_dip_db": 3}
    _, said = again(study, preset="kondo2020")
    assert "nuclei.min_dip_db: 3.0 -> (none)" in said
    again(study, settings={"segments.order": 3})
    analysis, _ = again(study, reset=True, preset="dejong2021")
    assert (analysis.ids, set(remembered(study))) == (["a"], {"format", "preset", "inputs"})


def test_a_stage_is_for_one_run(study):
    study.run(stages=["phrases"])
    again(study)
    assert len(study.tiers()) == 4


def test_people_may_edit_the_file_and_their_comments_stay(study):
    study.run({"measures.text": "two words"})
    path = study.out / "settings.toml"
    text = path.read_text(encoding="utf-8") + "\n# as the reviewer asked\n[phrases]\nMin_Pause = 0.7\n"
    path.write_text(text, encoding="utf-16")
    analysis, said = again(study)
    assert "phrases.min_pause: 0.3 -> 0.7" in said
    assert analysis.rows[0]["n_silent_pauses"] < 3
    again(study, settings={"phrases.min_pause": 0.5, "language": "nl", "audio.end": 7}, unset=["measures.text"])
    assert "# as the reviewer asked" in path.read_text(encoding="utf-8")
    found = remembered(study)
    assert (found["phrases"], found["language"], found["audio"]) == ({"min_pause": 0.5}, "nl", {"end": 7})
    assert not found.get("measures")


def test_lists_may_be_typed_loosely_but_a_backslash_is_not_lost(tmp_path):
    (tmp_path / "settings.toml").write_text('compare = "dejong2021, Kondo2020"\ninputs = ["a", ""]')
    options = revise(recall(tmp_path, None).options, Changes())
    assert (options.compare, options.inputs) == (("dejong2021", "kondo2020"), (str(tmp_path / "a"),))
    (tmp_path / "settings.toml").write_text(r'inputs = ["..\new"]')
    with pytest.raises(phonoflu.UsageError, match=r"'\.\.\\new' loses its backslash"):
        phonoflu.analyze(out=tmp_path)


def test_a_wrong_option_changes_nothing(study):
    study.run()
    before = (study.out / "settings.toml").read_bytes()
    for options, message in (
        ({"unset": ["phrases.min_puase"]}, "Did you mean 'phrases.min_pause'"),
        ({"settings": {"phrases.min_pause": 0.4}, "inputs": study.inputs / "nothing"}, "does not exist"),
    ):
        with pytest.raises(phonoflu.UsageError, match=message):
            again(study, **options)
    assert (study.out / "settings.toml").read_bytes() == before
    with pytest.raises(phonoflu.UsageError, match="Name the recordings"):
        phonoflu.analyze(out=study.out / "new")


def test_a_changed_setting_reaches_the_recordings_that_were_not_named(study, data):
    study.run()
    first = phonoflu.analyze(data / "audio/quiet.flac", study.out, jobs=0).tables["measures.csv"]
    analysis = phonoflu.analyze(data / "audio/quiet.flac", study.out, settings={"phrases.min_pause": 2}, jobs=0)
    table = analysis.tables["measures.csv"]
    assert (analysis.ids, list(table.id)) == (["quiet"], ["a", "quiet"])
    assert (list(first.n_silent_pauses), list(table.n_silent_pauses)) == ([3, 3], [0, 0])


def test_a_model_stays_and_moves_with_the_project(study, data, tmp_path):
    shutil.copy(data / "format1/study/models/glm.model", study.out.parent)
    study.run(models=[study.out.parent / "glm.model"])
    assert (remembered(study)["models"], "filled_pauses" in remembered(study)) == (["../glm.model"], False)
    with pytest.raises(phonoflu.UsageError, match="--unset models"):
        again(study, settings={"filled_pauses.method": "encoder"})
    study.out = shutil.move(study.out.parent, tmp_path / "moved") / study.out.name
    assert again(study)[1] == ""
    (tmp_path / "moved/glm.model").unlink()
    with pytest.raises(phonoflu.UsageError, match="--unset models"):
        again(study)
    assert again(study, unset=["models"])[0].rows[0]["n_filled_pauses"] == 2


def test_one_studys_file_sets_up_another(study, data, tmp_path):
    study.run({"phrases.min_pause": 2})
    analysis = phonoflu.analyze(data / "audio/quiet.flac", tmp_path / "b", config=study.out / "settings.toml", jobs=0)
    assert (list(analysis.tables["measures.csv"].id), analysis.rows[0]["n_silent_pauses"]) == (["quiet"], 0)


def test_what_was_deleted_is_named(study):
    first = study.run({"phrases.min_pause": 2})
    (study.out / "settings.toml").unlink()
    assert "options of its last run" in again(study)[1]
    study.forget()
    analysis, said = again(study)
    assert ("accepted" in said, analysis.rows) == (True, [first])


def test_the_encoders_folder_is_a_setting_under_every_preset(study, scorer):
    from phonoflu.networks.encoder import WHISPER_TINY

    folder = WHISPER_TINY.checkpoint.download().parent
    assert study.run({"encoder.folder": folder}, models=["english-l2"])["fluency_score"] > 0


LAYOUTS = [
    "phrases.min_pause = 0.4\nuse.turns = 'who'\nphrases.threshold = 0.5\n",
    "[phrases] # mine\nmin_pause = 0.4\n\n[Use]\nTurns = 'who'\n",
    "phrases = { min_pause = 0.4, threshold = 0.5 }",
    "'phrases.min-pause' = '0,4'\r\nLANGUAGE = 'nl'\r\n[ use ]\r\nturns = 'who'",
]
KEYS = ["language", "phrases.min_pause", "phrases.threshold", "use.turns", "use.words", "labels.turns"]


@given(st.sampled_from(LAYOUTS), st.lists(st.dictionaries(st.sampled_from(KEYS), st.text(max_size=5)), max_size=3))
def test_the_file_holds_what_was_written_however_it_was_laid_out(tmp_path_factory, layout, changes):
    out = tmp_path_factory.mktemp("layout")
    (out / "settings.toml").write_bytes(layout.encode())
    for keys in changes:
        write_options(out, keys, read_config(out / "settings.toml"))
        assert {setting_key(key): value for key, value in read_config(out / "settings.toml").items()} == keys


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_an_input_whose_name_is_not_valid_text_is_remembered(study):
    study.inputs = study.inputs.rename(study.inputs.with_name("caf\udce9"))
    study.run()
    assert again(study)[1] == ""


@pytest.mark.parametrize("changes", [Changes(unset=["use.transcript"]), Changes(settings={"use.transcript": ""})])
def test_the_transcripts_speaker_stays_when_its_tier_goes(changes):
    options = Options(settings={"use.transcript": "said", "labels.transcript": ["PAR"]})
    assert revise(options, changes).settings == {"labels.transcript": ["PAR"]}
