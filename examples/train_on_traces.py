"""Teach a tiny model to run programs: fine-tune it on worked traces, take a few GRPO steps, and measure it.

    pip install torch trl
    HF_HUB_DISABLE_TELEMETRY=1 python examples/train_on_traces.py out/training

It runs on the CPU and downloads nothing. docs/training.md has what one run measured.
"""

import argparse
import json
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import torch
from datasets import Dataset
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import benchfck

TEST_SPEC = 'extends = "ladder"\nencodings = ["python"]\n[dials]\nwork = [2, 4, 8]\n'
BATCH, LONGEST_REPLY = 32, 160


def train_tokenizer(texts):
    """Every number is one token, and each line of the fixed instructions shrinks to a few."""
    tokenizer = Tokenizer(models.BPE())
    pieces = pre_tokenizers.Split(Regex(r"\d+|\b[a-z]\b|\n"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pieces, pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, special_tokens=["<end>"], show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<end>", pad_token="<end>")


def new_model(tokenizer):
    ends = {
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": tokenizer.eos_token_id,
        "bos_token_id": None,
    }
    shape = {"hidden_size": 96, "intermediate_size": 256, "num_hidden_layers": 3, "num_attention_heads": 4}
    return LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), tie_word_embeddings=True, **shape, **ends))


def measure(model, tokenizer, suite, out):
    """Prints how many tasks of each tier the model answers rightly."""

    def respond(prompt):
        asked = tokenizer(prompt, return_tensors="pt")
        tokens = model.generate(**asked, max_new_tokens=LONGEST_REPLY, do_sample=False, use_cache=True)
        return tokenizer.decode(tokens[0, asked.input_ids.shape[1] :], skip_special_tokens=True)

    model.eval()
    benchfck.run_suite(suite, out, respond=respond, model=out.name)
    tier_of = {task.task_id: task.tier for task in suite}
    scores = map(json.loads, (out / "scores.jsonl").read_text(encoding="utf-8").splitlines())
    right = Counter(
        tier_of[s["task_id"]] for s in scores if s["parser"] == "permissive_extract" and s["correct"]
    )
    tiers = [
        f"tier {tier}: {right[tier]}/{total}" for tier, total in sorted(Counter(tier_of.values()).items())
    ]
    print(f"{out.name}, after {time.process_time():.0f} s of CPU:", *tiers, sep="  ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="a new folder for the test suite, the runs and the model")
    parser.add_argument("--traces", type=int, default=20_000)
    parser.add_argument("--sft-steps", type=int, default=1_700)
    parser.add_argument("--grpo-steps", type=int, default=20)
    parser.add_argument("--test-programs", type=int, default=48)
    options = parser.parse_args()
    options.out.mkdir(parents=True)
    set_seed(0)
    torch.set_num_threads(1)

    spec = options.out / "lowest-rungs.toml"
    spec.write_text(TEST_SPEC, encoding="utf-8")
    suite = benchfck.compile_suite(spec, options.out / "test", seed="unseen", count=options.test_programs)
    stream = iter(benchfck.TaskStream(spec, seed=1, difficulty=[1, 2, 3], avoid=suite))
    traces = [{"prompt": t.prompt, "completion": t.solution} for t in islice(stream, options.traces)]
    tokenizer = train_tokenizer(text for row in traces[:5_000] for text in row.values())
    model = new_model(tokenizer)
    measure(model, tokenizer, suite, options.out / "untrained")

    common = {
        "output_dir": options.out / "trainer",
        "per_device_train_batch_size": BATCH,
        "use_cpu": True,
        "bf16": False,
        "gradient_checkpointing": False,
        "save_strategy": "no",
        "report_to": "none",
        "disable_tqdm": True,
    }
    sft = SFTConfig(
        **common, max_steps=options.sft_steps, learning_rate=3e-3, warmup_steps=50, logging_steps=200
    )
    SFTTrainer(model, sft, train_dataset=Dataset.from_list(traces), processing_class=tokenizer).train()
    measure(model, tokenizer, suite, options.out / "fine-tuned")

    grpo = GRPOConfig(
        **common,
        max_steps=options.grpo_steps,
        num_generations=8,
        max_completion_length=LONGEST_REPLY,
        learning_rate=2e-5,
        logging_steps=5,
    )
    rows = Dataset.from_list([task.row() for task in islice(stream, options.grpo_steps * BATCH // 8)])
    GRPOTrainer(model, benchfck.reward, grpo, train_dataset=rows, processing_class=tokenizer).train()
    measure(model, tokenizer, suite, options.out / "after-grpo")
    model.save_pretrained(options.out / "model")
    tokenizer.save_pretrained(options.out / "model")


if __name__ == "__main__":
    main()
