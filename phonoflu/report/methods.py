"""The methods paragraph: what was done to the recordings, with the settings, versions and citations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from phonoflu.pipeline.plan import method_of
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result

REFERENCES = {
    "André-Obrecht, 1988": "André-Obrecht, R. (1988). A new statistical approach for the automatic segmentation of "
    "continuous speech signals. IEEE Transactions on Acoustics, Speech, and Signal Processing, 36(1), 29–40.",
    "Boersma & Weenink": "Boersma, P., & Weenink, D. Praat: Doing phonetics by computer [Computer program].",
    "de Jong et al., 2021": "de Jong, N. H., Pacilly, J., & Heeren, W. (2021). PRAAT scripts to measure speed fluency "
    "and breakdown fluency in speech automatically. Assessment in Education: Principles, Policy & Practice, 28(4), "
    "456–476. doi:10.1080/0969594X.2021.1951162",
    "Fontan et al., 2018": "Fontan, L., Le Coz, M., & Detey, S. (2018). Automatically measuring L2 speech fluency "
    "without the need of ASR: A proof-of-concept study with Japanese learners of French. "
    "Proceedings of Interspeech 2018, 2544–2548. doi:10.21437/Interspeech.2018-1336",
    "Jadoul et al., 2018": "Jadoul, Y., Thompson, B., & de Boer, B. (2018). Introducing Parselmouth: A Python "
    "interface to Praat. Journal of Phonetics, 71, 1–15. doi:10.1016/j.wocn.2018.07.001",
    "Kondo et al., 2020": "Kondo, M., Fontan, L., Le Coz, M., Konishi, T., & Detey, S. (2020). Phonetic fluency of "
    "Japanese learners of English: Automatic vs native and non-native assessment. "
    "Proceedings of Speech Prosody 2020, 784–788.",
    "Radford et al., 2023": "Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C., & Sutskever, I. (2023). "
    "Robust speech recognition via large-scale weak supervision. "
    "Proceedings of the 40th International Conference on Machine Learning, PMLR 202, 28492–28518.",
}


def describe_methods(folder: OutputFolder, results: Sequence[Result]) -> dict[str, Any]:
    """The paragraph (`methods`), and the `references` that it cites."""
    paragraph = " ".join(filter(None, _sentences(folder, results)))
    return {"methods": paragraph, "references": [text for key, text in REFERENCES.items() if key in paragraph]}


def _sentences(folder: OutputFolder, results: Sequence[Result]) -> Iterator[str]:
    settings, versions, stages = folder.settings, folder.versions, folder.run["stages"]
    count = sum(result.status != "failed" for result in results)
    yield (
        f"Fluency was measured in {count:,} recording{'s' * (count != 1)} with phonoflu {versions['phonoflu']} "
        f"(preset {folder.preset}), which uses Praat {versions['praat']} (Boersma & Weenink) through Parselmouth "
        f"{versions['parselmouth']} (Jadoul et al., 2018)."
    )
    yield from _scope(settings)
    for stage in stages:
        if stage == "words":
            yield from _words(settings, results)
        elif tier := settings[f"use.{stage}"]:
            yield f"The {stage.replace('_', ' ')} were taken from the tier '{tier}'{_labels(settings, stage)}."
        else:
            sentence = method_of(stage, settings).description
            values = ", ".join(_values(stage, settings))
            yield f"{sentence}{f', with {values}' if values else ''}."
    if "turns" in stages:
        several = sum(result.measures.get("n_speakers", 1) > 1 for result in results)
        yield (
            f"In the {several:,} recording{'s' * (several != 1)} with several voices, one voice was measured; a gap in "
            f"which others spoke for {settings['measures.backchannel']:g} s or more was not a pause."
        ) * bool(several)
    if "noises" in stages:
        yield "Laughs and coughs counted neither as speech nor as pause."
    if "phrases" in stages:
        thresholds = [settings["phrases.min_pause"], *settings["measures.pause_thresholds"]]
        first, *others = (f"{1000 * threshold:g} ms" for threshold in thresholds)
        yield f"A silent pause lasted at least {first}{''.join(f' or, separately, {other}' for other in others)}."
    trimmed = settings["measures.time"] == "speech"
    yield f"Time was counted {'from first to last speech' if trimmed else 'over the whole recording'}."
    for model in folder.run["models"]:
        yield f"The model '{PurePath(model).name}' was applied."
    yield from _checks(results)


def _words(settings: Mapping[str, Any], results: Sequence[Result]) -> Iterator[str]:
    sources = Counter(result.measures.get("words_source") for result in results)
    counts = {source: f"{count:,} recording{'s' * (count != 1)}" for source, count in sources.items()}
    if "tier" in counts:
        yield f"In {counts['tier']}, the words were taken from the tier '{settings['use.words'] or 'words'}'."
    if "transcript" in counts:
        yield f"In {counts['transcript']}, a transcript was aligned with the speech by a small phone network."
    if "transcript" in counts or "recognised" in counts:
        values = f"model = {PurePath(settings['words.model']).name}, language = {settings['language']}"
        wholly = f"; {counts['recognised']} had no other words" if "recognised" in counts else ""
        yield f"{method_of('words', settings).description}, with {values}{wholly}."


def _scope(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings["audio.track"]:
        yield f"Audio track {settings['audio.track']} was used."
    if settings["audio.channel"]:
        yield f"Only channel {settings['audio.channel']} was used."
    if settings["audio.start"] or settings["audio.end"]:
        end = f"{settings['audio.end']:g} s" if settings["audio.end"] else "its end"
        yield f"Each recording was analysed from {settings['audio.start']:g} s to {end}."
    if tier := settings["use.turns"]:
        yield f"The analysis was restricted to the intervals of the tier '{tier}'{_labels(settings, 'turns')}."


def _labels(settings: Mapping[str, Any], role: str) -> str:
    return f" (labels {', '.join(labels)})" if (labels := settings[f"labels.{role}"]) else ""


def _values(stage: str, settings: Mapping[str, Any]) -> Iterator[str]:
    """The stage's settings, by the names that reproduce them. The minimum pause has a sentence of its own."""
    method = settings[f"{stage}.method"]
    keys = [key for key in settings if key.startswith(f"{stage}.") and not key.endswith((".method", ".min_pause"))]
    if method == "intensity" and stage != "syllables":
        keys += [key for key in settings if key.startswith("intensity.")]
    if method == "glm" and not settings["filled_pauses.model"]:
        keys.append("language")
    for key in keys:
        if (value := settings[key]) not in ("", "none", []):
            shown = (
                f"{value:g}"
                if isinstance(value, float)
                else " and ".join(PurePath(str(each)).name for each in (value if isinstance(value, list) else [value]))
            )
            yield f"{key.rpartition('.')[2]} = {shown}"


def _checks(results: Sequence[Result]) -> Iterator[str]:
    states = Counter(pair for result in results for pair in result.checked.items())
    for stage in dict.fromkeys(stage for stage, state in states if state != "manual"):
        corrected, checked = states[stage, "corrected"], states[stage, "corrected"] + states[stage, "accepted"]
        name = stage.replace("_", " ")
        yield f"The {name} were checked by hand in {checked:,} of the recordings, and corrected in {corrected:,}."
