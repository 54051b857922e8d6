"""What release 0.2.0 wrote opens whole."""

import shutil

import pandas as pd
import pytest

import phonoflu
from phonoflu.plugin.rounds import Round
from phonoflu.ratings.model import RatingModel
from phonoflu.study.folder import OutputFolder
from tests.study.test_upgrades import CHECKS, grids, report, table


@pytest.fixture
def out(data, tmp_path):
    return shutil.copytree(data / "format2", tmp_path / "study") / "results"


def test_the_study_is_analysed_again_with_its_options_voices_and_checks(out, encoder, recogniser):
    tiers, options = grids(out), (out / "settings.toml").read_bytes()
    assert phonoflu.analyze(out=out, jobs=0).complete  # two voices each, so only if the choices are kept
    assert table(out)[CHECKS].to_numpy().tolist() == [["words", "phrases"], ["", "nuclei"]]  # "phrases" was waiting
    for name, stage in (("before", "words"), ("before", "phrases"), ("after", "nuclei")):
        assert grids(out)[name].find(stage) == tiers[name].find(stage)
    assert (out / "settings.toml").read_bytes() == options
    assert list(pd.read_csv(out / "measures.by.csv").n_recordings) == [2]
    assert list(table(out).predicted_fluency) == pytest.approx([3.84, 5.43], abs=0.7)


def test_without_analysing_it_keeps_its_numbers_comparisons_and_round(out):
    before = table(out).select_dtypes("number")
    assert len(Round(OutputFolder(out), ()).left) == 2
    phonoflu.update_report(out)
    assert not phonoflu.export(out, "events", jobs=1).failed
    pd.testing.assert_frame_equal(table(out)[before.columns], before, check_dtype=False)
    assert "nuclei (dejong2021) against nuclei" in report(out)
    assert "phonoflu 0.2.0 " in report(out)


def test_the_rating_model_names_its_methods(out):
    assert "nuclei" in RatingModel.load(out.parent / "rating.model").methods
