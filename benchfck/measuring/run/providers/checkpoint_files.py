"""Finding and loading a checkpoint, or a PEFT adapter with its base, from a folder or the hub."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from benchfck.base.errors import BenchfckError, CheckFailed, InputError, hint_line, suggest
from benchfck.base.hashing import canonical_json, sha256, sha256_file

# The settings that are ours to act on. Any other must be a field of transformers' GenerationConfig.
OWN_SETTINGS = ("revision", "dtype", "device_map", "chat_template", "chat_template_kwargs", "seed")
_MODEL_FILES = re.compile(r".*\.(safetensors|bin|jinja|model)|.*(config|tokenizer|vocab)\.json")
_ADAPTER = "adapter_config.json"


@contextmanager
def blamed_on(flag: str) -> Iterator[None]:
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


def _check_settings(settings: dict[str, Any]) -> None:
    known = [*transformers.GenerationConfig().to_dict(), *OWN_SETTINGS]
    for name in settings:
        if name not in known:
            raise InputError(
                f"--param {name}: transformers has no such setting{hint_line(suggest(name, known))}"
            )


class _Saved(NamedTuple):
    """A model or an adapter. `flag` is what an error calls it, and `commit` is None for a folder."""

    name: str
    flag: str
    commit: str | None

    def file(self, name: str, *, required: bool = False) -> Path | None:
        with blamed_on(self.flag):
            found = transformers.utils.cached_file(
                self.name, name, revision=self.commit, _raise_exceptions_for_missing_entries=required
            )
        return Path(found) if found else None

    def load(self, loader: Any, **options: Any) -> Any:
        with blamed_on(self.flag):
            return loader.from_pretrained(self.name, revision=self.commit, trust_remote_code=False, **options)

    def revision(self) -> str:
        if self.commit:
            return self.commit
        files = [p for p in Path(self.name).iterdir() if p.is_file() and _MODEL_FILES.fullmatch(p.name)]
        return sha256(canonical_json({path.name: sha256_file(path) for path in files}))


def _found(name: str, flag: str, revision: str | None) -> _Saved:
    if name.startswith((".", "/", "~")) and not Path(name).exists():
        raise InputError(f"{flag}: there is no such folder")
    saved = _Saved(name, flag, revision)
    config = None
    if not Path(name).is_file():  # transformers says best why the hub has not got it
        config = saved.file(_ADAPTER) or saved.file("config.json", required=not Path(name).is_dir())
    if not config:
        hint = hint_line("name a folder that `save_pretrained` wrote, or serve a GGUF file with llama.cpp")
        raise InputError(f"{flag}: this is no checkpoint: it has no config.json or {_ADAPTER}{hint}")
    # The hub's cache keeps a commit's files under its name.
    return saved._replace(commit=None if Path(name).is_dir() else config.parent.name)


class CheckpointFiles:
    def __init__(self, name: str, settings: dict[str, Any], frozen: str | None = None) -> None:
        """`frozen` is what `revision()` gave when the run began."""
        _check_settings(settings)
        self._settings = settings
        own, _, of_base = (frozen or "").partition("+")
        self._model = _found(name, f"--model {name}", own or settings.get("revision"))
        self._adapter: _Saved | None = None
        # A folder with weights of its own is a whole model, and transformers applies any adapter in it.
        is_whole = any(Path(name).glob("model*.safetensors")) or any(Path(name).glob("pytorch_model*.bin"))
        if not is_whole and (config := self._model.file(_ADAPTER)):
            with blamed_on(str(config)):
                fields = json.loads(config.read_bytes())
                base = fields.get("base_model_name_or_path")
            if not isinstance(base, str) or not base:
                raise InputError(f"{config}: base_model_name_or_path does not name the adapter's base model")
            flag = f"{base}, the base model that {config} names"
            self._adapter, self._model = self._model, _found(base, flag, of_base or fields.get("revision"))
        self._check_kind()

    def revision(self) -> str:
        """A hub model's commit, or a hash of a folder's files. An adapter's has its base's after a plus."""
        return "+".join(saved.revision() for saved in (self._adapter, self._model) if saved)

    def tokenizer(self) -> Any:
        adapter = self._adapter
        saved = adapter if adapter and adapter.file("tokenizer_config.json") else self._model
        tokenizer = saved.load(transformers.AutoTokenizer)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
            hint = hint_line("save it beside the weights, with tokenizer.save_pretrained(FOLDER)")
            raise InputError(f"{saved.flag}: it has no tokenizer{hint}")
        return tokenizer

    def _check_kind(self) -> None:
        config = self._model.load(transformers.AutoConfig)
        kind = (config.architectures or [config.model_type])[0]
        is_causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and not config.is_encoder_decoder
        # transformers would load these too, though they were not trained to write.
        can_mask = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        is_encoder = can_mask and not getattr(config, "is_decoder", False)
        if not is_causal or is_encoder or kind.endswith("Classification"):
            raise InputError(
                f"{self._model.flag}: it is {'an encoder-decoder' if config.is_encoder_decoder else 'a'} "
                f"model of the class {kind}, and only a causal language model, such as GPT-2, can be loaded"
            )

    def model(self, vocabulary: int) -> Any:
        settings = self._settings
        gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        model, loading = self._model.load(
            transformers.AutoModelForCausalLM,
            dtype=settings.get("dtype", "auto" if gpu else "float32"),  # most CPUs emulate half precision
            device_map=settings.get("device_map"),
            output_loading_info=True,
        )
        if loading["missing_keys"]:  # transformers would draw them at random, and go on
            raise InputError(f"{self._model.flag}: it lacks weights, such as {min(loading['missing_keys'])}")
        if self._adapter:
            model = _adapted(model, self._adapter, vocabulary)
        with blamed_on(self._model.flag):
            return model.to(gpu) if gpu and "device_map" not in settings else model


def _adapted(model: Any, adapter: _Saved, vocabulary: int) -> Any:
    with blamed_on(adapter.flag), warnings.catch_warnings():
        import peft  # it takes seconds to load

        warnings.filterwarnings("error", ".*missing adapter keys")  # or the base would be measured alone
        if vocabulary > model.get_input_embeddings().num_embeddings:  # it was trained with added tokens
            model.resize_token_embeddings(vocabulary, mean_resizing=False)
        return peft.PeftModel.from_pretrained(model, adapter.name, revision=adapter.commit)
