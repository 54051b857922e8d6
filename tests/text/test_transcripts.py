"""Transcripts as people make them, from the file to its words."""

import contextlib
import zipfile
from xml.sax.saxutils import escape

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoflu.annotation.tiers import Interval
from phonoflu.corpus import transcripts
from phonoflu.corpus.transcripts import SUFFIXES, Utterance, read_transcript
from phonoflu.support.errors import InputError
from phonoflu.text.tokens import spoken_words
from phonoflu.text.transcript import Transcript

DIALOGUE = [("I", "What did you do"), ("P", "I went to the sho- a café")]
CHAT = """@UTF8
@Begin
@Languages:\teng
@Participants:\tP Jo Participant, I Investigator
@Comment:\tnobody said this
*I:\tWhat did you do ? \x15100_900\x15
*P:\t&=laughs I went to \x151000_2000\x15 <the &+sho> [//] (.)
\ta café . \x152000_3500\x15
%mor:\tpro|I v|go&PAST
*I:\t0 [=! nods] .
@End
"""
SRT = """1
00:00:00,100 --> 00:00:00,900
I: What did you do?

2
00:00:01,000 --> 00:00:03,500
{\\an8}P: <i>I went</i> to
the sho- a café.
"""
TEAMS = "0:0:0.100 --> 0:0:0.900\nI\nWhat did you do?\n0:0:1.0 --> 0:0:3.500\nP\nI went to the sho- a café.\n"
VTT = """WEBVTT

NOTE nobody said this

a1b2/9-0
00:00.100 --> 00:00.900 align:start
<v I>What did you do?</v>

NOTE nor this

a1b2/10-0
00:00:01.000 --> 00:00:03.500
<v.loud P>I went <00:00:01.500><c>to</c> <00:00:01.700>the sho- a caf&#233;.</v>
"""
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def typed(text):
    return Transcript.of("", [Utterance(text)])


def read(path):
    return Transcript.of(path.name, read_transcript(path))


def by_speaker(transcript):
    turns = []
    for word, speaker, _ in transcript.tokens:
        if turns and turns[-1][0] == speaker:
            word = f"{turns.pop()[1]} {word}"
        turns.append((speaker, word))
    return turns


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def write_docx(path, body, before=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"{before}<w:document {W}><w:body>{body}</w:body></w:document>")
    return path


def write_eaf(path, tiers):
    eaf = pympi.Eaf()
    for name, (participant, annotations) in tiers.items():
        eaf.add_tier(name, part=participant or None)
        for annotation in annotations:
            eaf.add_annotation(name, *annotation)
    eaf.to_file(path)
    return path


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Well, I don’t know... it's “fine”!", "Well I don’t know it's fine"),
        ("in 2016 I paid £13.50, or 1,000 yen (12%) at 10:30", "in 2016 I paid £13.50 or 1,000 yen at 10:30"),
        (
            "the sho- shop—yes -- well-known th-th-the re-read uh-huh",
            "the sho- shop yes well-known th- th- the re-read uh-huh",
        ),
        ("so [laughs] we ((door slams)) left (inaudible 2 s) {noise} <cough> *sighs* early", "so we left early"),
        ("[UH] yes (um) {er} &-uh &um mm-mm", "UH yes um er uh um mm-mm"),
        ("<UNSURE>Oh</UNSURE> hey <UNIN/> there", "Oh hey there"),
        ("<I went> [/] I went to &+sh the [//] a shop .", "I went I went to sh- the a shop"),
        ("<he <go> [*] to> [//] he goed [: went] [* m] 0is xxx there +...", "he go to he goed there"),
        ("+< no [x 3] (be)cause goin(g) &=laughs &*INV:mhm (1.5) +/. [+ exc]", "no no no because going"),
        (
            "hola@s:spa we:ll ba^nana ice+cream New_York ⌈yes⌉ ↫b-b↫boy",
            "hola well banana ice-cream New York yes b- b- boy",
        ),
        ("keep*v 'n half cirkeltje ggg 'quoted' end.Next U.S.", "keep 'n half cirkeltje quoted end Next U.S"),
        ("cafe\u0301 co\u00adoperate e\u2011mail\u00a0now", "café cooperate e-mail now"),
        ("मैं हिंदी बोलता हूँ।", "मैं हिंदी बोलता हूँ"),
        ("我想，去。", "我 想 去"),
        ("我 想 去 商店", "我 想 去 商店"),
        ("sil", ""),
        ("um pau", "um pau"),
        ("a bracket ( never closed", "a bracket never closed"),
    ],
)
def test_the_words_that_were_said(text, words):
    assert spoken_words(text) == words.split()


@pytest.mark.parametrize(
    "text",
    [
        "I: What did you do?\nP: I went to the sho- a café.",
        "I: What did you do? P: I went to the sho- a café.",
        "I:What did you do?\r\n\r\nP : I went to\r\nthe sho- a café.",
        "Holiday stories 3\n\nI: What did you do?\nP: I went to\np: the sho- a café.",
        "Interview with P01\nDate: 12 March 2024\nParticipant: P01\nDuration: 3 min\n\n"
        "I: What did you do?\nP: I went to the sho- a café.",
        "[00:00:01] I: What did you do?\n00:00:02.5 P: I went to [00:03] the sho- a café. #00:00:04-2#",
        "I [0:01]: What did you do?\nP (laughing): I went to the sho- a café.",
        "1 I: What did you do?\n2 P: I went to\n3 the sho- a café.",
        "1. I: What did you do?\n2. P: I went to the sho- a café.",
        "*I:\tWhat did you do ?\n%com:\tnobody\n\tsaid this\n*P:\tI went to the &+sho a café .",
        "I  0:01\nWhat did you do?\n\nP  0:02\nI went to the sho- a café.",
        "Time\tSpeaker\tText\n0:01\tI\tWhat did you do?\n0:02\tP\tI went to the sho- a café.",
        "<I> What did you do </I>\n<P> I went to <laughs> the sho- a café </P>",
        "**I:** What did you do?\n**P:** I went to the sho- a café.",
        "I\t\t00:00:00.100\t0.1\t0.9\tWhat did you do?\nP\t\t00:00:01.000\t1.0\t3.5\tI went to the sho- a café.",
        "tmin\ttier\ttext\ttmax\n0.100\tI\tWhat did you do?\t0.900\n1.000\tP\tI went to the sho- a café.\t3.500",
    ],
)
def test_layouts_of_a_dialogue(text):
    assert by_speaker(typed(text)) == DIALOGUE


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("She said: no.\nMy answer is: yes.", [("", "She said no My answer is yes")]),
        ("I think the\n\nmost difficult part", [("", "I think the most difficult part")]),
        ("Transcript of task 2\n\nI think so", [("", "I think so")]),
        ("The interview was hard.\nI think so", [("", "The interview was hard I think so")]),
        ("the test was very hard and\nI failed it", [("", "the test was very hard and I failed it")]),
        ("2016 was good\n10:30 am is early", [("", "2016 was good 10:30 am is early")]),
        ("00:00:01 Speaker 1\nHello.\n00:00:02 Speaker 2\nHi.", [("Speaker 1", "Hello"), ("Speaker 2", "Hi")]),
        ("Dr. Müller: Hello.\nAnna: Hi.\nANNA: Yes.", [("Dr. Müller", "Hello"), ("Anna", "Hi Yes")]),
        ("Speaker 1: Hello. Speaker 2: Hi.", [("Speaker 1", "Hello"), ("Speaker 2", "Hi")]),
        ("Lee, Ann   0:03\nHello.\nWu, Émile   0:05\nHi.", [("Lee, Ann", "Hello"), ("Wu, Émile", "Hi")]),
        ("Well, I said: no.\nYes, she said: go.", [("", "Well I said no Yes she said go")]),
        ("Interviewer - Hello.\nStudent – Hi.", [("Interviewer", "Hello"), ("Student", "Hi")]),
        ("I:\tHow much?\nP:\t2.50", [("I", "How much"), ("P", "2.50")]),
        ("Student A: Hello.\nStudent B: Hi.", [("Student A", "Hello"), ("Student B", "Hi")]),
    ],
)
def test_only_speakers_and_titles_are_taken_away(text, turns):
    assert by_speaker(typed(text)) == turns


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cha", CHAT),
        ("a.SRT", SRT),
        ("a.vtt", VTT),
        ("a.txt", CHAT),
        ("a.txt", SRT),
        ("a.txt", "0.1\t0.9\tI: What did you do?\n1,0\t3,5\tP: I went to the sho- a café.\n"),
        ("a.txt", "Labels\n0.1\t0.9\tI: What did you do?\n\\\t80.0\t900.0\n1.0\t3.5\tP: I went to the sho- a café."),
        ("a.txt", TEAMS),
        ("a.vtt", "WEBVTT\n\n" + TEAMS.replace("I\n", "<v I>").replace("P\n", "<v P>")),
        ("a.cha", "*I:\tWhat did you do ? •100_900•\n*P:\tI went to the &+sho a café . •1000_3500•"),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_timed_formats(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text, encoding, newline=newline)
    transcript = read(tmp_path / name)
    assert by_speaker(transcript) == DIALOGUE
    assert {token.span for token in transcript.tokens} == {Interval(0.1, 0.9), Interval(1, 3.5)}


def test_a_line_that_rolls_up_in_automatic_captions_was_said_once(tmp_path):
    cues = [" \nno<00:00:00.500><c> no</c>", "no no\n ", "no no\nno<00:00:02.500><c> no</c>", "no no\n ", "no no\nyes"]
    timed = (f"00:00:0{at}.000 --> 00:00:0{at + 1}.000 align:start\n{cue}\n\n" for at, cue in enumerate(cues))
    (tmp_path / "a.vtt").write_text("WEBVTT\nKind: captions\n\n" + "".join(timed))
    assert by_speaker(read(tmp_path / "a.vtt")) == [("", "no no no no yes")]


def test_speech_on_the_line_of_its_times_is_kept(tmp_path):
    (tmp_path / "a.txt").write_text("00:00:01.000 --> 00:00:02.000 I went\n00:00:02.000 --> 00:00:03.000 home")
    assert by_speaker(read(tmp_path / "a.txt")) == [("", "I went home")]


def test_a_speaker_is_found_by_code_name_or_role(tmp_path):
    (tmp_path / "a.cha").write_text(CHAT, "utf-8")
    transcript = read(tmp_path / "a.cha")
    assert [transcript.speakers([label]) for label in ("*p:", "jo", "Participant", "X")] == [["P"]] * 3 + [[]]


def test_windows_text_and_label_files(tmp_path):
    (tmp_path / "a.txt").write_text("I don’t know the café – it’s new.", "cp1252")
    (tmp_path / "a.lab").write_text("0 2500000 sil\n2500000 4000000 she\n4000000 6000000 had\n")
    assert by_speaker(read(tmp_path / "a.txt")) == [("", "I don’t know the café it’s new")]
    assert read(tmp_path / "a.lab").tokens == [("she", "", None), ("had", "", None)]


def test_word_files_with_a_title_tracked_changes_or_a_table(tmp_path):
    title = f'<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr>{run("My holiday.")}</w:p>'
    changes = f"<w:ins>{run('went ')}</w:ins><w:del><w:r><w:delText>go </w:delText></w:r></w:del>"
    answer = run("P: I ") + changes + run("not ", "<w:strike/>") + run("to the sh") + run("o- a café.")
    body = f"{title}<w:p>{run('I: What did you do?')}<w:r><w:br/></w:r>{answer}</w:p>"
    assert by_speaker(read(write_docx(tmp_path / "a.docx", body))) == DIALOGUE
    rows = ("".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in row) for row in [("Speaker", "Text"), *DIALOGUE])
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    assert by_speaker(read(write_docx(tmp_path / "b.docx", table))) == DIALOGUE


def test_only_the_speech_of_an_elan_file_is_read(tmp_path):
    tiers = {
        "learner": ("P", [(1000, 3500, "I went to the sho- a café")]),
        "learner words": ("P", [(1000, 1200, "I"), (1200, 1500, "went")]),
        "German": ("", [(1000, 3500, "ich ging in ein Café um die Ecke herum")]),
        "looks": ("", [(100 * at, 100 * at + 100, "gx"[at % 2]) for at in range(20)]),
        "Comments": ("", [(0, 50, "the microphone is loud")]),
        "number": ("", [(0, 70, "rec.001")]),
        "I": ("", [(100, 900, "What did you do?")]),
    }
    transcript = read(write_eaf(tmp_path / "a.eaf", tiers))
    assert by_speaker(transcript) == DIALOGUE
    assert transcript.tokens[-1].span == Interval(1, 3.5)
    assert transcript.speakers(["Learner"]) == ["P"]


LAUGHS = "<!DOCTYPE a [<!ENTITY a0 'ha'>" + "".join(f"<!ENTITY a{n + 1} '{f'&a{n};' * 10}'>" for n in range(9)) + "]>"


def test_bombs_and_oversized_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="unpacks to more than"):
        read(write_docx(tmp_path / "a.docx", "<w:p/>" * 4_000_000))
    with pytest.raises(InputError, match="unpacks to more than"):
        read(write_docx(tmp_path / "a.docx", "<w:p/>" * 4_000_000, before=" " * 100))
    with pytest.raises(InputError, match="as Word saves it"):
        read(write_docx(tmp_path / "a.docx", "<w:p><w:r><w:t>&a9;</w:t></w:r></w:p>", before=LAUGHS))
    (tmp_path / "a.eaf").write_text(f"{LAUGHS}<ANNOTATION_DOCUMENT>&a9;</ANNOTATION_DOCUMENT>")
    with pytest.raises(InputError, match="as ELAN saves it"):
        read(tmp_path / "a.eaf")
    (tmp_path / "a.txt").write_text("word " * 100)
    for limit in ("MAX_CHARACTERS", "MAX_BYTES"):
        monkeypatch.setattr(transcripts, limit, 100)
        with pytest.raises(InputError, match="the limit"):
            read(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0 an older file", "Save it again as .docx"),
        ("a.txt", b"{\\rtf1 hello}", "not plain text"),
        ("a.cha", b"hello there", r"\*PAR"),
        ("a.srt", b"hello there", "-->"),
        ("a.eaf", b"<ANNOTATION_DOCUMENT><TIER", "cannot be read"),
        ("a.pdf", b"%PDF", "Save it as one of"),
        ("a.txt", None, "No such file|not found"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        read(tmp_path / name)
    assert name in str(raised.value)


PIECES = [*"<>[](){}*&+@:-_.,'\t\n \x15↫0a我é", "[x 3]", "[/]", "I: ", "0:01", "word", "&+", "\n\n", "-->", "<v "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
@settings(max_examples=300)
def test_any_text_gives_only_words(text):
    for token in typed(text).tokens:
        assert any(map(str.isalnum, token.text))
        assert token.text.split() == [token.text]


@given(
    st.lists(
        st.from_regex(r"[a-v]{1,8}", fullmatch=True).filter(lambda word: word not in ("sil", "sp", "pau", "ggg", "spn"))
    )
)
@settings(max_examples=50)
def test_plain_words_all_stay(words):
    assert [token.text for token in typed(" ".join(words)).tokens] == words


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    eaf = write_eaf(folder / "a.eaf", {"P": ("", [(0, 900, "I went there")])}).read_bytes()
    docx = write_docx(folder / "a.docx", f"<w:p>{run('I went there')}</w:p>").read_bytes()
    texts = (b"I: hello\nP: hi", b"0 10 sil\n10 20 hi", CHAT.encode(), eaf, SRT.encode(), VTT.encode(), docx)
    return {folder / f"a{suffix}": text for suffix, text in zip(SUFFIXES, texts, strict=True)}


@given(st.data())
@settings(max_examples=300)
def test_a_damaged_file_is_read_or_refused(samples, data):
    path, content = data.draw(st.sampled_from(list(samples.items())))
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        new = data.draw(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4))
        content = content[:at] + new + content[at + data.draw(st.integers(0, 12)) :]
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert all(token.text for token in read(path).tokens)
