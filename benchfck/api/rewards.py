"""Rewards, with the signatures that TRL and verl call."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from benchfck.api.tasks import Completion, judge, last_message, read_key, text_of
from benchfck.base.errors import InputError
from benchfck.families.reading.scoring import Parser
from benchfck.families.registry import family_named

_OPTIONS = ("parser", "partial", "thinking")
# Where a trainer or a server puts the reasoning once it has split it from the reply.
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")


def reward(
    prompts: object = None,
    completions: Sequence[Completion] = (),
    *,
    key: Sequence[str] = (),
    parser: Parser = "permissive_extract",
    partial: bool = False,
    thinking: bool = False,
    **columns: object,
) -> list[float]:
    """1.0 for each correct completion, else 0.0, with the signature that TRL's GRPOTrainer calls.

    With `partial`, a wrong answer earns the share of it that is right. With `thinking`, the prompt has opened
    the reasoning, so a completion that does not close it earns nothing.
    """
    _refuse_misspelt_options(columns)
    given = (value for value in (prompts, *columns.values()) if isinstance(value, list | tuple | str))
    misnamed = not len(completions) and any(given)
    if misnamed or isinstance(completions, str) or isinstance(key, str):
        hint = "call reward(completions=[...], key=[...])"
        raise InputError(f"reward needs a list of completions and a list of their keys\n  hint: {hint}")
    if len(key) != len(completions):
        hint = "build the data set from Task.row(), and keep its `key` column"
        raise InputError(f"{len(completions)} completions came with {len(key)} keys\n  hint: {hint}")
    # TRL passes each column of a data set as a list. A column called `thinking` is not the option.
    partial, thinking = (not isinstance(option, list) and option for option in (partial, thinking))
    return [_earned(*pair, parser, partial, thinking) for pair in zip(key, completions, strict=True)]


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    parser: Parser = "permissive_extract",
    partial: bool = False,
    thinking: bool = False,
    **unused: object,
) -> float:
    """`reward` for one reply, with the signature that verl calls. `ground_truth` is `Task.key`."""
    _refuse_misspelt_options(unused)
    return _earned(ground_truth, solution_str, parser, partial, thinking)


def _refuse_misspelt_options(arguments: Mapping[str, object]) -> None:
    """Trainers pass arguments of their own, so an unknown name alone is no mistake."""
    for name, value in arguments.items():
        if isinstance(value, bool | str) and (meant := get_close_matches(name, _OPTIONS, 1, 0.7)):
            raise InputError(f"there is no option '{name}'\n  hint: did you mean '{meant[0]}'?")


def _earned(key_text: str, completion: Completion, parser: Parser, partial: bool, thinking: bool) -> float:
    key, reply = read_key(key_text), text_of(completion)
    if thinking and not any(map(last_message(completion).get, _REASONING_FIELDS)):
        reply = f"<think>{reply or ''}"  # as the prompt did
    verdict = judge(key, reply, parser)
    if partial and verdict.outcome == "wrong":
        return family_named(key.family).partial_credit(key, verdict)
    return float(verdict.correct)
