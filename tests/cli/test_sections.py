from phonoflu.cli.sections import print_sections
from phonoflu.support.lists import split_commas


def test_users_text_is_neither_markup_nor_wrapped(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    names = ["[bold]uh[/bold] :smile: [/x]", "word " * 60 + "end"]
    print_sections([(names[1], [names[0], "n"], [[name, "12"] for name in names]), ("Empty", ["a", "b"], [])])
    width = len(names[1])
    assert capsys.readouterr().out.splitlines() == [
        names[1],
        f"  {names[0]:{width}}    n",
        *(f"  {name:{width}}   12" for name in names),
        "",
    ]


def test_a_list_may_be_repeated_and_have_spaces():
    assert split_commas(["uh, um,", "you know"]) == ["uh", "um", "you know"]
