"""The `words` stage of one recording, in two steps: what the user has, and then what the measured voice still lacks.

The voice is chosen in between, since the transcript may choose it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.acoustics import alignment, recognition, recognition_gaps, revision
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.recognition_windows import batches
from phonoflu.annotation.spans import common, containing, union, within, without
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier, labelled_intervals
from phonoflu.pipeline import roles
from phonoflu.pipeline.record import Wording
from phonoflu.pipeline.sources import find_transcript
from phonoflu.pipeline.staging import Staging
from phonoflu.stages import words_coverage as coverage
from phonoflu.stages.words import words_tier
from phonoflu.support.errors import InputError, UnavailableError
from phonoflu.text.transcript import Transcript
from phonoflu.text.wording import some, starts
from phonoflu.text.words import Word

COLUMN = "words_source"
ALIGNMENT, REVISION, RECOGNITION = "alignment", "revision", "recognition"
"""The steps that need weights."""
MUCH_RECOGNISED, MUCH_UNSAID, MUCH_OF_OTHERS = 0.1, 0.2, 0.2
"""Shares that the message mentions: of the measured speech, the transcript's words, and the measured voice's words."""
MOSTLY = 0.5
"""With more of its speech without words, a row is partial."""


class Words:
    """`speech` has the phrases, labelled with their voice. `voice` is the one that the user's words choose, if any."""

    def __init__(
        self, staging: Staging, speech: Sequence[Interval], columns: Mapping[str, str], file: Path | None
    ) -> None:
        self._staging, self._speech, self._settings = staging, speech, staging.plan.settings
        self._manual = staging.used("words", roles.words_tier_name(staging.merge.people, self._settings))
        self._aligned: list[Word] = []
        self._speakers: dict[str, coverage.Counts] = {}
        self._named: list[str] = []
        self._problem = ""
        self.found = Wording()
        if isinstance(self._manual, IntervalTier) or "words" in staging.withheld:
            self.found.source = "tier"
            self._choose_covered(labelled_intervals(self._manual))
        elif stored := staging.graph.stored_wording:
            self.found = stored if stored.source != "tier" else Wording()
        else:
            try:
                transcript = find_transcript(staging, columns, file)
                self.found.source = "recognised"
                if transcript:
                    self._align(transcript)
            except (InputError, UnavailableError) as error:
                self.found.source, self._problem = "", str(error)

    @property
    def voice(self) -> str | None:
        phrase = containing(self._speech, self.found.voice_at) if self.found.voice_at is not None else None
        return phrase and phrase.label

    def finish(self, measured: str | None) -> None:
        """Settle the tier. With None, all of the speech is measured."""
        staging, found = self._staging, self.found
        own = [phrase for phrase in self._speech if measured in (None, phrase.label)]
        staging.run_stage("words", None if found.source == "tier" else partial(self._make, own), self._manual)
        if "words" in staging.outcome.checked and "words" not in staging.outcome.unchecked:
            found.notes.clear()  # they are about the automatic tier
        self._check_speakers(measured)
        if "words" not in staging.tiers:
            found.source = ""
        elif found.source != "tier":
            self._check_blanks(own)
        staging.outcome.notes += found.notes
        for fault in found.faults:
            staging.lack(fault)
        staging.outcome.wording = found

    def unwritten(self, measured: str | None) -> set[str]:
        """The other voices that the tier does not cover, and whose words can therefore not be counted."""
        covered = coverage.covered_voices(self._speech, labelled_intervals(self._staging.tiers.get("words")), stray=0)
        return {phrase.label for phrase in self._speech}.difference(covered, [measured]) if measured else set()

    @property
    def _fillers(self) -> IntervalTier | None:
        """The 2021 formula takes too many words for fillers."""
        tier = self._staging.tiers.get("filled_pauses")
        is_trusted = self._settings["filled_pauses.method"] != "glm" or "filled_pauses" in self._staging.outcome.checked
        return tier if isinstance(tier, IntervalTier) and is_trusted else None

    def _align(self, transcript: Transcript) -> None:
        graph, found, wanted = self._staging.graph, self.found, self._settings["labels.transcript"]
        self._named, tokens, fillers = transcript.speakers(wanted), transcript.tokens, labelled_intervals(self._fillers)
        if self._named and self._settings["use.turns"]:  # the others have been silenced
            tokens = [token for token in tokens if token.speaker in self._named]
        placed = graph.step(
            "words",
            ALIGNMENT,
            (tokens, self._speech, fillers),
            lambda audio: alignment.align(audio, tokens, self._speech, fillers, **self._aligner_options),
        )
        words = [word and Word(*word) for word in placed]
        if coverage.is_another_text(self._speech, words):
            found.faults.append(
                f"The transcript {transcript.origin} does not fit the speech, and is not used. Is it somebody else's, "
                f"or is the language not '{self._settings['language']}'?"
            )
            return
        found.source, self._aligned = "transcript", list(filter(None, words))
        self._speakers = coverage.speakers_by_voice(self._speech, tokens, words)
        if (unsaid := len(words) - len(self._aligned)) > MUCH_UNSAID * len(words) and graph.is_whole:
            found.notes.append(f"{unsaid} of the transcript's {len(words)} words were not heard, and have no interval.")
        if voice := coverage.voice_of(self._named, self._speakers):
            self._choose(voice)
        else:
            self._choose_covered(coverage.spans_of(words))
        if wanted and transcript.names and not self._named:
            (found.faults if len({phrase.label for phrase in self._speech}) > 1 else found.notes).append(
                f"labels.transcript names nobody in the transcript, whose speakers are {some(transcript.names, 12)}."
            )

    def _choose_covered(self, words: Sequence[Interval]) -> None:
        if len(voices := coverage.covered_voices(self._speech, words)) == 1:
            self._choose(voices[0])

    def _choose(self, voice: str) -> None:
        own = (phrase for phrase in self._speech if phrase.label == voice)
        self.found.voice_at = max(own, key=lambda phrase: phrase.duration).middle

    def _check_speakers(self, measured: str | None) -> None:
        """The transcript may know of a second speaker whom the `turns` tier has missed."""
        said = sum((own for voice, own in self._speakers.items() if measured in (None, voice)), coverage.Counts())
        meant = [name for name in self._named if said[name]] or [name for name, _ in said.most_common(1)]
        others = said.total() - sum(said[name] for name in meant)
        if others > MUCH_OF_OTHERS * said.total() and not self._settings["use.turns"]:
            advice = "Correct turns, or set turns.speakers." if measured else "This preset does not tell voices apart."
            (self.found.faults if self._named else self.found.notes).append(
                f"In the transcript, {others / said.total():.0%} of the row's words are not {some(meant)}'s. {advice}"
            )

    def _check_blanks(self, own: Sequence[Interval]) -> None:
        """A checked tier stays as it is, though it may be of another voice, or from a run without the recogniser."""
        staging, lacking = self._staging, self._lacking(own, labelled_intervals(self._staging.tiers["words"]))
        share = coverage.seconds(lacking) / coverage.seconds(own) if lacking else 0
        note = f"{max(share, 0.01):.0%} of the speech has no words, at {starts(lacking)}."
        if share > MOSTLY or (lacking and self.found.unrecognised):
            staging.lack(f"{note} {self.found.unrecognised}".strip())
        elif share > MUCH_RECOGNISED:
            staging.outcome.notes.append(note)

    def _make(self, own: Sequence[Interval]) -> Tier:
        staging = self._staging
        if self._problem:
            raise UnavailableError(self._problem)
        if staging.graph.stored_wording:
            return staging.graph.run("words", staging.tiers)
        if self.found.source == "recognised":
            return staging.graph.keep(words_tier(self._recognise(self._speech)))
        words, aligned = self._completed(own), coverage.spans_of(self._aligned)
        voices = {*coverage.covered_voices(self._speech, aligned), *(phrase.label for phrase in own)}
        room = without([phrase for phrase in self._speech if phrase.label in voices], coverage.spans_of(words))
        fillers = coverage.missing_fillers(self._fillers, room, self._settings["language"])
        return staging.graph.keep(words_tier([*words, *fillers]))

    def _completed(self, own: Sequence[Interval]) -> list[Word]:
        """The aligned words, with what the text lacks. Without the recogniser, a mere doubt is no fault."""
        words, doubts = self._revise(self._aligned, self._speech)
        lacking, short, long = self._lacking(own, coverage.spans_of(words)), list[Interval](), list[Interval]()
        try:
            gaps = common(self._with_syllables(own), union(without(lacking, labelled_intervals(self._fillers)), doubts))
            known = coverage.spans_of(coverage.apart_from(words, gaps))
            for _, parts in recognition_gaps.by_place(gaps := without(gaps, known), known):
                (short if coverage.seconds(parts) <= recognition_gaps.LONGEST else long).extend(parts)
            heard = self._recognise([stretch for stretch in lacking if within(long, stretch)])
            filled = self._fill(coverage.in_context(own, known, short), known, short)
        except UnavailableError as error:
            self.found.unrecognised = str(error) if lacking else ""
            return words
        if (share := coverage.seconds(lacking) / coverage.seconds(own)) > MUCH_RECOGNISED and (heard or filled):
            self.found.notes.append(
                f"The transcript lacks {share:.0%} of the speech, at {starts(lacking)}. It was recognised."
            )
        words = sorted([*coverage.apart_from(words, coverage.spans_of(filled)), *heard, *filled])
        return self._revise(words, self._speech, guessed=filled).words if filled else words

    def _fill(self, speech: Sequence[Interval], words: Sequence[Interval], gaps: Sequence[Interval]) -> list[Word]:
        fillers = labelled_intervals(self._fillers)

        def inputs(phrases: Sequence[Interval]) -> tuple[list[Interval], ...]:
            return recognition_gaps.words_in(phrases, words), common(gaps, phrases), common(fillers, phrases)

        return self._in_batches(recognition_gaps.fill, speech, inputs)

    def _lacking(self, own: Sequence[Interval], words: Sequence[Interval]) -> list[Interval]:
        nuclei = self._staging.tiers.get("nuclei")
        return (
            coverage.lacking_speech(own, words, labelled_intervals(self._fillers), nuclei)
            if isinstance(nuclei, PointTier)
            else []
        )

    def _with_syllables(self, speech: Sequence[Interval]) -> list[Interval]:
        if not isinstance(nuclei := self._staging.tiers.get("nuclei"), PointTier):
            raise UnavailableError("words needs nuclei.")
        return coverage.with_syllables(speech, nuclei)

    def _recognise(self, speech: Sequence[Interval]) -> list[Word]:
        speech, fillers = self._with_syllables(speech), labelled_intervals(self._fillers)
        words = self._in_batches(recognition.recognise, speech, lambda phrases: [common(fillers, phrases)])
        try:
            return self._revise(words, speech, is_recognised=True).words if words else []
        except UnavailableError as error:  # under a preset that needs no encoder
            self.found.notes.append(f"The recognised words may lack repeats and broken-off words. {error}")
            return words

    def _in_batches(
        self,
        hear: Callable[..., list[Word]],
        speech: Sequence[Interval],
        more: Callable[[Sequence[Interval]], Sequence[object]],
    ) -> list[Word]:
        """Each is keyed on its phrases and what `more` it needs, so a correction renews only the words around it."""
        graph = self._staging.graph

        def heard(batch: Sequence[Interval]) -> list[Any]:
            phrases = [phrase._replace(label="") for phrase in batch]
            inputs, options = (phrases, *more(phrases)), graph.plan.options("words")
            return graph.step("words", RECOGNITION, inputs, lambda audio: hear(audio, *inputs, **options))

        return sorted(Word(*word) for batch in batches(speech) for word in heard(batch))

    def _revise(
        self,
        words: Sequence[Word],
        speech: Sequence[Interval],
        *,
        is_recognised: bool = False,
        guessed: Sequence[Word] = (),
    ) -> revision.Revision:
        fillers, options = labelled_intervals(self._fillers), self._aligner_options

        def revise(audio: Audio) -> revision.Revision:
            return revision.revise(
                audio, words, speech, fillers, is_recognised=is_recognised, guessed={*guessed}, **options
            )

        said, doubts = self._staging.graph.step(
            "words", REVISION, (words, speech, fillers, is_recognised, guessed), revise
        )
        return revision.Revision([Word(*word) for word in said], [Interval(*doubt) for doubt in doubts])

    @property
    def _aligner_options(self) -> dict[str, str]:
        return {"language": self._settings["language"], "encoder_folder": self._settings["encoder.folder"]}
