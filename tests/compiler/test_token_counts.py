from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from benchfck.base.tokens import count_tokens, count_tokens_around, tokenizer

texts = st.lists(st.sampled_from([*"\n\n\n \t\r+>'s019٣é\x85\x1c", "ADD", " cell ", "12345", "```"])).map(
    "".join
)


def test_up_to_three_digits_are_always_one_token():
    numbers = ("".join(digits) for length in (1, 2, 3) for digits in product("0123456789", repeat=length))
    assert {len(tokenizer().encode_ordinary(number)) for number in numbers} == {1}


@settings(max_examples=500)
@given(texts, texts, texts)
def test_counting_by_parts_is_exact(before, inner, after):
    text = before + inner + after
    assert count_tokens(text) == count_tokens_around(text, inner) == len(tokenizer().encode_ordinary(text))
