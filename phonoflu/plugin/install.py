"""Installing the Praat plug-in."""

import os
import sys
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from phonoflu.study.ledger import open_ledger
from phonoflu.support.files import write_file

NAME = "plugin_phonoflu"
INTERPRETER_FILE = "python.txt"


class Installed(NamedTuple):
    """`backups` hold scripts that the user had changed."""

    folders: list[Path]
    backups: list[Path]


def install_plugin(preferences: str | Path | None = None) -> Installed:
    """Copy the plug-in into Praat's `preferences` folder, and tell it which Python has phonoflu.

    By default it goes into those of both Praat 6 and Praat 7, so that it outlasts an upgrade of Praat.
    """
    folders = [Path(preferences)] if preferences else preferences_folders(sys.platform, Path.home(), os.environ)
    backups = [backup for folder in folders for backup in _install(folder / NAME)]
    return Installed([folder / NAME for folder in folders], backups)


def preferences_folders(platform: str, home: Path, environment: Mapping[str, str]) -> list[Path]:
    """Where Praat 6, and Praat 7, look for plug-ins."""
    if platform == "win32":
        return [home / "Praat", home / "AppData/Roaming/Praat"]  # Praat does not consult %APPDATA%
    if platform == "darwin":
        return [home / "Library/Preferences/Praat Prefs", home / "Library/Application Support/Praat"]
    return [home / ".praat-dir", Path(environment.get("XDG_CONFIG_HOME") or home / ".config", "praat")]


def _install(target: Path) -> list[Path]:
    package = Path(__file__).parents[1]
    source = package / "praat_scripts" if (package / "praat_scripts").is_dir() else package.parent / "praat_scripts"
    backups = []
    with open_ledger(target) as ledger:
        for script in sorted(path for path in source.rglob("*") if path.suffix in (".praat", ".proc")):
            name = script.relative_to(source).as_posix()
            ledger.write(name, script.read_bytes())
            if target / name in ledger.kept:  # an old script may not suit this phonoflu, so it steps aside
                backups.append(_set_aside(target / name))
                ledger.write(name, script.read_bytes())
        ledger.remove_others()
    # Praat reads UTF-16 rightly whatever its text preferences are. A virtual environment's link must not be resolved.
    write_file(target / INTERPRETER_FILE, sys.executable.encode("utf-16"))
    return backups


def _set_aside(path: Path) -> Path:
    backups = (path.with_name(f"{path.name}.yours-{number}") for number in count(1))
    return path.rename(next(backup for backup in backups if not backup.exists()))
