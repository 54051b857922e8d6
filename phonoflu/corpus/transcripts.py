"""Transcript files, read into utterances. Their text is left as it was typed, with its codes and prefixes."""

import html
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from phonoflu.support.errors import InputError
from phonoflu.support.files import read_text

MAX_BYTES = 50_000_000
MAX_WORD_XML = 20_000_000
"""Bytes of markup in a Word file. Reading takes some 40 times as much memory."""
MAX_CHARACTERS = 5_000_000
"""About three times what is said in 24 hours."""

_FILE_NAME = re.compile(
    r".*\.(txt|lab|cha|eaf|srt|vtt|docx?|rtf|odt|pdf|trs|exb|textgrid|csv|json|wav|mp3)", re.IGNORECASE
)
_NOT_SPEECH = re.compile(
    r"(?<![a-z])(transl|transliter|gloss|comment|note|remark|gestur|gaze|morph|phoneme|phones?(?![a-z])|syllab|"
    r"(pos|ipa|ref|ft|ge|mb)(?![a-z]))",
    re.IGNORECASE,
)
_XML_START = re.compile(rb"[<\s\0\xef\xfe]|\xff\xfe")
_HEADING = re.compile(r"title|subtitle|heading|toc|caption", re.IGNORECASE)


class Utterance(NamedTuple):
    """`names` are all that its speaker is called, the usual one first. `times` are in seconds, if it has any."""

    text: str
    names: tuple[str, ...] = ()
    times: tuple[float, float] | None = None


def is_file_name(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text.strip()))


def read_transcript(path: Path) -> list[Utterance]:
    """The utterances of a file, in the order in which they begin. Raises `InputError` if it cannot be read."""
    if not (read := _READERS.get(suffix := path.suffix.lower())):
        raise InputError(f"The transcript {path.name} cannot be read. Save it as one of {', '.join(SUFFIXES)}.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
        utterances = read(_word(path) if suffix == ".docx" else _text(path))
        if sum(len(utterance.text) for utterance in utterances) > MAX_CHARACTERS:
            raise ValueError(f"it has more than the limit of {MAX_CHARACTERS:,} characters")
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = error.strerror if isinstance(error, OSError) and error.strerror else " ".join(str(error).split())[:200]
        raise InputError(f"The transcript {path} cannot be read: {cause.rstrip('.')}.") from error
    return utterances


def _text(path: Path) -> str:
    text = read_text(path)
    if "\0" in text or text.startswith(("{\\rtf", "%PDF", "PK\x03\x04")):
        raise ValueError("it is not plain text. Save it as text, or as .docx under that extension")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _by_content(text: str) -> list[Utterance]:
    """Running text, unless it is laid out as CHAT, as subtitles or as a label file."""
    if re.match(r"\s*@(UTF8|Begin)\b", text):
        return _chat(text)
    if re.search(r"^[\d:.,]{7,12} --> [\d:.,]{7,12}( [a-z]+:\S+)* *$", text[:500], re.MULTILINE):
        return _subtitles(text)
    return _labels(text) or [Utterance(text)]


def _labels(text: str) -> list[Utterance]:
    """Two times before each line, as Audacity, HTK, TIMIT and Whisper's TSV have them, with at most a line above."""
    number = r"(\d{1,15}(?:[.,]\d+)?)"
    rows = (row for row in map(str.strip, text.split("\n")) if row[:1] not in "\\")  # Audacity's frequencies follow a \
    lines = [re.match(rf"{number}\s+{number}(?:\s+|$)(.*)", row) for row in rows]
    labels = [(float(m[1].replace(",", ".")), float(m[2].replace(",", ".")), m[3]) for m in lines if m]
    if not all(lines[len(labels) > 1 :]) or any(end < start for start, end, _ in labels):
        return []
    in_seconds = not all(start.is_integer() and end.is_integer() for start, end, _ in labels)  # else in unknown units
    return [Utterance(label, times=(start, end) if in_seconds else None) for start, end, label in labels]


def _chat(content: str) -> list[Utterance]:
    from rustling.chat import CHAT

    content = re.sub(r"[•·](\d+_\d+)[•·]", "\x15\\1\x15", content)  # time bullets, copied as they are shown
    chat = CHAT.from_strs([content], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    names = {each.code: tuple(filter(None, (each.code, each.name, each.role))) for each in chat.participants()}
    utterances = []
    for line in chat.utterances():
        if line.participant and (text := line.annotated):
            bullets = re.findall(r"\x15(?:[^\x15]{0,200}_)?(\d{1,9})_(\d{1,9})-?\x15", text)
            times = (int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000) if bullets else None
            spoken = re.sub(r"\x15[^\x15]*\x15|(?<!\S)0(?!\S)", " ", text)  # 0 is an action without speech
            utterances.append(Utterance(spoken, names.get(line.participant, (line.participant,)), times))
    if not utterances:
        raise ValueError("it has no line such as '*PAR: ...'")
    return utterances


def _subtitles(text: str) -> list[Utterance]:
    import pysubs2

    text, is_rolling = re.subn(
        r"<[\d:.]{9,13}>(?:<c>([^<>]*)</c>)?", r"\1", text
    )  # words' times would pass for a cue's
    text = _from_teams(text) if re.search(r"^\d:\d:\d\d?\.\d+ -->", text, re.MULTILINE) else text
    text = re.sub(r"\n\s+", lambda gap: "\n" * min(gap[0].count("\n"), 2), text)
    is_vtt = not re.search(r"\d:\d\d:\d\d[,.]\d+ *-->", text) or text.lstrip().startswith("WEBVTT")
    cues = pysubs2.SSAFile.from_string(text, format_="vtt" if is_vtt else "srt", keep_html_tags=True)
    if not cues.events:
        raise ValueError("it has no line such as '00:00:01,000 --> 00:00:02,500'")
    utterances, shown = [], ""
    for cue in sorted(cues, key=lambda cue: cue.start):
        lines = cue.text.partition(r"\N\N")[0].replace(r"\N", "\n")  # notes and the next cue's name follow a blank line
        if is_rolling and lines:  # YouTube's automatic captions show each line again, above the next
            lines, shown = f"{lines}\n".removeprefix(f"{shown}\n"), lines.rpartition("\n")[2]
        first, *voiced = re.split(r"<v(?:\.[\w.-]{1,100})? ([^<>]{1,100})>", lines)
        for name, said in [("", first), *zip(voiced[::2], voiced[1::2], strict=True)]:
            if said := html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}", "", said)).strip():
                names = (html.unescape(name).strip(),) if name else ()
                utterances.append(Utterance(said, names, (cue.start / 1000, cue.end / 1000)))
    return utterances


def _from_teams(text: str) -> str:
    """As WebVTT. Teams writes 2.090 s as 0:0:2.90, and in Word it gives the speaker's name a line of its own."""
    text = re.sub(
        r"\b(\d):(\d\d?):(\d\d?)\.(\d{1,3})\b", lambda t: "{:0>2}:{:0>2}:{:0>2}.{:0>3}".format(*t.groups()), text
    )
    return re.sub(r"(--> \S+ *\n)([^<\n]{1,100})\n(?!\n|.*-->|\Z)", r"\1<v \2>", text)


def _elan(text: str) -> list[Utterance]:
    """Of each speaker's tiers, the one that has their speech: no gestures, codes, translations or second copies."""
    from rustling.elan import ELAN

    if "<!ENTITY" in text or "<ANNOTATION_DOCUMENT" not in text:
        raise ValueError("it is not a file as ELAN saves it")
    tiers = ELAN.from_strs([text], parallel=False).tiers()[0]
    chosen: dict[str, list[Utterance]] = {}
    for tier in sorted(tiers.values(), key=lambda tier: (bool(tier.parent_id), -_size(tier))):
        parent = tiers.get(tier.parent_id or "")
        owner = tier.participant or (parent and (parent.participant or parent.id)) or tier.id
        names = tuple(dict.fromkeys([owner, tier.id]))
        said = [Utterance(each.value, names, _times(each)) for each in tier.annotations if each.value.strip()]
        if owner not in chosen and not _NOT_SPEECH.search(tier.id) and _is_speech(said):
            chosen[owner] = said
    # A second tier with the same times translates or codes the first.
    order = {name: place for place, name in enumerate(tiers)}
    timed: list[tuple[float, Utterance]] = []
    seen: set[Any] = set()
    for said in sorted(chosen.values(), key=lambda said: order[said[0].names[-1]]):
        if sum(each.times in seen for each in said) <= len(said) / 2:
            seen.update(each.times for each in said if each.times)
            start = 0.0
            timed += [(start := each.times[0] if each.times else start, each) for each in said]
    return [utterance for _, utterance in sorted(timed, key=lambda pair: pair[0])]


def _size(tier: Any) -> int:
    """Utterances come before the same words one by one."""
    return sum(len(each.value.split()) - 1 for each in tier.annotations)


def _times(annotation: Any) -> tuple[float, float] | None:
    start, end = annotation.start_time, annotation.end_time
    return None if start is None or end is None else (start / 1000, end / 1000)


def _is_speech(said: Sequence[Utterance]) -> bool:
    """Not a few codes over and over, and not numbers such as rec.001."""
    labels = {each.text.strip() for each in said}
    is_coded = len(said) >= 8 and len(labels) <= min(len(said) / 4, 20)
    return not is_coded and not all(" " not in label and any(map(str.isdigit, label)) for label in labels)


def _word(path: Path) -> str:
    from mammoth import docx

    if not zipfile.is_zipfile(path):
        raise ValueError("it is damaged, has a password, or is an older Word file. Save it again as .docx")
    with zipfile.ZipFile(path) as archive:
        markup = []
        for member in archive.infolist():
            with archive.open(member) as part:
                if _XML_START.match(part.read(4)):  # pictures are never read, and a part may have any name
                    markup.append(member)
        if sum(member.file_size for member in markup) > MAX_WORD_XML:
            raise ValueError(f"it unpacks to more than the limit of {MAX_WORD_XML // 10**6} MB. Save it as .txt")
        if any(b"<!ENTITY" in archive.read(member).replace(b"\0", b"") for member in markup):
            raise ValueError("it is not a file as Word saves it")
    with path.open("rb") as file:
        return "".join(_word_text(docx.read(file).value))


def _word_text(element: Any) -> Iterator[str]:
    """A line for each paragraph or row of a table, without headings and what is struck through."""
    from mammoth import documents

    match element:
        case documents.Text():
            yield element.value
        case documents.Tab():
            yield "\t"
        case documents.Break():
            yield "\n"
        case documents.TableRow():
            cells = (" ".join("".join(_word_text(cell)).split()) for cell in element.children)
            yield "" if element.is_header else "\t".join(cells) + "\n"
        case documents.Run(is_strikethrough=True):
            pass
        case _:
            text = "".join(part for child in getattr(element, "children", ()) for part in _word_text(child))
            if not isinstance(element, documents.Paragraph):
                yield text
            elif not _HEADING.match(element.style_name or element.style_id or "") or text.rstrip().endswith(":"):
                yield text + "\n"


_READERS: dict[str, Callable[[str], list[Utterance]]] = {
    ".txt": _by_content,
    ".lab": _by_content,
    ".cha": _chat,
    ".eaf": _elan,
    ".srt": _subtitles,
    ".vtt": _subtitles,
    ".docx": _by_content,
}
SUFFIXES = tuple(_READERS)
"""In the order in which they are looked for beside a recording."""
