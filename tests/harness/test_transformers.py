"""`--api transformers`. These need torch and transformers; the last also downloads SmolLM2-135M-Instruct."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from harness.small import lines, outcomes

from benchfck.measuring.run.scoring.verify_run import verify_run

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.slow

TEMPLATE = (
    "{% for m in messages %}[{{ m['role'] }}]{{ m['content'] }}<end>{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
LIMIT = 6


def tiny_checkpoint(folder, config_class, **more):
    """Random weights, large enough that every token of a prompt bears on the reply."""
    import tokenizers

    letters = ["<end>", *map(chr, range(10, 127))]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    core.decoder = tokenizers.decoders.Fuse()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>")
    tokenizer.chat_template = TEMPLATE
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2}
    config = config_class(
        vocab_size=len(letters), num_hidden_layers=2, initializer_range=0.5, eos_token_id=0, **sizes, **more
    )
    torch.manual_seed(1)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_checkpoint(
        tmp_path_factory.mktemp("tiny"), transformers.LlamaConfig, max_position_embeddings=4096
    )


@pytest.fixture
def ask(call, direct, run):
    return lambda model, *more: call(
        "run", direct.folder, "-o", run, "--api", "transformers", "--model", model, *more
    )


def changed(checkpoint, folder, name, **fields):
    shutil.copytree(checkpoint, folder, dirs_exist_ok=True)
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | fields))
    return folder


@pytest.mark.parametrize("window", [None, 300])
def test_a_padded_batch_on_a_shared_prefix_gives_what_each_prompt_gives_alone(tiny, direct, tmp_path, window):
    from benchfck.measuring.run.providers.checkpoint import Checkpoint

    folder = tiny_checkpoint(tmp_path, transformers.MistralConfig, sliding_window=window) if window else tiny
    checkpoint = Checkpoint(str(folder), None, {"max_new_tokens": LIMIT})
    prompts = [checkpoint.tokens_of(checkpoint.render(task.conversation)) for task in direct.tasks()][:7]
    together = [
        each.text
        for part in (prompts[:1], prompts[1:5], prompts[5:])
        for each in checkpoint.generate(part, "")
    ]
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    alone = [model.generate(torch.tensor([p]), max_new_tokens=LIMIT)[0, len(p) :] for p in prompts]
    assert together == [tokenizer.decode(tokens, skip_special_tokens=True) for tokens in alone]
    assert len(set(together)) > 3
    assert len({len(prompt) for prompt in prompts[1:5]}) > 1


def test_the_examples_are_read_once_and_the_prefill_is_continued(ask, tiny, direct, run, monkeypatch):
    monkeypatch.setattr(
        "benchfck.measuring.run.thinking_watch._MOST_OF_THEM", 99
    )  # random letters pass for working
    read, embed = [], torch.nn.Embedding.forward
    monkeypatch.setattr(
        torch.nn.Embedding, "forward", lambda self, ids: read.append(ids.numel()) or embed(self, ids)
    )
    assert ask(tiny, "--max-tokens", LIMIT).returncode == 0
    replies, task = lines(run / "responses.jsonl"), next(direct.tasks())
    assert sum(read) < sum(reply["usage"]["prompt_tokens"] for reply in replies) / 3
    turns = "|".join(f"[{message['role']}]{message['content']}" for message in task.conversation)
    assert next(r for r in replies if r["task_id"] == task.task_id)["usage"]["prompt_tokens"] == len(turns)
    assert "all agree" in verify_run(run)


def test_a_run_records_its_checkpoint_and_refuses_a_changed_one(ask, tiny, run, tmp_path):
    folder = changed(tiny, tmp_path / "model", "config.json")
    assert ask(folder, "--limit", 1, "--temperature", 0).returncode == 0
    info = json.loads((run / "run.json").read_text())
    assert (info["api"], info["settings"]) == ("transformers", {"max_new_tokens": 32, "temperature": 0})
    changed(tiny, folder, "config.json", rms_norm_eps=0.1)
    assert f'revision was "{info["revision"]}"' in ask(folder, "--temperature", 0).stderr


def test_a_prompt_beyond_the_context_is_too_long(ask, tiny, run, tmp_path):
    assert ask(changed(tiny, tmp_path / "model", "config.json", max_position_embeddings=99)).returncode == 1
    assert [line["kind"] for line in lines(run / "errors.jsonl")] == ["too_long"] * 12


def test_a_checkpoints_own_code_is_never_run(ask, tiny, tmp_path):
    own = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    folder = changed(tiny, tmp_path / "model", "config.json", model_type="own", auto_map=own)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "never runs" in ask(folder).stderr
    assert "no such setting" in ask(folder, "--param", "trust_remote_code=true").stderr
    assert not (tmp_path / "ran").exists()


def test_a_folder_that_cannot_be_used_is_named(ask, tiny, tmp_path):
    folder = changed(tiny, tmp_path / "model", "config.json")
    assert "no such folder" in ask(tmp_path / "nowhere").stderr
    assert (
        "lacks weights" in ask(changed(tiny, tmp_path / "deeper", "config.json", num_hidden_layers=3)).stderr
    )
    (folder / "model.safetensors").write_text("damaged")
    assert ask(folder).returncode == 2
    for name, cause in (("chat_template.jinja", "no chat template"), ("config.json", "config.json")):
        (folder / name).unlink()
        result = ask(folder)
        assert (result.returncode, cause in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("tail", "text", "parts"),
    [
        ("[assistant]", "7", ("", "7")),
        ("[assistant]", "<think>hm</think>7", ("hm", "7")),
        ("[assistant]<think>\n", "hm</think>7", ("hm", "7")),
        ("[assistant]<think>\n", "perhaps 7", ("perhaps 7", "")),
        ("[assistant]<think>\n\n</think>\n\n", "7", ("", "7")),
    ],
)
def test_thinking_is_stored_apart(tail, text, parts):
    from benchfck.measuring.run.providers.local import split_thinking

    assert split_thinking(tail, text) == parts


@pytest.mark.optin
def test_smollm2_is_measured_killed_and_resumed(call, direct, tmp_path):
    replies = tmp_path / "run/responses.jsonl"
    args = ["measure", direct.folder, "-o", tmp_path, "--api", "transformers", "--adaptive", "10"]
    args += ["--model", "HuggingFaceTB/SmolLM2-135M-Instruct"]
    with subprocess.Popen([sys.executable, "-m", "benchfck", *args]) as process:
        while process.poll() is None and not (replies.exists() and replies.stat().st_size):
            time.sleep(0.05)
        process.kill()
    before = replies.read_bytes().rpartition(b"\n")[0]
    assert (process.returncode, call(*args).returncode) == (-9, 0)
    assert replies.read_bytes().startswith(before)
    assert set(outcomes(tmp_path / "run", "strict_exact").values()) <= {"correct", "wrong"}
    assert len(json.loads((tmp_path / "run/run.json").read_text())["revision"]) == 40
    assert "10 choices" in verify_run(tmp_path / "run")
