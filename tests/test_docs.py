"""The docs' commands run, their links lead somewhere, and the public names are documented."""

import re
import shlex
from pathlib import Path
from textwrap import indent

import pandas as pd
import pytest

import phonoflu
from phonoflu.report.methods import describe_methods
from phonoflu.study.folder import OutputFolder

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
CORRECTED = ["s1_weekend", "s2_weekend", "s3_weekend"]
ANSWERS, COURSE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8").split("\n## 7. ")


def test_the_readmes_interview_gives_the_measures_that_it_shows(tmp_path, main_here, monkeypatch, encoder):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    _, *arguments = shlex.split(re.search(r"```sh\n(.*?)```", readme, re.DOTALL)[1])
    monkeypatch.chdir(tmp_path)
    phonoflu.run_demo()
    assert indent(Path(arguments[1]).with_suffix(".txt").read_text(encoding="utf-8"), "    ") in readme
    assert main_here(*arguments)[0] == 0
    shown = {name: float(value) for name, value in re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", readme, re.MULTILINE)}
    assert "speech_rate" in shown
    row = pd.read_csv("interview/measures.csv").loc[0, list(shown)]
    assert row.to_dict() == pytest.approx(shown, rel=0.04)  # one syllable may come and go with the processor


def test_the_tutorial_works(tmp_path, command, run_praat, encoder):
    pytest.importorskip("torch", reason="needs the extra 'train'")
    folder, text = tmp_path, ANSWERS
    printed = ""
    for block in re.findall(r"```sh\n(.*?)```|<!-- corrections -->", text, re.DOTALL):
        for name in CORRECTED if not block else ():
            run_praat(f"""
                Read from file: "{folder}/my-results/{name}.TextGrid"
                Remove tier: 8
                Duplicate tier: 2, 8, "filled_pauses"
                Save as text file: "{folder}/my-results/{name}.TextGrid"
            """)
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                folder /= arguments[0]
            else:
                printed += command(*arguments, cwd=folder).stdout
    for expected in ("synthetic", "speech_rate", "15 had not changed", "Cross-validated by speaker"):
        assert expected in printed
    table = pd.read_csv(folder / "my-results/measures.csv")
    assert (list(table.id[table.corrected_tiers.notna()]), table.accepted_tiers.count()) == (CORRECTED, 3)
    assert "de Jong, N. H." in (folder / "my-results/report.html").read_text(encoding="utf-8")
    assert all((folder / path).exists() for path in re.findall(r'read\.csv\("(.*?)"', text))


def test_the_tutorials_mixed_model_finds_what_the_course_changed(tmp_path, main_here, monkeypatch, encoder, recogniser):
    phonoflu.run_demo(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", COURSE, re.DOTALL):
        if language == "python":
            exec(block, names)
        else:
            assert [main_here(*shlex.split(line)[1:])[0] for line in block.splitlines()] == [0] * block.count("\n")
    data, model = names["data"], names["model"]
    assert (len(data), set(data.n_recordings), model.converged) == (12, {2}, True)
    assert model.params["time[T.after]"] < -2
    assert model.pvalues["time[T.after]"] < 0.01
    means = data.groupby("time", observed=True)[names["others"]].mean()
    speed, end_clause, repairs = means.loc["after"] / means.loc["before"]
    assert (speed > 1.1, 0.7 < end_clause < 1.4, repairs < 0.9) == (True, True, True)
    assert re.search(r"(.*) ~ time", model.model.formula)[0] + " + (1 | speaker)" in COURSE
    assert set(pd.read_csv("course-results/export/events/events.csv").location.dropna()) == {"mid_clause", "end_clause"}
    folder = OutputFolder("course-results")
    assert "clause" in describe_methods(folder, folder.results())["methods"].lower()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", [name for name in phonoflu.__all__ if name != "__version__"])
def test_each_public_name_is_documented(name):
    assert getattr(phonoflu, name).__doc__
    assert f"`{name}" in (ROOT / "docs/python.md").read_text(encoding="utf-8")
