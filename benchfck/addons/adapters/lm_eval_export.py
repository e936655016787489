"""Writing a task folder for lm-evaluation-harness's `--include_path`."""

import json
from pathlib import Path

from benchfck.base.errors import ANOTHER_FOLDER, InputError
from benchfck.measuring.run.store.run_writer import refuse_frozen_folder
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS

TAG = "benchfck"
MAX_OUTPUT_TOKENS = 4096

_HEADER = "# Written by `benchfck export lm-eval`, which replaces this file.\n"
_HOOKS = "from benchfck._integrations.lm_eval_hooks import answer, load, prompt, score, share  # noqa: F401\n"
_TASK = """\
task: {name}
tag: {tag}
custom_dataset: !function benchfck_hooks.load
dataset_kwargs: {source}
test_split: test
num_fewshot: 0
output_type: generate_until
doc_to_text: !function benchfck_hooks.prompt
doc_to_target: !function benchfck_hooks.answer
process_results: !function benchfck_hooks.score
generation_kwargs:
  until: []  # the default, a blank line, would cut a reply short
  max_gen_toks: {output_tokens}
metric_list:
  - {{metric: strict_exact, aggregation: !function benchfck_hooks.share , higher_is_better: true}}
  - {{metric: permissive_extract, aggregation: !function benchfck_hooks.share , higher_is_better: true}}
  - {{metric: unparsed, aggregation: !function benchfck_hooks.share , higher_is_better: false}}
metadata:
  version: {version}
"""


def export_tasks(suite: FrozenSuite, folder: Path) -> str:
    """One task for each family and encoding. Returns what to tell the user."""
    suite.path(KEYS)
    files, longest = {"benchfck_hooks.py": _HOOKS}, 0
    conversations = [name for name, template in suite.templates.items() if template.is_conversation]
    no_turns = "lm-eval takes a prompt as one message, and these are conversations: "
    no_turns += ", ".join(conversations)
    if len(conversations) == len(suite.templates):
        raise InputError(f"{suite.folder}: {no_turns}\n  hint: use `benchfck run`, or Inspect AI")
    for task in suite.index():
        if task.template_id in conversations:
            continue
        longest = max(longest, task.prompt_tokens)
        name = "_".join(filter(None, (TAG, task.family, task.encoding, task.twin and f"twin_{task.twin}")))
        if f"{name}.yaml" not in files:
            source = {"suite_path": str(suite.folder.resolve()), "suite_id": suite.suite_id}
            source |= {"family": task.family, "encoding": task.encoding, "twin": task.twin}
            files[f"{name}.yaml"] = _TASK.format(
                name=name,
                tag=TAG,
                source=json.dumps(source, ensure_ascii=False),
                output_tokens=MAX_OUTPUT_TOKENS,
                version=json.dumps(suite.suite_id[:12]),
            )
    _replace_files(folder, files, suite)
    left_out = f"left out some templates: {no_turns}\n" if conversations else ""
    return (
        f"{left_out}"
        f"wrote {len(files) - 1} tasks; run them with: lm_eval --include_path {folder} --tasks {TAG} ...\n"
        f"the longest prompt has {longest:,} tokens; set max_length above that plus the output limit "
        f"of {MAX_OUTPUT_TOKENS:,}\n"
        "one prompt that the server refuses as too long ends the run, with no results\n"
        "for a server, also put timeout=3600 in --model_args: lm-eval gives up on a reply after 300 s"
    )


def _replace_files(folder: Path, files: dict[str, str], suite: FrozenSuite) -> None:
    hint = ANOTHER_FOLDER
    refuse_frozen_folder(folder, suite)
    folder.mkdir(parents=True, exist_ok=True)
    earlier = [
        path
        for path in folder.glob(f"{TAG}_*")
        if path.is_file() and path.read_bytes().startswith(_HEADER.encode())
    ]
    for name in files:
        if (folder / name).exists() and folder / name not in earlier:
            raise InputError(f"{folder / name}: benchfck did not write this file, so it is left alone{hint}")
    for path in earlier:  # another suite's tasks would run under the same tag
        path.unlink()
    for name, text in files.items():
        (folder / name).write_bytes((_HEADER + text).encode())
