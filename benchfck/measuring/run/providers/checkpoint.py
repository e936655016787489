"""A loaded checkpoint: the text that it reads, what it writes, and the chance that it gives a key.

Batches and a shared prefix are used only where they cannot change what a plain `generate` would write.
"""

import copy
import gc
import inspect
from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import torch
import transformers

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.messages import Message, assistant, prefill_of, without_prefill
from benchfck.measuring.run.providers.checkpoint_files import OWN_SETTINGS, CheckpointFiles, blamed_on
from benchfck.measuring.run.providers.key_chance import END_OF_TURN, key_span
from benchfck.measuring.run.providers.provider import as_plain_text

# None of these changes a reply, so they are set here, whatever a checkpoint says.
_FIXED = {"use_cache": True, "return_dict_in_generate": False, "num_return_sequences": 1, "max_length": None}
_IDLE = (*_FIXED, "transformers_version", "_from_model_config", "bos_token_id", "pad_token_id")
# Under any other setting, each prompt is run alone. A penalty would count the padding, for example.
_FIT_FOR_BATCHES = {"max_new_tokens", "eos_token_id", "temperature", "top_k", "top_p", "min_p"}
_FIT_FOR_A_PREFIX = {*_FIT_FOR_BATCHES, "do_sample", "repetition_penalty", "no_repeat_ngram_size"}
# Kinds of rotary embedding: those whose `factor` stretches the context, and those that follow the length.
_STRETCHING, _FOLLOWING = ("linear", "dynamic", "yarn"), ("dynamic", "longrope")

IsWhole = Callable[[str], bool]


class Prompt(NamedTuple):
    tokens: list[int]
    # The prompt and its key, tokenized as one text, and the place of the first token with any of the key.
    keyed: list[int] = []
    key_start: int = 0

    def head(self) -> list[int]:
        """What may be read ahead. The token before the reply, or before the key, must be left to read."""
        keyed = [self.keyed[: self.key_start - 1]] if self.keyed else []
        return _common_start([self.tokens[:-1], *keyed])


class Generated(NamedTuple):
    text: str
    tokens: int
    is_finished: bool
    key_logprob: float | None = None


class _Prefix(NamedTuple):
    tokens: list[int]
    cache: Any


class Checkpoint:
    def __init__(self, name: str, revision: str | None, settings: dict[str, Any], plain: bool) -> None:
        files = CheckpointFiles(name, settings, revision)
        self._settings, self._plain, self._tokenizer = settings, plain, files.tokenizer()
        self._model = files.model(len(self._tokenizer))
        self._start = _start_tokens(self._tokenizer) if plain else []
        self._chosen = _generation_settings(settings)
        generation = self._model.generation_config.to_diff_dict() | self._chosen
        self.in_force = {name: value for name, value in generation.items() if name not in _IDLE}
        self.placement = {"device": self._model.device.type, "dtype": str(self._model.dtype).split(".")[-1]}
        config = self._model.config.get_text_config()
        rope = getattr(config, "rope_parameters", None) or {}
        self._context = _context_of(getattr(config, "max_position_embeddings", None), rope)
        ends = generation.get("eos_token_id")
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = [token for token in ends if token is not None]
        self._pad = self._ends[0] if self._ends else 0
        self._prefixes: dict[Hashable, _Prefix] = {}
        active = {name for name, value in self.in_force.items() if value}
        self._follows_length = rope.get("rope_type") in _FOLLOWING
        can_pad = _takes_padding(self._model) and not self._follows_length
        self.can_batch = can_pad and active <= _FIT_FOR_BATCHES
        # Padding follows the prefix. A sliding window or a recurrent state would count it as text.
        kinds = {type(layer) for layer in self._new_cache().layers}
        sees_all = kinds == {transformers.DynamicLayer} and not getattr(config, "window_size", None)
        self._can_share = can_pad and sees_all and active <= _FIT_FOR_A_PREFIX

    def release(self) -> None:
        """The next model of a study needs the memory."""
        del self._model, self._prefixes
        gc.collect()
        torch.cuda.empty_cache()

    def render(self, messages: list[Message]) -> str:
        if self._plain:
            return as_plain_text(messages)
        continues = bool(prefill_of(messages))
        with blamed_on("the model's chat template"):
            text: str = self._tokenizer.apply_chat_template(
                messages,
                chat_template=self._settings.get("chat_template"),
                tokenize=False,
                add_generation_prompt=not continues,
                continue_final_message=continues,
                **self._settings.get("chat_template_kwargs", {}),
            )
        return text

    def tokens_of(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def prompt(self, messages: list[Message], key: str | None = None) -> Prompt:
        before, after = self.render(messages), END_OF_TURN if self._plain else ""
        tokens = self._start + self.tokens_of(before)
        if key is None:
            return Prompt(tokens)
        if self._plain:  # an answer has a blank line before it, even with no prefill
            before = as_plain_text([*without_prefill(messages), assistant(prefill_of(messages))])
        keyed = self._start + self.tokens_of(before + key + after)
        span = key_span(keyed, self._decoded, before, key)
        if not span:
            raise InputError(f"--key-probability: the model's tokenizer cannot spell the key {key!r:.80}")
        return Prompt(tokens, keyed[: span.stop], span.start)

    def room_after(self, prompt: Prompt) -> int:
        """The most tokens that a reply may have."""
        limit: int = self._settings["max_new_tokens"]
        if not self._context:
            return limit
        return 0 if len(prompt.keyed) > self._context else min(limit, self._context - len(prompt.tokens))

    def generate(
        self, prompts: list[Prompt], kind: Hashable, is_whole: IsWhole | None, seed: int
    ) -> list[Generated]:
        """The prompts have equal room. What all those of one `kind` begin with is read only once."""
        with torch.inference_mode(), blamed_on("transformers cannot generate"), torch.random.fork_rng():
            torch.manual_seed(seed)
            prefix = self._shared_prefix(prompts, kind)
            shared, width = len(prefix.tokens), max(len(prompt.tokens) for prompt in prompts)
            gaps = [width - len(prompt.tokens) for prompt in prompts]
            cache = {"cache": copy.deepcopy(prefix.cache)} if shared else {}
            if cache:
                cache["cache"].batch_repeat_interleave(len(prompts))
            chances = self._key_logprobs(prompts, gaps, shared, cache)
            rows, masks = self._padded([prompt.tokens for prompt in prompts], gaps, shared)
            room = self.room_after(prompts[0])
            options = self._chosen | _FIXED | cache | {"max_new_tokens": room, "tokenizer": self._tokenizer}
            options |= {"eos_token_id": self._ends or None, "pad_token_id": self._pad}
            if is_whole:
                options["stopping_criteria"] = [
                    lambda ids, *_, **__: self._tensor([is_whole(self._decoded(row[width:])) for row in ids])
                ]
            self._forget_lengths()
            output = self._model.generate(input_ids=rows, attention_mask=masks, **options)
        written = [self._written(row, room, is_whole) for row in output[:, width:].tolist()]
        return [each._replace(key_logprob=chance) for each, chance in zip(written, chances, strict=True)]

    def _key_logprobs(
        self, prompts: list[Prompt], gaps: list[int], shared: int, cache: dict[str, Any]
    ) -> list[float | None]:
        """This leaves the prompts in the cache, so that generating does not read them again."""
        if not prompts[0].keyed:
            return [None] * len(prompts)
        rows, masks = self._padded([prompt.keyed for prompt in prompts], gaps, shared)
        width = rows.shape[1]
        unread = width - min(gap + len(prompt.head()) for prompt, gap in zip(prompts, gaps, strict=True))
        places = {"position_ids": (masks.cumsum(1) - 1).clamp(min=0)[:, shared:]} if any(gaps) else {}
        options = places | cache | {"use_cache": bool(cache), "logits_to_keep": unread}
        self._forget_lengths()
        logits = self._model(input_ids=rows[:, shared:], attention_mask=masks, **options).logits[:, -unread:]
        if logits[:, -1].isnan().any():
            raise CheckFailed("the model's outputs are not numbers: it diverged, or its dtype is too narrow")
        if cache:
            cache["cache"].crop(-unread)
        chances: list[float | None] = []
        for prompt, gap, row in zip(prompts, gaps, logits.float().log_softmax(-1), strict=True):
            # A token's chance is given at the place before it. Places are counted from the end.
            key = enumerate(prompt.keyed[prompt.key_start :], gap + prompt.key_start - 1 - width)
            chances.append(sum(row[place, token].item() for place, token in key))
        return chances

    def _forget_lengths(self) -> None:
        """Dynamic rotary embeddings stay stretched to the longest text so far, until a short one comes."""
        if self._follows_length:
            self._model(input_ids=self._tensor([[self._pad]]))

    def _padded(self, rows: list[list[int]], gaps: list[int], shared: int) -> tuple[Any, Any]:
        """The rows and their masks. Each has its gap after the shared prefix, and any more at its end."""
        gapped = [row[:shared] + [-1] * gap + row[shared:] for row, gap in zip(rows, gaps, strict=True)]
        spread = self._tensor([row + [-1] * (max(map(len, gapped)) - len(row)) for row in gapped])
        return spread.where(spread >= 0, self._pad), (spread >= 0).long()

    def _written(self, row: list[int], room: int, is_whole: IsWhole | None) -> Generated:
        for count, token in enumerate(row, 1):
            if token in self._ends:
                return Generated(self._decoded(row[: count - 1]), count, is_finished=True)
            if is_whole and is_whole(text := self._decoded(row[:count])):
                return Generated(text, count, is_finished=True)
        return Generated(self._decoded(row), len(row), is_finished=len(row) < room)

    def _decoded(self, tokens: Sequence[int]) -> str:
        """Special tokens stay, since some are the marks around reasoning."""
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _shared_prefix(self, prompts: list[Prompt], kind: Hashable) -> _Prefix:
        """It only ever shrinks, so its cache is made once."""
        if not self._can_share:
            return _Prefix([], None)
        known = self._prefixes.get(kind)
        tokens = _common_start([prompt.head() for prompt in prompts] + ([known.tokens] if known else []))
        cache = known.cache if known else self._new_cache()
        if known:
            cache.crop(len(tokens) - len(known.tokens))
        elif tokens:
            self._model(input_ids=self._tensor([tokens]), cache=cache, use_cache=True, logits_to_keep=1)
        self._prefixes[kind] = _Prefix(tokens, cache)
        return self._prefixes[kind]

    def _new_cache(self) -> Any:
        return transformers.DynamicCache(config=self._model.config)

    def _tensor(self, values: list[Any]) -> Any:
        return torch.tensor(values, device=self._model.device)


def _generation_settings(settings: dict[str, Any]) -> dict[str, Any]:
    chosen = {name: value for name, value in settings.items() if name not in OWN_SETTINGS}
    if chosen.get("temperature") == 0:
        del chosen["temperature"]
        return {"do_sample": False} | chosen
    return {"do_sample": True} | chosen if "temperature" in chosen else chosen


def _start_tokens(tokenizer: Any) -> list[int]:
    """What the tokenizer would put before a text. Some add an end token too, which is left out."""
    bare, marked = (tokenizer.encode("a", add_special_tokens=marks) for marks in (False, True))
    return list(marked[: marked.index(bare[0])])


def _takes_padding(model: Any) -> bool:
    """A model that cannot be told each token's position may count the padding, and so may some adapters."""
    for adapter in getattr(model, "peft_config", {}).values():
        if adapter.peft_type != "LORA" or adapter.alora_invocation_tokens:
            return False
    base = model.get_base_model() if hasattr(model, "get_base_model") else model
    return "position_ids" in inspect.signature(base.forward).parameters


def _context_of(stated: int | None, rope: dict[str, Any]) -> int | None:
    if not stated or rope.get("rope_type") not in _STRETCHING:
        return stated
    return int(max(stated, rope.get("original_max_position_embeddings", stated) * (rope.get("factor") or 1)))


def _common_start(lists: Sequence[list[int]]) -> list[int]:
    return [column[0] for column in takewhile(lambda c: len(set(c)) == 1, zip(*lists, strict=False))]
