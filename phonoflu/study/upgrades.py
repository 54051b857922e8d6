"""When phonoflu's methods have changed, the numbers that they gave are kept before the study is renewed."""

import re
from itertools import count
from pathlib import Path

from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.provenance import changed_methods, described
from phonoflu.study.editing import read_if_present
from phonoflu.study.folder import OutputFolder
from phonoflu.support.files import write_file

FOLDER = "earlier"


def keep_earlier_tables(folder: OutputFolder, plan: Plan) -> list[str]:
    """Copy the tables to earlier/VERSION if an upgrade has changed a method. Returns what to tell the user."""
    changed = changed_methods(folder.methods, plan.methods)
    now = {step: plan.methods[step] for step in changed}
    theirs = [step for step, origin in now.items() if Path(origin.model).is_absolute()]
    refitted = [step for step in theirs if now[step].version == folder.methods[step].version]
    notes = [f"{now[step].model} has changed, and is applied anew to all recordings." for step in refitted]
    if upgraded := [step for step in changed if step not in refitted]:
        tables = {name: text for name in folder.run["tables"] if (text := read_if_present(folder.path / name))}
        version = re.sub(r"[^\w.+-]+", "-", folder.versions["phonoflu"])
        places = (folder.path / FOLDER / (f"{version}-{n}" if n > 1 else version) for n in count(1))
        place = next(p for p in places if all(read_if_present(p / name) in (None, tables[name]) for name in tables))
        for name, text in tables.items():
            write_file(place / name, text)
        notes.append(
            f"This phonoflu has changed {described(upgraded)}. All recordings are analysed anew, and your corrections "
            f"stay. The tables of {folder.versions['phonoflu']} are kept in {place}."
        )
    return notes
