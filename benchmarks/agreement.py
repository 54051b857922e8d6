"""`agree` and `train glm` on parlaspeech: two annotators, the 2021 preset, and a formula derived for Croatian."""

from pathlib import Path

from benchmarks.common import print_markdown
from benchmarks.regressions import analyses_from_arguments
from phonoflu.agreement.score import agree
from phonoflu.agreement.wording import SYLLABLE_MEASURES, measure_rows
from phonoflu.training.glm.train import train_glm


def main() -> None:
    folder = analyses_from_arguments(__doc__, "agreement")("parlaspeech", "dejong2021")
    rows = []
    for tier in ("fp_annotator2", "filled_pauses"):
        found = agree(folder, "fp_manual", tier).summary
        counts = (found[name] for name in ("recordings", "hits", "misses", "false_alarms"))
        figures = (f"{value} ({interval})" for _, value, interval in measure_rows(found, ("precision", "recall", "f1")))
        rows.append([tier, *counts, *figures, f"{1000 * found['errors']['boundary']['median_s']:.0f} ms"])
    print_markdown(["Tier", "Clips", "Hits", "Misses", "False alarms", "Precision", "Recall", "F1", "Boundary"], rows)

    model = Path("out", "agreement", "croatian.model")
    summary = train_glm(folder, model, tiers=["fp_manual"], where=["language=hr"], test_where=["language=sr"])
    print(" ".join(f"{weight:+.2f} {term}" for term, weight in summary["weights"].items()), end=" ")
    print(f"> {summary['cut_point']:.4f}; {summary['outliers']} of {summary['syllables']} syllables left out\n")
    rows = [
        [title, formula, figures["syllables"], *(f"{figures[name]:.2f}" for name in SYLLABLE_MEASURES)]
        for title, key in (("Croatian, held out", "test"), ("Serbian", "second_corpus"))
        for formula in ("new", "published_en", "published_nl")
        for figures in [summary[key][formula]]
    ]
    print_markdown(["Speech", "Formula", "Syllables", *SYLLABLE_MEASURES], rows)


if __name__ == "__main__":
    main()
