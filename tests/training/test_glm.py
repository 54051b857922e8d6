import json
import shutil

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

import phonoflu
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.stages.fillers_glm import Formula, term_values
from phonoflu.stages.syllable_features import COLUMNS
from phonoflu.support.errors import UsageError
from phonoflu.training.glm import fitting, train
from phonoflu.training.glm.corpus import Corpus, measure_corpus

TRUE_WEIGHTS = {"sqrt(dur)": 6.0, "F0z": -0.9, "sqrt(sdF2)": -4.0}


def simulated(size=2500, speakers=25, seed=0):
    """Syllables whose odds follow a known formula, with one more term that works against theory."""
    random = np.random.default_rng(seed)
    features = {
        name: random.normal(size=size) if name.endswith("z") else random.uniform(0, 1, size) for name in COLUMNS
    }
    odds = Formula(TRUE_WEIGHTS | {"sqrt(sdF3)": 3.0}, 0).score(features) - 5.5
    features["F3"][:3], features["F2"][3], features["sdF0"][4] = 50, np.nan, np.nan
    return Corpus(
        features, random.random(size) < expit(odds), np.arange(size) % speakers, "speaker", speakers, 0, {}, {}
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("glm") / "made.up.model"
    corpora = iter([simulated(), simulated(seed=1)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(train, "measure_corpus", lambda *_, **__: next(corpora))
        return out, train.train_glm("first", out, test=["second"])


def test_the_procedure_recovers_a_known_formula(trained):
    out, summary = trained
    assert {term: summary["weights"][term] for term in TRUE_WEIGHTS} == pytest.approx(TRUE_WEIGHTS, rel=0.25)
    assert len(summary["weights"]) <= len(TRUE_WEIGHTS) + 2  # the paper's t-test is lenient
    assert summary["steps"][1]["removed"] == "sqrt(sdF3)"
    assert summary["steps"][1]["reason"] == "unexpected sign"
    assert summary["outliers"] == 4
    assert summary["test"]["new"]["syllables"] / summary["syllables"] == pytest.approx(0.3, abs=0.05)
    assert summary["second_corpus"]["new"]["auc"] > summary["second_corpus"]["published_nl"]["auc"] > 0.5
    assert json.loads(out.with_name("made.up.summary.json").read_text()) == summary
    assert all(out.with_name(f"made.up.{plot}.png").read_bytes().startswith(b"\x89PNG") for plot in ("density", "roc"))


def test_weights_and_cut_point_are_scikit_learns_on_the_training_speakers_alone(monkeypatch):
    monkeypatch.setattr(fitting, "REPEATS", 2)
    corpus = simulated(1200)
    formula, training, summary = train.derive_formula(corpus, "grouped", 0)
    assert len(set(corpus.groups[training])) in (17, 18, 19)
    assert summary["test"]["new"]["syllables"] <= np.sum(~np.isin(corpus.groups, corpus.groups[training]))
    values = np.column_stack([term_values(term, train._filled_in(corpus))[training] for term in formula.weights])
    fit = LogisticRegression(C=1e12, tol=1e-9, max_iter=1000).fit(values, corpus.truth[training])
    assert list(formula.weights.values()) == pytest.approx(fit.coef_[0], rel=1e-3)
    scores = values @ list(formula.weights.values())
    false_rate, true_rate, thresholds = roc_curve(corpus.truth[training], scores)
    assert np.array_equal(scores > formula.cut_point, scores >= thresholds[np.argmax(true_rate - false_rate)])


def test_analyze_applies_the_model(trained, data, tmp_path):
    out, summary = trained
    options = {"preset": "dejong2021", "settings": {"filled_pauses.cut_multiplier": 0.2}, "jobs": 0}
    phonoflu.analyze(data / "reference/female_16k.flac", tmp_path, models=[out], **options)
    table = np.genfromtxt(data / "reference/dejong2021/english/female_16k.auto.Table", names=True, delimiter="\t")
    scores = Formula(summary["weights"], 0).score(table)
    found = read_textgrid(tmp_path / "female_16k.TextGrid").find("filled_pauses").labelled
    assert found
    assert [pause.start for pause in found] == pytest.approx(table["ts"][scores > 0.2 * summary["cut_point"]], abs=1e-3)


def test_recordings_and_output_folders_give_the_scripts_features_and_the_annotators_union(data, tmp_path):
    shutil.copy(data / "reference/male_16k.flac", tmp_path / "a.flac")
    text = (data / "reference/dejong2021/english/male_16k.auto.TextGrid").read_text()
    head, _, tier = text.replace("size = 3 ", "size = 4 ", 1).partition("    item [3]:")
    first = tier.replace("DFauto (English)", "first").replace('"fp"', '""', 1)
    second = '""'.join(tier.replace("DFauto (English)", "second").rsplit('"fp"', 1))
    (tmp_path / "a.TextGrid").write_text(f"{head}    item [3]:{first}    item [4]:{second}")
    phonoflu.analyze(tmp_path / "a.flac", tmp_path / "out", preset="dejong2021", jobs=0)
    table = np.genfromtxt(data / "reference/dejong2021/english/male_16k.auto.Table", names=True, delimiter="\t")
    options = {"labels": (), "where": (), "group": None, "margin": 0.12, "jobs": 1, "progress": lambda *_: None}
    for source in ("a.flac", "out"):
        corpus = measure_corpus([tmp_path / source], tiers=["first", "second"], **options)
        assert corpus.features["sdF2"] == pytest.approx(table["sdF2"])
        assert np.array_equal(corpus.truth, table["score"] > 3.4942)


def test_too_little_data_is_refused_in_words(analysed, main_here):
    status, _, error = main_here("train", "glm", analysed, "-o", analysed / "x.model")
    assert status == 2
    assert "is automatic" in error
    with pytest.raises(UsageError, match="--protocol random"):
        train.derive_formula(simulated(speakers=2), "grouped", 0)
    with pytest.raises(UsageError, match="at least 20"):
        train.derive_formula(simulated(60), "grouped", 0)
