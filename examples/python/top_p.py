"""Top-p sampling: draws each row's token from the fewest that together have probability p."""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch

import stridewise as sw

TEXT = (
    "The lighthouse stood at the end of a long spit of sand, and every evening its keeper climbed "
    "the stairs to light the lamp. In winter the storms came in from the west, so that for weeks "
    "no boat could land. He kept a diary of the weather, the birds and the ships that passed, and "
    "when he died it was given to the library of the town."
)


def sample(logits: torch.Tensor, k: int, p: float, draws: torch.Tensor) -> torch.Tensor:
    """Only the `k` likeliest tokens count. `draws` has a uniform number from [0, 1) for each row.

    On a GPU nothing here waits, so it can be captured in a graph with the rest of a model.
    """
    scores, tokens = sw.top_k(logits, k)
    # This sum never falls, so the first place at which it passes a level is well defined.
    running = sw.scan(scores.float().softmax(-1), "sum")
    drawn: torch.Tensor = sw.take_along_axis(tokens, place_of(draws, running, p), check=False)
    return drawn.squeeze(-1)


def sample_in_pytorch(logits: torch.Tensor, k: int, p: float, draws: torch.Tensor) -> torch.Tensor:
    scores, tokens = logits.topk(k) if k < logits.shape[-1] else logits.sort(descending=True)
    running = scores.float().softmax(-1).cumsum(-1)
    return tokens.gather(-1, place_of(draws, running, p)).squeeze(-1)


def place_of(draws: torch.Tensor, running: torch.Tensor, p: float) -> torch.Tensor:
    """Where each draw falls in the running sum of the tokens that are kept."""
    last_kept = torch.searchsorted(running, running[:, -1:] * p)
    return torch.searchsorted(running, draws * running.gather(-1, last_kept))


def check(
    tokens: torch.Tensor, logits: torch.Tensor, k: int, p: float, draws: torch.Tensor
) -> None:
    """Each token must be PyTorch's, for a p and a draw that differ by no more than sums round.

    It compares scores, since PyTorch breaks ties in any order.
    """
    earliest, latest = (
        sample_in_pytorch(logits, k, min(p + slack, 1), (draws + slack).clamp(0, 1))
        for slack in (-1e-4, 1e-4)
    )
    most, score, least = logits.gather(-1, torch.stack([earliest, tokens, latest], -1)).T
    assert ((least <= score) & (score <= most)).all(), "the samplers disagree"


def logits_of_model(name: str) -> torch.Tensor:
    """A row for each token of the text: the model's scores for the one after it."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids[:, :64]
    with torch.no_grad():
        logits: torch.Tensor = AutoModelForCausalLM.from_pretrained(name)(tokens).logits[0]
    return logits


def milliseconds(work: Callable[[], torch.Tensor]) -> float:
    """The least of some runs, each until its result is on the host."""
    times: list[float] = []
    while len(times) < 3 or (len(times) < 100 and sum(times) < 0.1):
        start = time.perf_counter()
        work().cpu()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def compare(logits: torch.Tensor, k: int, p: float) -> None:
    given = (logits, k, p, torch.rand(len(logits), 1, device=logits.device))
    tokens = sample(*given)
    check(tokens, *given)
    same = int((tokens == sample_in_pytorch(*given)).sum())
    ours = milliseconds(lambda: sample(*given))
    theirs = milliseconds(lambda: sample_in_pytorch(*given))
    print(f"from the top {k}: {ours:.3f} ms, PyTorch {theirs:.3f} ms; {same} tokens are the same")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logits", nargs="?", help="a .npy file of rows; without one, a model's")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="needs `transformers`")
    parser.add_argument("-p", type=float, default=0.9)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    arguments = parser.parse_args()
    if not 0 < arguments.p <= 1:
        parser.error("p must be above 0, and at most 1")

    if arguments.logits:
        logits = torch.from_numpy(np.load(arguments.logits))
    else:
        logits = logits_of_model(arguments.model)
    logits = logits.reshape(-1, logits.shape[-1]).to(arguments.device)
    rows, length = logits.shape
    print(f"sampling {rows} rows of {length} logits on {logits.device}")
    torch.manual_seed(0)
    for k in (length, min(50, length)):
        compare(logits, k, arguments.p)


if __name__ == "__main__":
    main()
