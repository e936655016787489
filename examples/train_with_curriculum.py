"""Move a small model's direct horizon with a curriculum, beside uniform sampling for the same steps.

    pip install ".[transformers]" trl
    HF_HUB_DISABLE_TELEMETRY=1 python examples/train_with_curriculum.py out/training

It runs on one core, in about 20 minutes.
"""

import argparse
import time
import warnings
from collections import Counter
from pathlib import Path

import torch
from datasets import IterableDataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

import benchfck

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SPEC = 'extends = "ladder-depth"\nencodings = ["python"]\n[dials]\ndepth = [1, 2, 3, 4]\n'
TIERS = [1, 2, 3, 4]
TASKS_A_STEP, FROZEN_LAYERS = 4, 12
# A chat template that leaves out the worked examples, which would make training cost ten times as much.
LAST_TURN = "{% for m in messages[-2:] %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"


def tokens_of(task, tokenizer):
    prompt = tokenizer.apply_chat_template(
        task.messages, chat_template=LAST_TURN, tokenize=False, continue_final_message=True
    )
    reply = task.answer.removeprefix(task.messages[-1]["content"]) + tokenizer.eos_token
    return tokenizer.encode(prompt), tokenizer.encode(reply)


def train(tasks, record, steps, out):
    """Fine-tunes on the answers. `record` is told whether the model had each one right beforehand."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    for part in (model.model.embed_tokens, *model.model.layers[:FROZEN_LAYERS]):
        part.requires_grad_(False)
    given, trained_on = {}, Counter()

    def rows():
        for task in tasks:
            prompt, reply = tokens_of(task, tokenizer)
            given[*prompt, *reply] = task
            yield {"input_ids": prompt + reply, "labels": [-100] * len(prompt) + reply}

    def grade(module, args, inputs, outputs):
        """A greedy reply is right if each token of the answer is the likeliest after those before it."""
        task = given[*inputs["input_ids"][0].tolist()]
        record([task.key], [float(outputs.is_top1.sum() == outputs.label_mask.sum())])
        trained_on[task.depth] += 1

    settings = SFTConfig(
        output_dir=out,
        max_steps=steps,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=TASKS_A_STEP,
        learning_rate=1.5e-4,
        warmup_steps=4,
        logging_steps=10,
        dataset_kwargs={"skip_prepare_dataset": True},
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    dataset = IterableDataset.from_generator(rows)
    trainer = SFTTrainer(model, settings, train_dataset=dataset, processing_class=tokenizer)
    model.register_forward_hook(grade, with_kwargs=True)
    started = time.process_time()
    trainer.train()
    trainer.save_model(out)
    print(f"{time.process_time() - started:.0f} s of CPU; tasks by depth: {dict(sorted(trained_on.items()))}")


def measure(model, suite, out):
    """On the prompts that it was trained on, and on the suite's whole conversations."""
    options = {"model": str(model), "api": "transformers", "temperature": 0, "max_tokens": 6}
    for name, settings in {"last-turn": {"chat_template": LAST_TURN}, "whole": None}.items():
        benchfck.run_suite(suite, out / name, param=settings, **options)
        for row in benchfck.horizons(out / name):
            print(out.name, name, *(f"{key}={row[key]}" for key in ("horizon", "low", "high", "status")))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="a new folder for the test suite, the models and their runs")
    parser.add_argument("--steps", type=int, default=90)
    parser.add_argument("--test-tasks", type=int, default=128)
    options = parser.parse_args()
    out = options.out
    out.mkdir(parents=True)
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", ".*may be cutting prompts")  # LAST_TURN does, on purpose

    spec = out / "test.toml"
    spec.write_text(SPEC, encoding="utf-8")
    suite = benchfck.compile_suite(spec, out / "test", seed="unseen", count=options.test_tasks)
    arguments = {"seed": 1, "difficulty": TIERS, "avoid": suite}

    curriculum = benchfck.Curriculum(spec, **arguments)
    train(curriculum, curriculum.record, options.steps, out / "curriculum-model")
    print("its last level:", curriculum.levels)
    measure(out / "curriculum-model", suite, out / "curriculum")

    uniform = benchfck.TaskStream(spec, **arguments)
    train(uniform, lambda keys, rewards: None, options.steps, out / "uniform-model")
    measure(out / "uniform-model", suite, out / "uniform")
    measure(MODEL, suite, out / "before")


if __name__ == "__main__":
    main()
