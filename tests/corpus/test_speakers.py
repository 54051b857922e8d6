import pytest

from phonoflu.corpus.speakers import speaker_column


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"Participant ID": "P01", "task": "story"}], "Participant ID"),
        ([{"subject": "maths", "speaker": ""}, {"subject": "art", "speaker": "anna"}], "speaker"),
        ([{"speaker": "", "learner": "anna"}], "learner"),
        ([{"speakers_in_room": "3"}], None),
        ([], None),
    ],
)
def test_speaker_column(rows, expected):
    assert speaker_column(rows) == expected
