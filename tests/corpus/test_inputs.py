"""Finding recordings, and reading tables as people save them."""

import csv
import unicodedata

import openpyxl
import pytest

from phonoflu import UsageError
from phonoflu.corpus import tables
from phonoflu.corpus.recordings import find_recordings


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_folder_as_people_have_it(tmp_path):
    decomposed = unicodedata.normalize("NFD", "José")
    touch(tmp_path, "A.WAV", "a.textgrid", "._A.WAV", ".hidden/b.wav", "__MACOSX/c.wav", "notes.txt", "x.wav.y.wav")
    touch(tmp_path, f"day 1/{decomposed}.mp3", "day 1/José.TextGrid", "old/.phonoflu/lock", "old/d.wav", "new/e.wav")
    (tmp_path / "day 1/loop").symlink_to(tmp_path)
    (tmp_path / "link.wav").symlink_to(tmp_path / "A.WAV")
    found = {each.id: each.textgrid and each.textgrid.name for each in find_recordings([tmp_path], tmp_path / "new")}
    assert found == {"A": "a.textgrid", "day 1/José": "José.TextGrid", "link": None, "x.wav.y": None}


@pytest.mark.parametrize("names", [("a.wav", "a.flac"), ("a.wav", "A.mp3")])
def test_two_recordings_may_not_share_an_id(tmp_path, names):
    touch(tmp_path, *names)
    with pytest.raises(UsageError, match="would share the id"):
        find_recordings([tmp_path])


CLEAN = [
    ("007", "sub/a.wav", {"speaker": "Zoë", "note": "yes, 1,5"}),
    ("008", "b.wav", {"speaker": "Müller", "note": ""}),
]
SAVED = {
    "plain": ('id,audio,speaker,note\n007,sub/a.wav,Zoë,"yes, 1,5"\n008,b.wav,Müller,\n', "utf-8"),
    "european": ("ID;Audio;speaker;note\r\n007;sub\\a.wav;Zoë;yes, 1,5\r\n;;;\r\n008;b.wav;Müller;\r\n", "cp1252"),
    "unicode text": ("id\taudio\tspeaker\tnote\r\n007\tsub/a.wav\tZoë\tyes, 1,5\r\n008\tb.wav\tMüller\r\n", "utf-16"),
    "title": (
        "Audio, 2024;;;;\n\nid ; File name ;speaker;note;\n007;sub/a.wav;Zoë;yes, 1,5;\n008;b.wav;Müller;;",
        "utf-8-sig",
    ),
    "sep line": ("sep=;\rid;audio;speaker;note\r007;sub/a.wav;Zoë;yes, 1,5\r008;b.wav;Müller;\r", "utf-8"),
}


def listed(path):
    return [(each.id, each.audio.relative_to(path.parent).as_posix(), each.columns) for each in find_recordings([path])]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_gives_the_same_however_it_was_saved(tmp_path, form):
    text, encoding = SAVED[form]
    (tmp_path / "list.CSV").write_bytes(text.encode(encoding))
    assert listed(tmp_path / "list.CSV") == CLEAN


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["My study"],
        [],
        ["id", "audio", "speaker", "note"],
        [7, "sub/a.wav", "Zoë", "yes, 1,5"],
        ["008", "b.wav", "Müller"],
    ):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "list.xlsx")
    assert listed(tmp_path / "list.xlsx") == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,audio\n../x,a.wav\n", "line 2: the id '../x'"),
        ("id,audio\n/etc/x,a.wav\n", "cannot name a file"),
        ("id,audio\nC:x,a.wav\n", "cannot name a file"),
        ("id,audio\n.phonoflu/run,a.wav\n", "cannot name a file"),
        ("id,audio\nx,a.wav\nX,b.wav\n", "lines 2 and 3"),
        ("speaker,audio\nx,\n", "line 2: the column 'audio' is empty"),
        ("id,speaker\nx,y\n", "needs a column 'audio'"),
        ("audio,Audio\nx,y\n", "more than one column"),
        ("id,audio\nx,a.wav\ny,b,c.wav\n", "line 3: more cells"),
        ("", "is empty"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        find_recordings([tmp_path / "list.csv"])


def test_a_table_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "list.csv").open("wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 200 MB"):
        find_recordings([tmp_path / "list.csv"])


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "+x", "-x", "'=quoted", '"; rm', "-0.5", "é"]
    tables.write_table(tmp_path / "t.csv", [{"=a": text, "b": -1.0} for text in texts], ["=a", "b"])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=a", "'=1+1", "'@SUM(A1)", "'+x", "'-x", "''=quoted", '"; rm', "-0.5", "é"]
    assert tables.read_table(tmp_path / "t.csv").rows == [{"=a": text, "b": "-1"} for text in texts]


def test_a_manifest_finds_its_corpus_and_selects_rows(tmp_path, monkeypatch):
    (tmp_path / "list.csv").write_text("audio,split\na.wav,train\nb.wav,test\n")
    (tmp_path / "m.toml").write_text('table = "list.csv"\nselect.split = "test"\n')
    monkeypatch.delenv("PHONOFLU_CORPORA", raising=False)
    with pytest.raises(UsageError, match="set PHONOFLU_CORPORA"):
        find_recordings([tmp_path / "m.toml"])
    monkeypatch.setenv("PHONOFLU_CORPORA", str(tmp_path))
    assert [each.id for each in find_recordings([tmp_path / "m.toml"])] == ["b"]


def test_each_manifest_lists_its_corpus(manifests):
    found = {path.stem: find_recordings([path]) for path in manifests.glob("*.toml")}
    assert {name: len(recordings) for name, recordings in found.items()} == {
        **{"avalinguo": 1424, "english_fillers": 16, "korean_fillers": 2611},
        **{"filler_pairs": 160, "sounds": 382, "vocal_sounds": 96, "phone_sentences": 760, "two_voices": 5},
        **{"parlaspeech": 600, "speechocean762": 5000, "timit_sample": 80},
    }
    assert all(each.audio.is_file() for recordings in found.values() for each in recordings)
