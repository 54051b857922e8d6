import re

import pytest

from phonoflu.acoustics.recognition_text import PROMPTS
from phonoflu.networks.recogniser_languages import LANGUAGES
from phonoflu.text.fillers import is_filler, usual_filler
from phonoflu.text.spelling import spell
from phonoflu.text.tokens import spoken_words


def test_fillers_in_any_spelling():
    assert all(map(is_filler, ["Uh,", "ummm", "&-erm", "(um)", "u:m", "er", "hmm", "öhm"]))
    assert not any(map(is_filler, ["a", "am", "her", "me", "well", "mm-hm", "uh-huh"]))


@pytest.mark.parametrize(("word", "language"), [("er", "nl"), ("er", "de"), ("um", "de"), ("um", "pt"), ("ö", "sv")])
def test_a_word_of_the_language_is_no_filler_to_the_counts_or_the_aligner(word, language):
    assert not is_filler(word, language)
    assert not spell([word], language)[0].is_hesitation


def test_the_fillers_that_we_write_or_prompt_for_count_as_fillers():
    assert [language for language in LANGUAGES if not is_filler(usual_filler(language), language)] == []
    assert [code for code, prompt in PROMPTS.items() if not is_filler(re.split("[,、，]", prompt)[0], code)] == []


def test_a_transcripts_filler_is_no_remark_or_fragment_however_it_is_spelled():
    assert spoken_words("(uhh) &euhm [mmm] (laughs) &sh") == ["uhh", "euhm", "mmm", "sh-"]
