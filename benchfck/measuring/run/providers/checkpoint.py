"""All that touches torch and transformers: loading a checkpoint, and generating from a shared prefix."""

import copy
import gc
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from benchfck.base.errors import BenchfckError, CheckFailed, InputError, hint_line, suggest
from benchfck.base.hashing import canonical_json, sha256, sha256_file
from benchfck.base.messages import Message, prefill_of

# The settings that are ours to act on. Any other must be a field of transformers' GenerationConfig.
_OWN_SETTINGS = ("revision", "dtype", "device_map", "chat_template", "chat_template_kwargs")
_MODEL_FILES = re.compile(r".*\.(safetensors|bin|jinja|model)|.*(config|tokenizer|vocab)\.json")


class Generated(NamedTuple):
    text: str
    tokens: int
    is_finished: bool


class _Prefix(NamedTuple):
    tokens: list[int]
    cache: Any


@contextmanager
def _blamed_on(flag: str) -> Iterator[None]:
    """What transformers says of a checkpoint or a setting, without a traceback."""
    try:
        yield
    except torch.OutOfMemoryError:
        hint = hint_line("the same command resumes, with a lower --concurrency or --param device_map=auto")
        raise CheckFailed(f"the GPU is out of memory{hint}") from None
    except BenchfckError:
        raise
    except Exception as error:  # each file format and each architecture has errors of its own
        if "trust_remote_code" in str(error):
            raise InputError(f"{flag}: it needs code of its own, which benchfck never runs") from None
        raise InputError(f"{flag}: {' '.join(str(error).split()):.500}") from None


def check_settings(settings: dict[str, Any]) -> None:
    known = [*transformers.GenerationConfig().to_dict(), *_OWN_SETTINGS]
    for name in settings:
        if name not in known:
            raise InputError(
                f"--param {name}: transformers has no such setting{hint_line(suggest(name, known))}"
            )


def config_file(name: str, settings: dict[str, Any]) -> Path:
    """In the checkpoint's folder, or in the hub's cache."""
    if name.startswith((".", "/", "~")) and not Path(name).is_dir():
        raise InputError(f"--model {name}: there is no such folder")
    with _blamed_on(f"--model {name}"):
        found = transformers.utils.cached_file(name, "config.json", revision=settings.get("revision"))
    if not found:
        raise InputError(f"--model {name}: this is no checkpoint: it has no config.json")
    return Path(found)


def revision_of(name: str, settings: dict[str, Any]) -> str:
    """A hash of a folder's files, or a hub model's commit."""
    folder = config_file(name, settings).parent
    if not Path(name).is_dir():
        return folder.name  # the hub's cache keeps a commit's files under its name
    files = [path for path in folder.iterdir() if path.is_file() and _MODEL_FILES.fullmatch(path.name)]
    return sha256(canonical_json({path.name: sha256_file(path) for path in files}))


def _load_tokenizer(name: str, source: dict[str, Any], settings: dict[str, Any]) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    if not (tokenizer.chat_template or settings.get("chat_template")):
        hint = hint_line("give one with --param chat_template=JINJA")
        raise InputError(f"--model {name}: it has no chat template{hint}")
    return tokenizer


def _load_model(name: str, source: dict[str, Any], settings: dict[str, Any]) -> Any:
    gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    # Most CPUs emulate half precision, several times slower.
    dtype = settings.get("dtype", "auto" if gpu else "float32")
    model, loading = transformers.AutoModelForCausalLM.from_pretrained(
        name, dtype=dtype, device_map=settings.get("device_map"), output_loading_info=True, **source
    )
    if loading["missing_keys"]:  # transformers would draw them at random, and go on
        raise InputError(f"--model {name}: it lacks weights, such as {min(loading['missing_keys'])}")
    return model.to(gpu) if gpu and "device_map" not in settings else model


class Checkpoint:
    def __init__(self, name: str, revision: str | None, settings: dict[str, Any]) -> None:
        self._settings, self._generation = settings, _generation_settings(settings)
        source = {"revision": None if Path(name).is_dir() else revision, "trust_remote_code": False}
        with _blamed_on(f"--model {name}"):
            self._tokenizer = _load_tokenizer(name, source, settings)
            self._model = _load_model(name, source, settings)
        self.placement = {"device": self._model.device.type, "dtype": str(self._model.dtype).split(".")[-1]}
        self._context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        ends = settings.get("eos_token_id") or self._model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = [token for token in ends if token is not None]
        self._prefixes: dict[Hashable, _Prefix] = {}
        # Padding follows the prefix. A sliding window or a recurrent state would count it as text.
        layers = self._new_cache().layers
        self._can_share = bool(layers) and all(type(each) is transformers.DynamicLayer for each in layers)

    def release(self) -> None:
        """The next model of a study needs the memory."""
        del self._model, self._prefixes
        gc.collect()
        torch.cuda.empty_cache()

    def render(self, messages: list[Message]) -> str:
        continues = bool(prefill_of(messages))
        with _blamed_on("the model's chat template"):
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

    def room_after(self, prompt: list[int]) -> int:
        """The most tokens that a reply may have."""
        limit: int = self._settings["max_new_tokens"]
        return min(limit, self._context - len(prompt)) if self._context else limit

    def generate(self, prompts: list[list[int]], kind: Hashable) -> list[Generated]:
        """The prompts have equal room. What all those of one `kind` begin with is read only once."""
        with torch.inference_mode(), _blamed_on("transformers cannot generate"):
            return self._generate(prompts, self._shared_prefix(prompts, kind))

    def _generate(self, prompts: list[list[int]], prefix: _Prefix) -> list[Generated]:
        width, shared, pad = max(map(len, prompts)), len(prefix.tokens), self._ends[0] if self._ends else 0
        rows, masks = [], []
        for prompt in prompts:
            gap = width - len(prompt)
            rows.append(prompt[:shared] + [pad] * gap + prompt[shared:])
            masks.append([1] * shared + [0] * gap + [1] * (len(prompt) - shared))
        options: dict[str, Any] = self._generation | {"max_new_tokens": self.room_after(prompts[0])}
        if shared:
            options["cache"] = copy.deepcopy(prefix.cache)
            options["cache"].batch_repeat_interleave(len(prompts) * options.get("num_beams", 1))
        options |= {"eos_token_id": self._ends or None, "pad_token_id": pad, "tokenizer": self._tokenizer}
        output = self._model.generate(self._tensor(rows), attention_mask=self._tensor(masks), **options)
        return [self._written(row, options["max_new_tokens"]) for row in output[:, width:].tolist()]

    def _written(self, row: list[int], room: int) -> Generated:
        end = next((place for place, token in enumerate(row) if token in self._ends), None)
        # Special tokens stay, since some are the marks around reasoning.
        text = self._tokenizer.decode(row[:end], clean_up_tokenization_spaces=False)
        if end is None:
            return Generated(text, len(row), is_finished=len(row) < room)
        return Generated(text, end + 1, is_finished=True)

    def _shared_prefix(self, prompts: list[list[int]], kind: Hashable) -> _Prefix:
        """It only ever shrinks, so its cache is made once."""
        if not self._can_share:
            return _Prefix([], None)
        known = self._prefixes.get(kind)
        # A prompt's last token must be left to read.
        tokens = _common_start([prompt[:-1] for prompt in prompts] + ([known.tokens] if known else []))
        cache = known.cache if known else self._new_cache()
        if known:
            cache.crop(len(tokens) - len(known.tokens))
        elif tokens:
            self._model.base_model(self._tensor([tokens]), cache=cache, use_cache=True)
        self._prefixes[kind] = _Prefix(tokens, cache)
        return self._prefixes[kind]

    def _new_cache(self) -> Any:
        return transformers.DynamicCache(config=self._model.config)

    def _tensor(self, rows: list[list[int]]) -> Any:
        return torch.tensor(rows, device=self._model.device)


def _generation_settings(settings: dict[str, Any]) -> dict[str, Any]:
    chosen = {name: value for name, value in settings.items() if name not in _OWN_SETTINGS}
    if chosen.get("temperature") == 0:
        del chosen["temperature"]
        return {"do_sample": False} | chosen
    return {"do_sample": True} | chosen if "temperature" in chosen else chosen


def _common_start(lists: Sequence[list[int]]) -> list[int]:
    start = []
    for column in zip(*lists, strict=False):
        if len(set(column)) > 1:
            break
        start.append(column[0])
    return start
