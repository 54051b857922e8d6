"""ELAN annotation files (EAF 3.0)."""

import re
from collections.abc import Iterator
from datetime import datetime
from mimetypes import guess_type
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote
from xml.sax.saxutils import escape, quoteattr

from phonoflu.annotation.tiers import Grid, IntervalTier, Tier

POINT_MS = 10
"""ELAN has no points, so a point starts an annotation of this length."""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DOCUMENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="phonoflu" DATE="{date}" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL={url} MIME_TYPE={mime} RELATIVE_MEDIA_URL={link}/>
<PROPERTY NAME="lastUsedAnnotationId">{count}</PROPERTY>
</HEADER>
<TIME_ORDER>
{slots}</TIME_ORDER>
{tiers}<LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>
"""


def format_eaf(grid: Grid, media: Path, media_link: str, date: datetime) -> str:
    """The grid as an EAF file for the recording `media`, whose address relative to that file is `media_link`.

    It is put together as text, which is several times faster than ElementTree.
    """
    times: list[int] = []
    lines, names = [], set[str]()
    for tier in grid.tiers:
        name = _unused(_text(tier.name).strip() or "tier", names)
        names.add(name)
        lines.append(f'<TIER LINGUISTIC_TYPE_REF="default-lt" TIER_ID={quoteattr(name)}>\n')
        for start, end, label in _annotations(tier):
            times += start, end
            lines.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{len(times) // 2}" '
                f'TIME_SLOT_REF1="ts{len(times) - 1}" TIME_SLOT_REF2="ts{len(times)}">'
                f"<ANNOTATION_VALUE>{escape(_text(label))}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        lines.append("</TIER>\n")
    slots = sorted(enumerate(times, 1), key=itemgetter(1))
    return _DOCUMENT.format(
        date=date.isoformat(timespec="seconds"),
        url=_address(media.absolute().as_uri()),
        mime=quoteattr("audio/x-wav" if media.suffix.lower() == ".wav" else guess_type(media)[0] or "audio/*"),
        link=_address(media_link),
        count=len(times) // 2,
        slots="".join(f'<TIME_SLOT TIME_SLOT_ID="ts{number}" TIME_VALUE="{time}"/>\n' for number, time in slots),
        tiers="".join(lines),
    )


def _address(url: str) -> str:
    """ELAN takes what follows "file:" for a path, so it would look for a name with %20 in it."""
    return quoteattr(_text(unquote(url)))


def _annotations(tier: Tier) -> Iterator[tuple[int, int, str]]:
    """In whole milliseconds from 0, each with some length and none overlapping, as ELAN requires."""
    if isinstance(tier, IntervalTier):
        spans = [(round(start * 1000), round(end * 1000), label) for start, end, label in tier.labelled]
    else:
        spans = [(round(time * 1000), round(time * 1000) + POINT_MS, label) for time, label in tier.items]
    reached = 0
    for k, (start, end, label) in enumerate(spans):
        following = spans[k + 1][0] if k + 1 < len(spans) else end
        start = max(start, reached)
        reached = max(min(end, following), start + 1)
        yield start, reached, label


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def _text(text: str) -> str:
    """XML has no way at all to hold most control characters."""
    return _NOT_XML.sub("\ufffd", text)
