import pytest

from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.answers.scoring import score_reply

OUTPUT = new_key(task_id="", family="T4", answer='{"output": [17, 4, 250]}', work_at=[10, 20, 31])


@pytest.mark.parametrize(
    ("numbers", "prefix", "span"),
    [
        ("[17, 4, 250]", 3, None),
        ("[17, 5, 250]", 1, [10, 20]),
        ("[1, 4, 250]", 0, [0, 10]),
        ("[17, 4]", 2, [20, 31]),
        ("[17, 4, 250, 9]", 3, None),
        ("[]", 0, [0, 10]),
        ("null", 0, [0, 10]),
    ],
)
def test_a_wrong_output_is_traced_to_its_span_of_work(numbers, prefix, span):
    verdict = score_reply(OUTPUT, f'{{"output": {numbers}}}').strict_exact
    assert (verdict.correct, verdict.details.get("right_prefix"), verdict.details.get("slip_between")) == (
        numbers == "[17, 4, 250]",
        prefix,
        span,
    )


@pytest.mark.parametrize(
    ("numbers", "correct"),
    [("[3, 9]", True), ("[200,1]", True), ("[9, 3]", False), ("[3]", False), ("[259, 9]", False)],
)
def test_any_input_that_works_is_right(numbers, correct):
    key = new_key(task_id="", family="T5", answer='{"input": [3, 9]}', inputs=[[3, 9], [200, 1]])
    assert score_reply(key, f'{{"input": {numbers}}}').strict_exact.correct == correct
