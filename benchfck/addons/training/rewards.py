"""Rewards, with the signatures that TRL and verl call."""

import warnings
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from benchfck.api.completions import Completion, Reply, reply_in
from benchfck.api.tasks import judge, read_key
from benchfck.base.errors import InputError
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.reasoning import MARKS
from benchfck.tasks.answers.scoring import UNCONFIRMED, Parser, score_reply
from benchfck.tasks.answers.task_records import Key

_OPTIONS = ("parser", "partial", "thinking")
_STRIPPED_MARK = (
    "thinking=True paid 0 for a completion that ends in an answer and never closes its reasoning. If that is "
    "so for every one, decoding strips the closing mark as a special token: keep it, or drop thinking=True"
)


def reward(
    prompts: object = None,
    completions: Sequence[Completion] = (),
    *,
    key: Sequence[str | None] = (),
    parser: Parser = "permissive_extract",
    partial: bool = False,
    thinking: bool = False,
    **columns: object,
) -> list[float | None]:
    """1.0 for each correct completion, else 0.0, with the signature that TRL's GRPOTrainer calls.

    A row with no key is from another data set, and gives None.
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
    ours = {row: (read_key(text), completions[row]) for row, text in enumerate(key) if text is not None}
    earned = dict(zip(ours, _all_earned([*ours.values()], parser, partial, thinking), strict=True))
    return [earned.get(row) for row in range(len(key))]


def compute_score(
    data_source: object = None,
    solution_str: str | None = None,
    ground_truth: str | None = None,
    extra_info: object = None,
    *,
    solution_strs: Sequence[str] | None = None,
    ground_truths: Sequence[str] = (),
    parser: Parser = "permissive_extract",
    partial: bool = False,
    thinking: bool = False,
    **unused: object,
) -> float | list[float]:
    """`reward` with the signatures that verl calls: for one reply, or with the plural names for a batch.

    A ground truth is a `Task.key`.
    """
    _refuse_misspelt_options(unused)
    if solution_strs is None:
        if solution_str is None or ground_truth is None:
            raise InputError("compute_score needs solution_str, and a task's key as ground_truth")
        return _all_earned([(read_key(ground_truth), solution_str)], parser, partial, thinking)[0]
    if len(solution_strs) != len(ground_truths):
        raise InputError(f"{len(solution_strs)} solution_strs came with {len(ground_truths)} ground_truths")
    pairs = zip(map(read_key, ground_truths), solution_strs, strict=True)
    return _all_earned([*pairs], parser, partial, thinking)


def _refuse_misspelt_options(arguments: Mapping[str, object]) -> None:
    """Trainers pass arguments of their own, so an unknown name alone is no mistake."""
    for name, value in arguments.items():
        if isinstance(value, bool | str) and (meant := get_close_matches(name, _OPTIONS, 1, 0.7)):
            raise InputError(f"there is no option '{name}'\n  hint: did you mean '{meant[0]}'?")


def _all_earned(
    pairs: Sequence[tuple[Key, Completion]], parser: Parser, partial: bool, thinking: bool
) -> list[float]:
    if not thinking:
        return [_earned(key, reply_in(completion, key), parser, partial) for key, completion in pairs]
    replies = [(key, _after_thinking(completion, key)) for key, completion in pairs]
    _warn_of_a_stripped_mark(replies)
    return [_earned(key, _opened(reply), parser, partial) for key, reply in replies]


def _after_thinking(completion: Completion, key: Key) -> Reply:
    """TRL drops empty reasoning from a message altogether. What it leaves, a bare answer, is no draft."""
    reply = reply_in(completion, key)
    if reply.reasoning is not None or isinstance(completion, str):
        return reply
    family = family_named(key.family)
    is_bare = family.read(reply.text or "", family.labels(key), strict=True) is not None
    return reply._replace(reasoning="") if is_bare else reply


def _opened(reply: Reply) -> Reply:
    """With the opening mark that the prompt ended in."""
    return Reply(f"<think>{reply.text or ''}") if reply.reasoning is None else reply


def _warn_of_a_stripped_mark(replies: Sequence[tuple[Key, Reply]]) -> None:
    """A completion that was cut off seldom ends in an answer. One whose mark was stripped does."""
    if any(reply.reasoning is not None or _closes(reply.text or "") for _, reply in replies):
        return
    verdicts = (score_reply(key, reply.text, UNCONFIRMED).permissive_extract for key, reply in replies)
    if any(verdict.answer for verdict in verdicts):
        warnings.warn(_STRIPPED_MARK, stacklevel=4)


def _closes(text: str) -> bool:
    return any(mark["closes"] for mark in MARKS.finditer(text))


def _earned(key: Key, reply: Reply, parser: Parser, partial: bool) -> float:
    verdict = judge(key, reply, parser)
    if partial and verdict.outcome == "wrong":
        return family_named(key.family).partial_credit(key, verdict)
    return float(verdict.correct)
