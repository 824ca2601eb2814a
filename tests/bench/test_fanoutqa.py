import json
import re

import pytest

from sira.bench.suites import fanoutqa
from sira.errors import SetupError
from support.bench import public_data


@pytest.mark.parametrize(
    ("gold", "answer", "loose"),
    [
        ({"Ada": "Left", "Bo": "Right"}, "ADA bats left; Bo bats right.", 1),
        ({"Ada": "Left", "Bo": "Right"}, "Ada and Bo", 0.5),
        (["Paris", "Rome", "Oslo"], "Parisian trips, then Rome.", 1 / 3),
        (1234567, "About 1,234,567 people", 1),
        (12, "112", 0),
        ("3.5", "35", 1),  # the published scorer deletes decimal points
        (True, "Yes, it is.", 1),
        (False, "Yes", 0),
        ("mice", "a mouse", 1),
        ("Beyoncé", "Beyonc&eacute;’s album", 1),
        ("Apple Inc.", "It is Apple Inc.", 1),
        ("$90 million", "$90 million", 0),  # no word boundary comes before a sign
        ("Paris", "", 0),
    ],
)
def test_loose_is_the_share_found_and_strict_is_all(gold, answer, loose):
    grade = fanoutqa.grade_answer(gold, answer)
    assert (grade.scores["loose"], grade.success) == (pytest.approx(loose), loose == 1)


def written_out(gold):
    if isinstance(gold, dict):
        return "\n".join(f"{key} - {written_out(value)}" for key, value in gold.items())
    return "\n".join(map(written_out, gold)) if isinstance(gold, list) else fanoutqa.targets(gold)[0]


def test_gold_answers_fail_only_where_a_target_starts_or_ends_with_a_sign():
    questions = fanoutqa.read_questions(public_data("fanoutqa-dev.json"))
    grades = [fanoutqa.grade_answer(each.answer, written_out(each.answer)) for each in questions]
    bare = [[target.strip(",.?!:; ") for target in fanoutqa.targets(each.answer)] for each in questions]
    assert [grade.success for grade in grades] == [not any(re.search(r"^\W|\W$", t) for t in each) for each in bare]
    assert (len(grades), sum(grade.success for grade in grades)) == (310, 295)
    assert sum(grade.scores["loose"] for grade in grades) / 310 == pytest.approx(0.9816, abs=1e-4)


def test_the_test_set_is_refused_for_having_no_answers(tmp_path):
    path = tmp_path / "test.json"
    path.write_text(json.dumps([{"id": "a", "question": "Who?"}]))
    with pytest.raises(SetupError, match="item 1 'answer': Field required"):
        fanoutqa.load(path, None)
