import shutil
from dataclasses import replace

import pytest

import phonoflu
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Grid
from phonoflu.pipeline.record import read_record


class Study:
    """One recording, `a`, in a folder of its own, with an output folder. It uses the exact preset."""

    def __init__(self, folder, audio):
        self.inputs, self.out = folder / "my recordings", folder / "my results"
        self.inputs.mkdir(parents=True)
        shutil.copyfile(audio, self.inputs / f"a{audio.suffix}")
        self.own, self.textgrid = self.inputs / "a.TextGrid", self.out / "a.TextGrid"

    def run(self, settings=None, **options):
        self.analysis = phonoflu.analyze(
            self.inputs, self.out, settings=settings, **{"preset": "dejong2021", "jobs": 0, **options}
        )
        return self.analysis.rows[0]

    def tiers(self):
        return {tier.name: tier for tier in read_textgrid(self.textgrid).tiers}

    def computed(self):
        return read_record(self.out, "a").computed

    def give(self, *tiers):
        write_textgrid(Grid(0, 7.7211875, tiers), self.own)

    def save(self, tiers):
        write_textgrid(replace(read_textgrid(self.textgrid), tiers=list(tiers)), self.textgrid)

    def edit(self, name, **changes):
        """Change a tier's `name` or `items`, and return it as it was saved."""
        changes["name"] = changes.pop("rename", name)
        domain = {"domain": None} if "items" in changes else {}
        self.save(replace(t, **changes, **domain) if t.name == name else t for t in read_textgrid(self.textgrid).tiers)
        return self.tiers()[changes["name"]]

    def delete(self, name):
        self.save(tier for tier in read_textgrid(self.textgrid).tiers if tier.name != name)

    def forget(self):
        shutil.rmtree(self.out / ".phonoflu")


@pytest.fixture
def new_study(data, tmp_path_factory):
    return lambda audio="clean.wav": Study(tmp_path_factory.mktemp("study"), data / "audio" / audio)


@pytest.fixture
def study(new_study):
    return new_study()
