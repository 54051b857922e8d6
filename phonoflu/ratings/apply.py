"""`ratings apply`: a saved model's ratings for the recordings of an output folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonoflu.corpus.tables import write_frame
from phonoflu.networks.model_file import load_model, locate_model
from phonoflu.pipeline.addon import Addon, ModelResult, Pretrained
from phonoflu.ratings.dataset import RESULTS_FOLDER, USABLE, numbers, own_column, table_of, unmeasured_edits
from phonoflu.ratings.features.extraction import Extractor, Progress, collect_rows, stage_tiers, work_through
from phonoflu.ratings.features.windows import Cutting
from phonoflu.ratings.marking import put_tiers
from phonoflu.ratings.model import RatingModel
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.support.errors import InputError, UsageError
from phonoflu.support.plain import plain
from phonoflu.text.wording import some

_GUESSED = "No voice has been chosen, so the score may be another speaker's. See phonoflu voice."


@dataclass(frozen=True)
class Predictions:
    """`outcomes` has the model's result, or the reason why there is none, for each recording that has speech."""

    folder: OutputFolder
    results: list[Result]
    columns: tuple[str, ...]
    outcomes: Mapping[str, ModelResult | str]
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each recording: `id`, the model's columns and a `message`."""
        rows: list[dict[str, Any]] = []
        for result in self.results:
            outcome = self.outcomes.get(result.id, f"status {result.status}")
            if isinstance(outcome, str):
                rows.append({"id": result.id, "message": outcome})
            else:
                message = f"{outcome.note} {_GUESSED * result.is_guess}".strip()
                rows.append({"id": result.id, **outcome.values, "message": message})
        return pd.DataFrame(rows, columns=["id", *self.columns, "message"])


def apply_model(
    out: str | Path,
    model: str | Path,
    *,
    allow_other_settings: bool = False,
    save: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Score the recordings, write the table and any tiers, and return what `--json` prints."""
    found = predict_ratings(out, model, allow_other_settings=allow_other_settings, jobs=jobs, progress=progress)
    path = Path(save) if save else found.folder.path / RESULTS_FOLDER / f"{locate_model(model).stem}.predicted.csv"
    table = found.table
    write_frame(path, table)
    scored = [(each, said) for each in found.results if isinstance(said := found.outcomes.get(each.id), ModelResult)]
    unscored = table[table[found.columns[0]].isna()]
    left_out = {reason: list(ids) for reason, ids in unscored.groupby("message")["id"]}
    kept = put_tiers(found.folder, [(result, said.tier) for result, said in scored if said.tier])
    guessed = [result.id for result, _ in scored if result.is_guess]
    return plain(
        {
            "table": str(path),
            "scored": len(table) - len(unscored),
            "failed": len(found.outcomes) - len(scored),
            "predictions": table.to_dict("records"),
            "left_out": left_out,
            "notes": [*found.notes, *kept, *[f"{some(guessed)}: {_GUESSED}"] * bool(guessed)],
        }
    )


def predict_ratings(
    out: str | Path,
    model: str | Path,
    *,
    allow_other_settings: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """As `apply_model`, without writing anything but the cache of features."""
    folder = OutputFolder(out)
    results = folder.results()
    notes = unmeasured_edits(results)
    usable = [result for result in results if result.status in USABLE]
    opened = _open(model)
    try:
        notes += filter(None, [opened.check(folder.setup)])
    except UsageError as error:
        if not allow_other_settings:
            raise
        notes.append(f"Applied although the settings differ. {str(error).partition('. Analyse')[0]}.")
    if isinstance(opened, RatingModel):
        outcomes = _rate(opened, folder, usable, jobs, progress) if usable else {}
        return Predictions(folder, results, opened.outputs, outcomes, notes)
    if isinstance(opened, Pretrained):
        opened.prepare()
    scored = work_through(_Scoring(opened), usable, jobs, progress)
    return Predictions(
        folder, results, opened.columns, {each.id: said for each, said in zip(usable, scored, strict=True)}, notes
    )


def _open(model: str | Path) -> Addon | RatingModel:
    if load_model(model).kind != "scorer":
        return RatingModel.load(model)
    from phonoflu.ratings.scorer.addon import ScorerAddon

    return ScorerAddon(locate_model(model))


def _rate(
    model: RatingModel, folder: OutputFolder, results: list[Result], jobs: int | None, progress: Progress | None
) -> dict[str, ModelResult | str]:
    table = table_of(results)
    own = (
        np.array([numbers(table, own_column(folder, table, name)) for name in model.columns]).reshape(-1, len(table)).T
    )
    extractor = Extractor(model.features, Cutting(model.window))
    rows, failed = collect_rows(extractor, results, jobs, progress)
    kept = ~table.index.isin(list(failed))
    return {**failed, **dict(zip(table.index[kept], map(model.rate, rows, own[kept]), strict=True))}


@dataclass(frozen=True)
class _Scoring:
    scorer: Addon

    def __call__(self, result: Result) -> ModelResult | str:
        try:
            return self.scorer(result.open_audio(result.heard), stage_tiers(result), result.measures)
        except InputError as error:
            return str(error)
