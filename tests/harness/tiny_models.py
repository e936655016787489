"""Checkpoints with random weights, and what transformers alone makes of them."""

import json
import shutil

import tokenizers
import torch
import transformers

TEMPLATE = (
    "{% for m in messages %}[{{ m['role'] }}]{{ m['content'] }}<end>{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
SIZES = {"hidden_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2, "max_position_embeddings": 4096}
LLAMA = {"intermediate_size": 64, "num_key_value_heads": 2}


def tiny_checkpoint(folder, kind="llama", *, merges=(), marks="$A", template=TEMPLATE, **more):
    """The weights are large enough that every token of a prompt bears on the reply. A token is a letter."""
    letters = ["<end>", "<start>", *map(chr, range(10, 127)), *(left + right for left, right in merges)]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({w: n for n, w in enumerate(letters)}, list(merges)))
    core.decoder = tokenizers.decoders.Fuse()
    core.post_processor = tokenizers.processors.TemplateProcessing(
        marks, special_tokens=[("<end>", 0), ("<start>", 1)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>")
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    sizes = SIZES | (LLAMA if kind in ("llama", "mistral") else {}) | more
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(letters), initializer_range=0.5, bos_token_id=1, eos_token_id=0, **sizes
    )
    torch.manual_seed(1)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def changed(checkpoint, folder, name, **fields):
    shutil.copytree(checkpoint, folder, dirs_exist_ok=True)
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | fields))
    return folder


class Reference:
    """One prompt at a time, with no padding and no shared cache."""

    def __init__(self, folder):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder)

    def tokens(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def chat(self, task):
        return self.tokenizer.apply_chat_template(
            task.conversation, tokenize=False, continue_final_message=True
        )

    def reply(self, text, limit):
        tokens = torch.tensor([self.tokens(text)])
        self.model(input_ids=tokens[:, :1])  # or dynamic rotary embeddings would recall an earlier prompt
        output = self.model.generate(
            input_ids=tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=limit,
            tokenizer=self.tokenizer,
        )
        written = getattr(output, "sequences", output)[0, tokens.shape[1] :]
        return self.tokenizer.decode(written).removesuffix("<end>")

    def logprob(self, tokens, count):
        """Of the last `count` tokens."""
        with torch.no_grad():
            self.model(input_ids=torch.tensor([tokens[:1]]))
            chances = self.model(input_ids=torch.tensor([tokens])).logits[0].log_softmax(-1)
        return sum(chances[place - 1, tokens[place]].item() for place in range(-count, 0))
