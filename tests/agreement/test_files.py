from pathlib import Path

from phonoflu.agreement.files import AnnotatedFile, groups_of


def test_a_speaker_is_one_group_however_the_table_spells_the_name():
    cells = ["Anna", "anna", "Ben", "", ""]
    files = [AnnotatedFile(str(at), Path(f"{at}.TextGrid"), {"speaker": cell}) for at, cell in enumerate(cells)]
    assert groups_of(files, "speaker") == ["Anna", "Anna", "Ben", "3.TextGrid", "4.TextGrid"]
    assert len(set(groups_of(files, None))) == len(files)
