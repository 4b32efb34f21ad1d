"""Routes tokens to a mixture of experts and back. On a GPU the whole layer is one CUDA graph."""

import argparse
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import stridewise as sw

TOKENS, WIDTH, EXPERTS = 2048, 64, 16
CHOICES = 2
# The most tokens that an expert takes. It drops the later ones.
CAPACITY = TOKENS * CHOICES // EXPERTS


def layer(tokens: torch.Tensor, logits: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """No shape depends on the data, so nothing has to wait for the GPU."""
    device = tokens.device
    scores, chosen = sw.top_k(logits, CHOICES)
    # The sort is stable, so each expert's tokens stay in order.
    experts, choices = sw.sort_with_indices(chosen, axis=None)
    offsets = sw.searchsorted(experts, torch.arange(EXPERTS + 1, device=device))

    places = offsets[:-1, None] + torch.arange(CAPACITY, device=device)
    is_used = places < offsets[1:, None]
    slots = sw.take(choices, places * is_used)
    owners = slots // CHOICES
    outputs = torch.bmm(sw.take(tokens, owners, axis=0), weights).relu()

    gates = sw.take(scores.softmax(-1), slots) * is_used
    mixed = torch.zeros_like(tokens)
    sw.scatter(mixed, owners, outputs * gates[..., None], "sum")
    return mixed


def in_numpy(tokens: NDArray[Any], logits: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    chosen = np.argsort(-logits, kind="stable")[:, :CHOICES]
    gates = np.exp(np.take_along_axis(logits, chosen, 1))
    gates /= gates.sum(1, keepdims=True)
    mixed = np.zeros_like(tokens)
    for expert in range(EXPERTS):
        owners, ranks = np.argwhere(chosen == expert)[:CAPACITY].T
        mixed[owners] += gates[owners, ranks, None] * (tokens[owners] @ weights[expert]).clip(0)
    return mixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    has_gpu = torch.cuda.is_available() and "cuda:0" in sw.devices()
    parser.add_argument("--device", type=torch.device, default="cuda" if has_gpu else "cpu")
    device = parser.parse_args().device

    torch.manual_seed(0)
    shapes = [(TOKENS, WIDTH), (TOKENS, EXPERTS), (EXPERTS, WIDTH, WIDTH)]
    inputs = [torch.randn(shape, device=device) for shape in shapes]
    mixed = layer(*inputs)  # cuBLAS cannot be started during a capture.
    graph = torch.cuda.CUDAGraph() if device.type == "cuda" else None
    if graph:
        with torch.cuda.graph(graph):
            mixed = layer(*inputs)

    for _ in range(3):
        for each in inputs:
            each.normal_()
        if graph:
            graph.replay()
        else:
            mixed = layer(*inputs)
        expected = in_numpy(*(each.cpu().numpy() for each in inputs))
        np.testing.assert_allclose(mixed.cpu().numpy(), expected, rtol=1e-4, atol=1e-4)
    how = "in one CUDA graph" if graph else "on the CPU"
    print(f"routed {TOKENS} tokens to {EXPERTS} experts and back {how}, as NumPy does")


if __name__ == "__main__":
    main()
