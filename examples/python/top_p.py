"""Top-p sampling: draws each row's token from the fewest that together have probability p."""

import torch

import stridewise as sw


def sample(logits: torch.Tensor, p: float) -> torch.Tensor:
    """On a GPU nothing here waits, so it can be captured in a graph with the rest of a model."""
    chances, tokens = sw.sort_with_indices(logits.float().softmax(-1), descending=True)
    before = sw.scan(chances, "sum", exclusive=True)
    kept = chances * (before < p)
    # The winner of a race between exponential clocks is a draw by their rates.
    _, winner = sw.top_k(kept / torch.empty_like(kept).exponential_(), 1)
    drawn: torch.Tensor = sw.take_along_axis(tokens, winner, check=False)
    return drawn.squeeze(-1)


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    logits = (4 * torch.randn(64, 50_257, device=device)).bfloat16()
    tokens = sample(logits, 0.9)

    chances = logits.float().softmax(-1)
    likelier = chances * (chances > chances.gather(-1, tokens[:, None]))
    assert (likelier.sum(-1) < 0.9001).all()
    print(f"sampled on {device}: {tokens[:8].tolist()} ...")


if __name__ == "__main__":
    main()
