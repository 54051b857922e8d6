"""What stands around the speech in a typed transcript: a title, line numbers, time stamps, and who speaks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phonoflu.corpus.transcripts import Utterance

MAX_HEAD = 12
"""Lines that may stand before the first speaker's."""

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?"
_STAMP = re.compile(
    rf"[\[(#<] ?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})? ?[\])#>]"
    r"|(?<![\w:])\d\d?:\d\d:\d\d(?:[.,-]\d{1,3})?(?!\d)"  # "10:30" may have been said
    rf"|^{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?(?![\w:])(?! ?[ap]\.?m\b| o.clock)"
)
_SECONDS = re.compile(r"(?<![^\t])\d+[.,]\d{3,}(?![^\t])|(?<![^\t])\d+\.\d+(?=\t)")  # a column of ELAN's or Praat's
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?:,(?= [^\W\d_a-z]))?(?: [\w.'’-]{1,24}){0,2}"
_ROLE = (
    r"(?i:interviewer|interviewee|investigator|examiner|researcher|experimenter|moderator|teacher|tutor|rater|speaker|"
    r"spk|participant|student|learner|candidate|respondent|subject|patient|doctor|child|mother|father)(?:[ _]?\w{1,3})?"
)
_CODE = r"[A-Z]{1,4}[_-]?\d{0,3}"
_SURE = re.compile(rf"{_ROLE}|{_CODE}")
_PREFIXES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:[-–—>*_]{{1,2}} ?)?({_NAME})(?: ?\([^()]{{0,40}}\))?[*_]{{0,2}} {{0,3}}[:：](?!:|(?<=\d:)\d)",
        rf"\[({_ROLE}|[A-Z]\d{{0,3}})\]:?",
        r"<([A-Z]\d?)>",  # as in LINDSEI
        rf"({_SURE.pattern}|[A-Z][^\W\d_]{{1,24}})\t",
        rf"({_NAME}) +{_CLOCK}$",  # as transcription services write it, with the speech on the next line
        rf"({_ROLE})(?:$| [-–—] )",
    )
]
_INLINE = re.compile(rf"(?<=[.?!…\])] )(?=\*?(?:{_ROLE}|{_CODE}): )|(?<= )(?=\*?(?:I|P\d*|INT|INV|PAR): )")
_FACT = re.compile(
    r"(?i:date|time|title|topic|task|file|file ?name|audio( file)?|recording|duration|length|location|place|language|"
    r"l1|age|sex|gender|level|id|name|notes?|comments?|transcri\w+( by)?|speakers|participants)"
)
_TITLE = re.compile(
    r"(?!.*[.?!…]$)\W{0,4}(?:(?:\w{1,24} ){0,2}(?i:transcript(?:ion)?)|(?:[A-Z]\w{0,24}\W{1,3}){0,2}"
    r"(?:Interview|Recording|Audio file|Participant|Speaker|Session|Task|INTERVIEW))\b"
    r"|#{1,4} |\S+\.(?i:wav|mp3|m4a|flac|mp4)$"
)
_HEADER_ROW = re.compile(
    r"(?i)([\w #.]{0,20}\t){0,3}speaker\t([\w ]{0,20}\t){0,2}(text|transcript\w*|utterance|content)"
    r"|tmin\t"  # Praat's list of a TextGrid
)


class _Line(NamedTuple):
    name: str
    said: str
    whole: str
    source: Utterance


def spoken_parts(utterances: Sequence[Utterance]) -> list[Utterance]:
    """The utterances with only their speech, split where the speaker changes. A prefix holds until the next."""
    texts = [(text, each) for each in utterances for text in _lines(each)]
    if sum(bool(re.match(r"\d{1,4}[.)]?(\s|$)", text)) for text, _ in texts) > max(2, 0.8 * len(texts)):
        texts = [(re.sub(r"^\d{1,4}[.)]?(\s+|$)", "", text), each) for text, each in texts]
    lines = [line for text, each in texts for line in _with_names(text, each)]
    speakers = _speakers(lines)
    parts: list[tuple[tuple[str, ...], Utterance, list[str]]] = []
    current = ""
    for name, said, whole, source in lines[_head(lines, speakers) :]:
        is_prefixed = name.casefold() in speakers
        current = speakers.get(name.casefold(), current)
        if not parts or is_prefixed or source is not parts[-1][1]:
            parts.append((source.names or (current,) * bool(current), source, []))
        parts[-1][2].append(said if is_prefixed else whole)
    return [Utterance("\n".join(said), names, source.times) for names, source, said in parts]


def _lines(utterance: Utterance) -> Iterator[str]:
    in_comment = False
    for line in utterance.text.splitlines():
        in_comment = bool(re.match(r"@[A-Z]|%[a-z]{3,5}:", line)) or (in_comment and line.startswith("\t"))  # CHAT's
        text = re.sub(r"[^\S\t]+", " ", _SECONDS.sub("", line) if "\t" in line else line).strip()
        if text and not in_comment and not _HEADER_ROW.match(text):
            yield text


def _with_names(text: str, source: Utterance) -> Iterator[_Line]:
    text = _STAMP.sub("", text).strip()
    if source.names:
        yield _Line("", text, text, source)
        return
    text = re.sub(rf"^\d{{1,4}}[.)]?\s+(?=\*?(?:{_SURE.pattern})[:\t])", "", text)
    for part in map(str.strip, _INLINE.split(text) if _prefix(text) else [text]):
        if match := _prefix(part):
            yield _Line(match[1], _STAMP.sub("", part[match.end() :].strip()), part, source)
        elif part:
            yield _Line("", part, part, source)


def _prefix(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(text) for pattern in _PREFIXES)), None)


def _speakers(lines: Sequence[_Line]) -> dict[str, str]:
    """The prefixes that name a speaker, each with its first spelling. "She said:" is none."""
    names = [line.name for line in lines if line.name and not _FACT.fullmatch(line.name)]
    likely = [
        name for name in names if not any(word[0].islower() for word in name.split()[1:]) or _SURE.fullmatch(name)
    ]
    counts = Counter(name.casefold() for name in likely)
    is_dialogue = len(likely) > 1 or any(line.name in likely for line in lines[:2])
    return {
        name.casefold(): name
        for name in reversed(likely)
        if _SURE.fullmatch(name) or counts[name.casefold()] > 1 or (is_dialogue and not name[0].islower())
    }


def _head(lines: Sequence[_Line], speakers: dict[str, str]) -> int:
    """How many lines are a title or facts about the recording. In doubt a line stays: unsaid words get no time."""
    head = 0
    for at, line in enumerate(lines[: min(MAX_HEAD, len(lines) - 1)]):
        if line.source.times or line.source.names:
            break
        is_short = len(line.whole.split()) <= 12
        is_fact = _FACT.fullmatch(line.name) and is_short
        may_be_title = not line.name and is_short and at == head
        is_title = may_be_title and (_TITLE.match(line.whole) or _opens_dialogue(lines[at : at + 4], speakers))
        if is_title or (is_fact and not any(_is_sentence(before.said) for before in lines[head:at])):
            head = at + 1
    return head


def _opens_dialogue(lines: Sequence[_Line], speakers: dict[str, str]) -> bool:
    return not _is_sentence(lines[0].whole) and any(line.name.casefold() in speakers for line in lines)


def _is_sentence(text: str) -> bool:
    return text.endswith(tuple(".?!…")) or len(text.split()) > 8
