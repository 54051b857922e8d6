"""ELAN annotation files (EAF 3.0)."""

import mimetypes
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from phonoflu.annotation.tiers import Grid, IntervalTier, Tier

POINT_MS = 10
"""ELAN has no points, so a point starts an annotation of this length."""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def format_eaf(grid: Grid, media: Path, media_link: str, date: datetime) -> str:
    """The grid as an EAF file for the recording `media`, whose address relative to that file is `media_link`."""
    stamp = date.isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="phonoflu", DATE=stamp, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(
        header,
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=media.absolute().as_uri(),
        MIME_TYPE="audio/x-wav" if media.suffix.lower() == ".wav" else mimetypes.guess_type(media)[0] or "audio/*",
        RELATIVE_MEDIA_URL=media_link,
    )
    slots = SubElement(root, "TIME_ORDER")
    count, names = 0, set[str]()
    for tier in grid.tiers:
        name = _unused(_text(tier.name).strip() or "tier", names)
        names.add(name)
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for start, end, label in _annotations(tier):
            count += 1
            first, second = f"ts{2 * count - 1}", f"ts{2 * count}"
            SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=first, TIME_VALUE=str(start))
            SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=second, TIME_VALUE=str(end))
            attributes = {"ANNOTATION_ID": f"a{count}", "TIME_SLOT_REF1": first, "TIME_SLOT_REF2": second}
            annotation = SubElement(SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION", attributes)
            SubElement(annotation, "ANNOTATION_VALUE").text = _text(label)
    slots[:] = sorted(slots, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true"
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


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
