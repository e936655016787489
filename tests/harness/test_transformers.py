"""`--api transformers`. These need torch and transformers; the last also downloads SmolLM2-135M-Instruct."""

import json
import subprocess
import sys
import time

import pytest
from harness.small import lines, outcomes

from benchfck.measuring.run.scoring.verify_run import verify_run

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tiny_models = pytest.importorskip("harness.tiny_models")
Reference, changed, tiny_checkpoint = tiny_models.Reference, tiny_models.changed, tiny_models.tiny_checkpoint
pytestmark = pytest.mark.slow

LIMIT = 6
PREFILL = '{"output": ['


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def ask(call, direct, run, monkeypatch):
    # Random letters pass for working.
    monkeypatch.setattr("benchfck.measuring.run.thinking_watch._MOST_OF_THEM", 99)
    return lambda model, *more: call(
        "run", direct.folder, "-o", run, "--api", "transformers", "--model", model, *more
    )


@pytest.fixture
def answered(ask, direct, run):
    """Runs a model, and gives each reply with its task and the text of its key."""

    def answered(model, *more):
        result = ask(model, "--max-tokens", 16, *more)
        assert result.returncode == 0, result.stderr
        tasks = {task.task_id: task for task in direct.tasks()}
        return [
            (reply, tasks[reply["task_id"]], direct.key(reply["task_id"]).answer.removeprefix(PREFILL))
            for reply in lines(run / "responses.jsonl")
        ]

    return answered


def assert_as_alone(replies, reference):
    for reply, task, key in replies:
        text = reference.chat(task)
        torch.manual_seed(reply["request"].get("torch_seed", 0))
        assert reply["response"] == reference.reply(text, 16)
        expected = reference.logprob(reference.tokens(text + key), len(key))
        assert reply["key_logprob"] == pytest.approx(expected, abs=0.01)
    assert len({reply["response"] for reply, _, _ in replies}) > 1
    assert len({reply["usage"]["prompt_tokens"] for reply, _, _ in replies}) > 1


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"use_cache": False},
        {"cache_implementation": "static"},
        {"cache_implementation": "hybrid"},
        {"do_sample": True, "temperature": 2.0, "top_p": 0.9},
        {"repetition_penalty": 3.0},
        {"no_repeat_ngram_size": 2},
        {"num_beams": 2},
        {"num_beams": 2, "num_return_sequences": 2},
        {"min_length": 900, "eos_token_id": [0], "sequence_bias": [[[0], 9.0]]},
        {"suppress_tokens": list(range(2, 60))},
        {"stop_strings": ["a", "e", "Z"]},
        {"prompt_lookup_num_tokens": 2},
        {"prefill_chunk_size": 200},
        {"guidance_scale": 2.0},
        {"return_dict_in_generate": True, "output_scores": True},
        {"max_length": 20, "max_new_tokens": 2},
    ],
    ids=lambda settings: "-".join(settings) or "none",
)
def test_replies_equal_a_plain_generate_under_a_checkpoints_settings(answered, tiny, tmp_path, settings):
    folder = changed(tiny, tmp_path / "model", "generation_config.json", **settings)
    if "use_cache" in settings:
        folder = changed(folder, tmp_path / "trained", "config.json", **settings)
    assert_as_alone(answered(folder, "--key-probability", "--limit", 6), Reference(folder))


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("mistral", {"sliding_window": 300}),
        ("gpt2", {}),
        ("gpt_neo", {"attention_types": [[["global", "local"], 1]], "window_size": 30}),
        ("bloom", {}),
        ("mpt", {"max_seq_len": 4096}),
        ("mamba", {}),
        (
            "llama",
            {"max_position_embeddings": 200, "rope_parameters": {"rope_type": "dynamic", "factor": 8.0}},
        ),
        ("llama", {"max_position_embeddings": 200, "rope_parameters": {"rope_type": "yarn", "factor": 8.0}}),
    ],
)
def test_replies_equal_a_plain_generate_in_other_architectures(answered, tmp_path, kind, config):
    folder = tiny_checkpoint(tmp_path / "model", kind, **config)
    replies = answered(folder, "--key-probability", "--limit", 6)
    assert all(reply["usage"]["prompt_tokens"] > 300 for reply, _, _ in replies)
    assert_as_alone(replies, Reference(folder))


def test_sampling_is_seeded_and_recorded(ask, answered, tiny, run, tmp_path):
    folder = changed(tiny, tmp_path / "model", "generation_config.json", do_sample=True, temperature=3.0)

    def texts(*more):
        replies = answered(folder, "--repeats", 2, *more)
        run.rename(tmp_path / "-".join(map(str, more)))
        assert all(
            (r["request"]["do_sample"], r["request"]["temperature"]) == (True, 3) for r, _, _ in replies
        )
        return {(reply["task_id"], reply["repeat"]): reply["response"] for reply, _, _ in replies}

    state = torch.get_rng_state()
    first = texts("--concurrency", 4)
    assert torch.equal(state, torch.get_rng_state())
    assert len(set(first.values())) == 24
    answered(folder, "--repeats", 2, "--limit", 3)
    assert texts("--concurrency", 1) == first != texts("--param", "seed=1")


@pytest.mark.parametrize(
    ("marks", "start", "flags"),
    [("$A", [], []), ("<start> $A", [1], ["--plain"]), ("<start> $A <end>", [1], [])],
)
def test_plain_text_has_the_start_token_and_no_end_token(answered, run, tmp_path, marks, start, flags):
    """A checkpoint with no chat template needs no flag."""
    folder = tiny_checkpoint(
        tmp_path / "model", marks=marks, template=tiny_models.TEMPLATE if flags else None
    )
    reference = Reference(folder)
    for reply, task, key in answered(folder, "--key-probability", "--limit", 3, *flags):
        tokens = start + reference.tokens(f"{task.prompt}\n\n{PREFILL}")
        assert reply["usage"]["prompt_tokens"] == len(tokens)
        expected = reference.logprob(tokens + reference.tokens(key), len(key))
        assert reply["key_logprob"] == pytest.approx(expected, abs=0.01)
    assert json.loads((run / "run.json").read_text())["plain"] is True


@pytest.mark.parametrize("prefill", [True, False])
def test_a_token_that_is_partly_the_keys_counts_whole(answered, tmp_path, prefill):
    """`[1` joins the prefill to some keys, and `}` takes the line end after it."""
    folder = tiny_checkpoint(tmp_path / "model", merges=[("[", "1"), ("}", "\n")], template=None)
    reference, merged = Reference(folder), set()
    for reply, task, key in answered(folder, "--key-probability", *([] if prefill else ["--no-prefill"])):
        merged.add(key[0] == "1")
        tokens = reference.tokens(f"{task.prompt}\n\n{PREFILL}{key}\n")
        count = len(key) if prefill else len(reference.tokens(PREFILL + key))
        assert reply["key_logprob"] == pytest.approx(reference.logprob(tokens, count), abs=0.01)
        sent = f"{task.prompt}\n\n{PREFILL}" if prefill else task.prompt
        assert reference.reply(sent, 16).startswith(reply["response"])
    assert merged == {True, False}


def test_a_model_is_stopped_where_its_answer_ends(ask, tiny, run, tmp_path):
    """This one writes `7]}` after any bracket, and would then go on."""
    seven, bracket, brace, opening, letter = Reference(tiny).tokens("7]}[x")
    chain = [[opening, seven], [seven, bracket], [bracket, brace], [brace, letter], [letter, opening]]
    biased = changed(tiny, tmp_path / "m", "generation_config.json", sequence_bias=[[p, 99.0] for p in chain])
    assert Reference(biased).reply(PREFILL, 6) == "7]}x[7"
    assert ask(biased, "--plain", "--limit", 2).returncode == 0
    replies = lines(run / "responses.jsonl")
    assert {(r["response"], r["finish_reason"], r["usage"]["completion_tokens"]) for r in replies} == {
        ("7]}", "stop", 3)
    }


def test_a_checkpoint_that_diverged_has_no_key_probability(ask, tiny, tmp_path):
    model = Reference(folder := changed(tiny, tmp_path / "model", "config.json")).model
    torch.nn.init.constant_(model.lm_head.weight, torch.nan)
    model.save_pretrained(folder)
    result = ask(folder, "--key-probability")
    assert (result.returncode, "are not numbers" in result.stderr) == (1, True)


def test_a_chat_template_can_be_given_as_text(ask, run, tmp_path):
    folder = tiny_checkpoint(tmp_path / "model", template=None)
    assert ask(folder, "--limit", 1, "--param", f"chat_template={tiny_models.TEMPLATE}").returncode == 0
    assert "plain" not in json.loads((run / "run.json").read_text())


@pytest.mark.parametrize("method", ["LoraConfig", "PromptTuningConfig"])
def test_an_adapter_is_applied_and_its_base_is_frozen(ask, answered, tiny, run, tmp_path, method):
    peft = pytest.importorskip("peft")
    base = changed(tiny, tmp_path / "base", "config.json")
    options = {"init_lora_weights": False} if method == "LoraConfig" else {"num_virtual_tokens": 8}
    reference, config = Reference(base), getattr(peft, method)(task_type="CAUSAL_LM", **options)
    reference.model = peft.get_peft_model(reference.model, config).eval()
    reference.model.save_pretrained(tmp_path / "adapter")
    if method == "LoraConfig":  # some trainers save the base's config beside it
        reference.model.config.save_pretrained(tmp_path / "adapter")
    replies = answered(tmp_path / "adapter", "--key-probability", "--limit", 6)
    assert_as_alone(replies, reference)
    with pytest.raises(AssertionError):
        assert_as_alone(replies, Reference(base))
    changed(tiny, base, "config.json", rms_norm_eps=0.1)
    assert "revision was" in ask(tmp_path / "adapter", "--key-probability", "--max-tokens", 16).stderr
    base.rename(tmp_path / "moved")
    assert f"{base}, the base model that" in ask(tmp_path / "adapter").stderr


def test_an_adapter_that_lacks_weights_is_refused(ask, tiny, tmp_path):
    peft = pytest.importorskip("peft")
    peft.get_peft_model(Reference(tiny).model, peft.LoraConfig()).save_pretrained(tmp_path / "saved")
    folder = changed(tmp_path / "saved", tmp_path / "a", "adapter_config.json", target_modules=["k_proj"])
    result = ask(folder)
    assert (result.returncode, "missing adapter keys" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("kind", "architecture", "words"),
    [
        ("t5", "T5ForConditionalGeneration", "an encoder-decoder model"),
        ("bart", "BartForConditionalGeneration", "an encoder-decoder model"),
        ("bert", "BertForMaskedLM", "BertForMaskedLM"),
        ("llama", "LlamaForSequenceClassification", "LlamaForSequenceClassification"),
        ("bert", "BertModel", "BertModel"),
        ("vit", "ViTModel", "ViTModel"),
    ],
)
def test_a_model_of_another_kind_is_named(ask, tmp_path, kind, architecture, words):
    transformers.AutoConfig.for_model(kind, architectures=[architecture]).save_pretrained(tmp_path / "model")
    result = ask(tmp_path / "model")
    assert (result.returncode, words in result.stderr, "only a causal" in result.stderr) == (2, True, True)


def test_the_hint_for_want_of_memory_resumes_the_run(ask, tiny, run, monkeypatch):
    def fail(*_, **__):
        raise torch.OutOfMemoryError

    assert ask(tiny, "--limit", 1).returncode == 0
    with monkeypatch.context() as patch:
        patch.setattr(transformers.LlamaForCausalLM, "generate", fail)
        assert "--param device_map=auto" in ask(tiny).stderr
    assert ask(tiny, "--param", "device_map=auto").returncode == 0
    assert [r["request"].get("device_map") for r in lines(run / "responses.jsonl")] == [None] + ["auto"] * 11
    assert "all agree" in verify_run(run)


def test_the_examples_are_read_once_and_the_prefill_is_continued(ask, tiny, direct, run, monkeypatch):
    read, embed = [], torch.nn.Embedding.forward
    monkeypatch.setattr(
        torch.nn.Embedding, "forward", lambda self, ids: read.append(ids.numel()) or embed(self, ids)
    )
    assert ask(tiny, "--max-tokens", LIMIT, "--key-probability").returncode == 0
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
    assert "serve a GGUF file" in ask(folder / "model.safetensors").stderr
    for pattern, cause in (("tokenizer*", "tokenizer"), ("config.json", "no config.json")):
        for path in folder.glob(pattern):
            path.unlink()
        result = ask(folder)
        assert (result.returncode, cause in result.stderr) == (2, True)
    untokenized = tiny_checkpoint(tmp_path / "gpt2", "gpt2")
    for path in untokenized.glob("tokenizer*"):
        path.unlink()
    assert "it has no tokenizer" in ask(untokenized).stderr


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
