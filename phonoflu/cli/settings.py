"""`phonoflu settings`."""

from typing import Annotated

import typer


def settings(
    preset: Annotated[str, typer.Option(metavar="NAME", help="The preset to show.")] = "default",
) -> None:
    """Show each setting with its value and meaning, as a file that --config reads.

    Example: phonoflu settings --preset dejong2021 > my-settings.toml
    """
    from phonoflu.pipeline.descriptions import describe_settings

    print(describe_settings(preset))
