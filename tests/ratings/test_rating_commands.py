import json
import os
import shutil
import subprocess
import sys
import time
import wave
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from typer.testing import CliRunner

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.cli.main import app
from phonoflu.measures.catalog import MEASURES
from phonoflu.ratings.listeners.differences import dependent_z, independent_z
from phonoflu.ratings.model import RatingModel
from phonoflu.study.editing import update_textgrid
from phonoflu.study.state import read_record, write_record
from phonoflu.support.errors import UsageError

STUDY = Path(phonoflu.__file__).parent / "demo_data" / "study"
RATINGS = ("--ratings", STUDY / "ratings.csv", "--target", "fluency")
WITHOUT_ENCODER = {"filled_pauses.method": "glm"}


def run(*arguments):
    return CliRunner().invoke(app, ["ratings", *map(str, arguments)], catch_exceptions=False).stdout


def run_json(*arguments):
    return json.loads(run(*arguments, "--json"), parse_constant=pytest.fail)


def analyze_study(out, settings=(), **options):
    settings = WITHOUT_ENCODER | dict(settings)
    return phonoflu.analyze(STUDY / "recordings.csv", out, settings=settings, jobs=0, **options).measures.set_index(
        "id"
    )


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return folder, analyze_study(folder).join(pd.read_csv(STUDY / "ratings.csv").groupby("id")["fluency"].mean())


@pytest.fixture
def out(analysed, tmp_path):
    return shutil.copytree(analysed[0], tmp_path / "out")


@pytest.fixture
def table(analysed):
    return analysed[1]


@pytest.fixture(scope="module")
def voices(tmp_path_factory, data):
    """30 speakers, each with a resonance of their own. `leak` is drawn for each speaker; `loud` can be heard."""
    folder, random = tmp_path_factory.mktemp("voices"), np.random.default_rng(0)
    speech, rows = Audio.from_file(data / "audio" / "clean.wav").samples, []
    for speaker in range(30):
        room = signal.firwin2(65, np.linspace(0, 1, 17), 10 ** random.uniform(-1, 0, 17))
        for take in range(5):
            sound = np.convolve(np.roll(speech, random.integers(4000)), room)[: 2 * RATE]
            loud = (speaker + take) % 2
            with wave.open(str(folder / f"{speaker}_{take}.wav"), "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                file.writeframes((sound / sound.std() * (2000 if loud else 200)).astype("<i2").tobytes())
            labels = {
                "leak": ["low", "mid", "high"][speaker % 3],
                "loud": ["no", "yes"][loud],
                "grade": 3 + 4 * loud + take % 2,
            }
            rows.append({"audio": f"{speaker}_{take}.wav", "Speaker": speaker, **labels})
    pd.DataFrame([*rows, rows[0] | {"audio": "lost.wav"}]).to_csv(folder / "list.csv", index=False)
    out = tmp_path_factory.mktemp("voices_out")
    phonoflu.analyze(folder / "list.csv", out, stages=["phrases"], jobs=0)
    return out


def test_a_planted_leak_scores_at_chance_unless_the_split_is_random(voices):
    options = ("fit", voices, "--target", "leak", "--features", "mfcc23", "--jobs", 1)
    default, random = run_json(*options), run_json(*options, "--protocol", "random")
    assert (default["group"], default["n"], default["left_out"]) == ("Speaker", 150, {"status failed": ["lost"]})
    assert default["accuracy"] < 0.5
    assert default["p_chance"] > 0.05
    assert random["accuracy"] > 0.9
    assert random["grouped"]["accuracy"] == default["accuracy"]


def test_copies_do_not_carry_a_leak_and_are_not_tested(voices):
    options = ("--features", "mfcc23", "--method", "knn", "--window", 1, "--shift", 0.5, "--speeds", 0.99, "--jobs", 2)
    fit = run_json("fit", voices, "--target", "leak", *options)
    assert fit["accuracy"] < 0.5
    assert fit["per_window"]["n"] <= 300 < fit["copies"]


def test_a_real_signal_is_found_by_the_better_model_and_its_feature_is_named(voices):
    options = ("--features", "spectral34", "--method", "bayes,forest", "--keep", 2, "--folds", 3, "--jobs", 1)
    fit = run_json("fit", voices, "--target", "loud", *options)
    assert min(fit["accuracy"], fit["after_choosing"]) > 0.95
    assert fit["accuracy"] == max(model["grouped"]["accuracy"] for model in fit["comparison"])
    assert fit["importances"][0]["feature"] in ("energy", "mfcc_1")
    assert {"comparison.png", "confusion.png", "learning_curve.png"} <= {
        path.name for path in Path(fit["folder"]).iterdir()
    }


@pytest.mark.parametrize(
    ("options", "levels"),
    [((), []), (("--method", "svm"), ["3", "4", "7", "8"]), (("--cutoffs", "5"), ["under 5", "5 or more"])],
)
def test_grades_are_scores_unless_a_classifier_or_cutoffs_ask_for_levels(voices, options, levels):
    fit = run_json("fit", voices, "--target", "grade", "--features", "mfcc23", "--folds", 2, "--jobs", 1, *options)
    assert fit["levels"] == levels
    assert ("accuracy" in fit) == bool(levels)


def test_the_cross_validated_r_is_scikit_learns(out, table):
    fit = run_json("fit", out, *RATINGS, "--features", "dejong2021")
    x = table[["speech_rate", "filled_pauses_per_s_phonation", "filled_pause_share_of_phonation"]]
    for figures, columns in ((fit, x), (fit["baselines"]["duration"], table[["duration_s"]])):
        said = cross_val_predict(
            LinearRegression(), columns, table["fluency"], groups=table["speaker"], cv=LeaveOneGroupOut()
        )
        assert figures["r"] == pytest.approx(stats.pearsonr(said, table["fluency"])[0])
        means = table.assign(said=said).groupby("speaker")[["said", "fluency"]].mean()
        assert figures["per_speaker"]["r"] == pytest.approx(means.corr().iloc[0, 1])
    assert fit["regression"]["r2"] == pytest.approx(
        LinearRegression().fit(x, table["fluency"]).score(x, table["fluency"])
    )


def test_rows_that_match_nothing_are_named_and_own_columns_are_predictors_only_if_asked(out, table, tmp_path):
    rated = table.assign(copy=2 * table["fluency"])[["fluency", "copy"]].rename(index={"s1_city": "s1_town"})
    rated.to_csv(tmp_path / "r.csv")
    options = ("fit", out, "--ratings", tmp_path / "r.csv", "--target", "fluency")
    printed = run(*options)
    assert "matches no recording): s1_town." in printed
    assert "(no rating): s1_city." in printed
    assert "copy" not in printed
    assert run_json(*options, "--predictor", "copy")["r"] == pytest.approx(1)


def test_speakers_ratings_reach_their_recordings(out, table, tmp_path):
    table.groupby("speaker")["fluency"].mean().to_csv(tmp_path / "r.csv")
    fit = run_json("fit", out, "--ratings", tmp_path / "r.csv", "--target", "fluency", "--features", "kondo2020")
    rated = pd.read_csv(Path(fit["folder"], "predictions.csv"), index_col="id")["rated"]
    assert list(rated) == pytest.approx(list(table.groupby("speaker")["fluency"].transform("mean")))


def test_an_incomplete_design_is_fitted_to_scores_adjusted_for_severity(out, table, tmp_path):
    """Each recording has one rater. They are linked only by two practice recordings, which are not in the study."""
    severity = {"Ann": 2, "Ben": 0, "Cho": -2}
    truth = {**table["fluency"], "practice_1": 4, "practice_2": 7}
    met = [*zip(table.index, list(severity) * len(table), strict=False), *product(list(truth)[-2:], severity)]
    rows = [(name, rater, truth[name] - severity[rater]) for name, rater in met]
    options = ("fit", out, "--ratings", tmp_path / "r.csv", "--target", "fluency", "--predictor", "speech_rate")

    def fitted(rows, *more):
        pd.DataFrame(rows, columns=["id", "rater", "fluency"]).to_csv(tmp_path / "r.csv", index=False)
        fit = run_json(*options, *more)
        return fit, pd.read_csv(Path(fit["folder"], "predictions.csv"), index_col="id")["rated"] - table["fluency"]

    fit, errors = fitted(rows)
    assert fit["adjusted"]
    assert errors.abs().max() < 1e-4
    assert dict(pd.read_csv(Path(fit["folder"], "severity.csv"))[["rater", "severity"]].values) == pytest.approx(
        severity, abs=1e-4
    )
    assert fitted(rows, "--aggregate", "mean")[1].abs().max() == pytest.approx(2, abs=1e-4)
    assert any("3 groups that share no recording" in note for note in fitted(rows[: len(table)])[0]["notes"])


def test_a_rating_typed_into_measures_csv_is_used(out, table):
    table.to_csv(out / "measures.csv")
    options = ("--target", "fluency", "--features", "dejong2021")
    assert run_json("fit", out, *options)["r"] == pytest.approx(run_json("fit", out, *RATINGS, *options)["r"])


def test_a_correction_that_is_not_yet_measured_is_mentioned(out):
    update_textgrid(out / "s2_city.TextGrid", lambda grid: replace(grid, tiers=grid.tiers[:-1]))
    for name in ("s1_city", "s2_city"):
        os.utime(out / f"{name}.TextGrid", (time.time() + 60,) * 2)
    assert "changed after the analysis: s2_city." in run("fit", out, *RATINGS, "--features", "dejong2021")


def test_without_speakers_the_result_says_so(out):
    assert "Each recording is its own group" in run("fit", out, *RATINGS, "--group", "id", "--features", "fontan2018")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--target", "speeker"), "Did you mean 'speaker'"),
        ((*RATINGS, "--method", "knn"), "--cutoffs"),
        ((*RATINGS, "--group", "status"), "Every recording has the same status"),
        ((*RATINGS, "--annotation", "manual"), "filled pauses not checked"),
        ((*RATINGS, "--shift", 1), "shorter than the window"),
        ((*RATINGS, "--save", STUDY / "ratings.csv"), "not a rating model"),
    ],
)
def test_a_wrong_call_names_the_cause(out, options, message):
    with pytest.raises(UsageError, match=message):
        run("fit", out, *options)


def test_manual_and_automatic_filled_pauses_come_from_one_folder(out):
    options = ("fit", out, *RATINGS, "--features", "dejong2021-fillers", "--jobs", 1)
    before = run_json(*options)
    manual = analyze_study(out, use={"filled_pauses": "fp_reference"})
    assert run_json(*options, "--annotation", "automatic")["r"] == pytest.approx(before["r"])
    fit = run_json(*options, "--annotation", "manual")
    assert fit["r"] != pytest.approx(before["r"])
    assert fit["n"] == len(manual)


def test_apply_and_analyze_give_the_reported_equation(out, table):
    fit = run_json("fit", out, *RATINGS, "--features", "dejong2021")
    terms = fit["regression"]["predictors"]
    expected = fit["regression"]["intercept"] + sum(term["coefficient"] * table[term["name"]] for term in terms)
    applied = pd.read_csv(run_json("apply", out, "--model", fit["model"])["table"])
    for found in (applied, analyze_study(out, models=[fit["model"]])):
        assert list(found["predicted_fluency"]) == pytest.approx(list(expected))
        assert list(found["predicted_fluency_high"]) == pytest.approx(list(expected + fit["prediction_margin"]))


def test_a_score_of_a_guessed_voice_and_a_model_of_an_earlier_method_are_mentioned(out):
    model = run_json("fit", out, *RATINGS, "--features", "dejong2021")["model"]
    record = read_record(out, "s1_city")
    record.outcome.status, record.outcome.is_guess = "partial", True
    write_record(out, "s1_city", record)
    fitted = RatingModel.load(model)
    replace(fitted, methods=fitted.methods | {"counting": ["", 0]}).save(Path(model))
    applied = run_json("apply", out, "--model", model)
    assert [row["id"] for row in applied["predictions"] if "No voice" in row["message"]] == ["s1_city"]
    assert "s1_city" in applied["notes"][-1]
    assert "Fit it again" in run_json("compare", out, *RATINGS, "--model", model)["notes"][-1]


def test_a_model_is_not_applied_under_other_settings_or_without_its_measures(out, tmp_path):
    model = run_json("fit", out, *RATINGS)["model"]
    with pytest.raises(UsageError, match=r"measures.max_pause was 0"):
        analyze_study(tmp_path / "cut", {"measures.max_pause": 3}, models=[model])
    other = {"phrases.min_pause": 0.4}
    with pytest.raises(UsageError, match=r"phrases.min_pause was 0.25, and is 0.4"):
        analyze_study(out, other, models=[model])
    analyze_study(out, other)
    with pytest.raises(UsageError, match="--allow-other-settings"):
        run("apply", out, "--model", model)
    allowed = run_json("apply", out, "--model", model, "--allow-other-settings")
    assert allowed["scored"] == 18
    assert "min_pause" in allowed["notes"][0]
    assert set(analyze_study(tmp_path / "fewer", stages=["phrases"], models=[model])["status"]) == {"partial"}


def test_each_windows_level_goes_into_a_tier_whose_edits_are_kept(out):
    options = ("--cutoffs", 5, "--levels", "slow,fast", "--features", "mfcc23", "--window", 3, "--jobs", 1)
    model, path = run_json("fit", out, *RATINGS, *options)["model"], out / "s1_city.TextGrid"
    run("windows", out, "--window", 3)
    run("apply", out, "--model", model, "--jobs", 1)
    windows, levels = (read_textgrid(path).find(name).labelled for name in ("windows", "predicted_fluency"))
    assert [each[:2] for each in levels] == [each[:2] for each in windows]
    assert levels[0] == (0, 3, "fast")

    edited = IntervalTier("predicted_fluency", [Interval(0, 3, "mine")])
    update_textgrid(path, lambda grid: replace(grid, tiers=[*grid.tiers[:-1], edited]))
    assert "edits of yours in s1_city.TextGrid" in run("apply", out, "--model", model)
    assert read_textgrid(path).find("predicted_fluency").labelled == [(0, 3, "mine")]


def test_a_plus_joins_sets_and_a_comma_compares_them(out):
    options = ("--features", "mfcc23,mfcc23+dejong2021", "--window", 0, "--cutoffs", "5,7", "--jobs", 1)
    alone, joined = run_json("fit", out, *RATINGS, *options)["comparison"]
    assert (alone["n_features"], joined["n_features"], joined["method"]) == (23, 26, "best-ordinal")
    assert len(list((out / ".phonoflu/features").iterdir())) == 1  # the audio was read once
    fit = run_json("fit", out, *RATINGS, *options[2:], "--features", "mfcc23+dejong2021")
    fitted = list(pd.read_csv(Path(fit["folder"], "predictions.csv"))["in_sample"])
    assert [
        row["predicted_fluency"] for row in run_json("apply", out, "--model", fit["model"])["predictions"]
    ] == fitted
    assert list(analyze_study(out, models=[fit["model"]])["predicted_fluency"]) == fitted


def test_a_model_of_named_predictors_is_called_by_them(out):
    assert "fluency from speech_rate, linear" in run("fit", out, *RATINGS, "--predictor", "speech_rate")


@pytest.mark.parametrize("language", ["en", "nl"])
def test_speed_breakdown_and_repair_predict_together(tmp_path, language):
    study, out, random = shutil.copytree(STUDY, tmp_path / "study"), tmp_path / "out", np.random.default_rng(0)
    listed = pd.read_csv(study / "recordings.csv")[:12]
    listed.to_csv(study / "recordings.csv", index=False)
    for name in listed["id"]:
        path, times = study / f"{name}.TextGrid", random.integers(1, 4, 2)
        said = f"{'i ' * times[0]}went to the to a shop and {'we ' * times[1]}bought some milk because it was cheap"
        grid = read_textgrid(path)
        write_textgrid(replace(grid, tiers=[IntervalTier("words", [Interval(grid.start, grid.end, said)])]), path)
    options = ("fit", out, *RATINGS, "--features", "speed-breakdown-repair")
    settings = {"settings": WITHOUT_ENCODER | {"language": language}, "jobs": 0}
    phonoflu.analyze(study / "recordings.csv", out, **settings)
    with pytest.raises(UsageError, match="Analyse them with --words"):
        run(*options)
    table = phonoflu.analyze(study / "recordings.csv", out, words=True, **settings).measures.set_index("id")
    fit = run_json(*options)
    found = {row["feature"]: row["r"] for row in fit["correlations"]}
    rated = pd.read_csv(STUDY / "ratings.csv").groupby("id")["fluency"].mean()
    assert found["repetitions_per_100_syllables"] == pytest.approx(table["repetitions_per_100_syllables"].corr(rated))
    assert (len(found), "mid_clause_pauses_per_100_syllables" in found) == (
        (7, True) if language == "en" else (5, False)
    )
    assert run_json("apply", out, "--model", fit["model"])["scored"] == 12
    with pytest.raises(UsageError, match="only on whole recordings"):
        run(*options, "--window", 2)
    plain = run_json("fit", out, *RATINGS, "--window", 4, "--jobs", 1)
    assert not any(MEASURES[row["feature"]].needs_words for row in plain["correlations"])


def test_features_are_cached_until_the_audio_changes(tmp_path):
    study = shutil.copytree(STUDY, tmp_path / "study")
    phonoflu.analyze(study / "recordings.csv", tmp_path / "out", stages=["phrases"], jobs=0)
    options = ("fit", tmp_path / "out", *RATINGS, "--features", "mfcc23", "--jobs", 1)
    first = run_json(*options)
    shutil.copy(study / "s6_city.opus", study / "s1_city.opus")
    assert run_json(*options)["r"] == first["r"]
    ((reason, ids),) = run_json(*options, "--mfccs", 5)["left_out"].items()
    assert ("changed since it was analysed" in reason, ids) == (True, ["s1_city"])


def test_compare_uses_the_dependent_test_for_the_same_speakers_and_fishers_for_others(out, table, tmp_path):
    long = pd.read_csv(STUDY / "ratings.csv")
    long["l1"] = np.where(long["rater"] == "simulated_1", "English", "other")
    long["part"] = np.where(long["id"].str.endswith("city"), "trained", "new")
    long.to_csv(tmp_path / "r.csv", index=False)
    options = ("--ratings", tmp_path / "r.csv", "--target", "fluency", "--score", "speech_rate", "--rater-group", "l1")
    both = table[["speech_rate", "speaker"]].join(long.pivot_table("fluency", "id", "l1"))

    r = both.groupby("speaker").mean().corr().to_numpy()
    found = run_json("compare", out, *options)
    assert [each["r"] for each in found["correlations"][:2]] == pytest.approx(r[0, 1:])
    assert [each["z"] for each in found["differences"]] == pytest.approx([dependent_z(r[0, 1], r[0, 2], r[1, 2], 6)])

    new, trained = (
        part["speech_rate"].corr(part["English"]) for _, part in both.groupby(both.index.str.endswith("city"))
    )
    found = run_json("compare", out, *options, "--sample", "part", "--per-recording")
    (z,) = (each["z"] for each in found["differences"] if each["within"] == "English")
    assert z == pytest.approx(independent_z(new, 12, trained, 6))


def test_a_saved_model_is_applied_without_the_libraries_that_fitted_it(out):
    model = run_json("fit", out, *RATINGS, "--method", "svr")["model"]
    code = "import sys, phonoflu.ratings.addon as a; a.RatingAddon(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, model], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "torch", "pandas", "statsmodels"} & set(loaded.split())
