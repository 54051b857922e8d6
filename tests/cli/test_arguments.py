from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier


def test_only_a_shell_expands_an_argument(main_here, tmp_path, monkeypatch):
    """Left to itself, Typer on Windows turns `fp*` into the file's name, and `~` into the home folder."""
    monkeypatch.chdir(tmp_path)
    tiers = [IntervalTier(name, [Interval(1, 2, "uh")]) for name in ("fp_manual", "~")]
    write_textgrid(Grid(0, 3, tiers), tmp_path / "fp.TextGrid")
    status, printed, _ = main_here("agree", ".", "--reference", "fp*", "--tier", "~")
    assert (status, "1 hits" in printed) == (0, True)
