"""Generates text by top-p sampling with an unchanged model, with `accelerate_torch` and without."""

import argparse
import contextlib
import statistics
import time
from typing import Any

import torch
import transformers

import stridewise as sw

PROMPT = "The lighthouse stood at the end of a long spit of sand, and"


def generate(model: Any, prompts: torch.Tensor, length: int) -> tuple[torch.Tensor, float]:
    """The tokens, and the milliseconds that each step took."""
    torch.manual_seed(0)
    start = time.perf_counter()
    tokens = model.generate(
        prompts,
        attention_mask=torch.ones_like(prompts),
        do_sample=True,
        top_k=0,
        top_p=0.9,
        min_new_tokens=length,
        max_new_tokens=length,
        pad_token_id=model.config.eos_token_id,
    ).cpu()
    return tokens, 1e3 * (time.perf_counter() - start) / length


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--random", action="store_true", help="distilgpt2 with random weights")
    parser.add_argument("--texts", type=int, default=32)
    parser.add_argument("--tokens", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    if min(options.texts, options.tokens, options.repeats) < 1:
        parser.error("--texts, --tokens and --repeats must be at least 1")

    torch.manual_seed(0)
    if options.random:
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=6))
        prompt = torch.randint(model.config.vocab_size, (1, 14))
    else:
        model = transformers.AutoModelForCausalLM.from_pretrained(options.model)
        tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
        prompt = tokenizer(PROMPT, return_tensors="pt").input_ids
    model = model.to(options.device).eval()
    prompts = prompt.repeat(options.texts, 1).to(options.device)

    runs = []
    for _ in range(options.repeats):
        for context in contextlib.nullcontext, sw.accelerate_torch:
            with context():
                runs.append(generate(model, prompts, options.tokens))
    alone, ours = (statistics.median(step for _, step in runs[i::2]) for i in (0, 1))

    # A running sum that rounds another way can move a rare token across the edge of the top p.
    same = int((runs[0][0] == runs[1][0]).all(-1).sum())
    assert same >= 0.9 * options.texts, "the texts disagree"
    if not options.random:
        print(tokenizer.decode(runs[1][0][0]))
    weights = "random" if options.random else "real"
    print(
        f"{same} of {options.texts} texts are the same, on {options.device}, with {weights} weights"
    )
    print(f"a step takes {ours:.2f} ms, and {alone:.2f} ms alone: {alone / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
