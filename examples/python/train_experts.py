"""Times a training step of a mixture-of-experts layer, routed by our functions and by PyTorch's."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

import stridewise as sw

CHOICES = 2

# From the tokens, the router's scores and the experts, to the layer's output.
Layer = Callable[[Tensor, Tensor, Callable[[Tensor], Tensor]], Tensor]


def slots_of(experts: Tensor, order: Tensor, starts: Tensor, capacity: int) -> Tensor:
    """For each choice in sorted order, its row in the experts' buffer. The last takes overflows."""
    chosen = experts[order]
    ranks = torch.arange(len(order), device=order.device) - starts[chosen]
    return torch.where(ranks < capacity, chosen * capacity + ranks, len(starts) * capacity)


def routed_by_us(x: Tensor, scores: Tensor, run_experts: Callable[[Tensor], Tensor]) -> Tensor:
    count, capacity = scores.shape[1], 2 * CHOICES * len(x) // scores.shape[1]
    gates, experts = (each.flatten() for each in sw.top_k(scores, CHOICES))
    order = sw.argsort(experts)
    starts = sw.scan(sw.bincount(experts, length=count, check=False), "sum", exclusive=True)
    slots, tokens = slots_of(experts, order, starts, capacity), order // CHOICES

    rows = sw.take(x, tokens, 0, check=False)
    empty = x.new_zeros(count * capacity + 1, x.shape[1])
    outputs = run_experts(sw.scatter(empty, slots, rows, inplace=False, check=False))
    weighted = sw.take(outputs, slots, 0, check=False) * gates[order, None]
    mixed: Tensor = sw.scatter(x, tokens, weighted, "sum", inplace=False, check=False)
    return mixed


def routed_by_pytorch(x: Tensor, scores: Tensor, run_experts: Callable[[Tensor], Tensor]) -> Tensor:
    count, capacity = scores.shape[1], 2 * CHOICES * len(x) // scores.shape[1]
    gates, experts = (each.flatten() for each in scores.topk(CHOICES))
    ordered, order = experts.sort(stable=True)
    starts = torch.searchsorted(ordered, torch.arange(count, device=x.device))
    slots, tokens = slots_of(experts, order, starts, capacity), order // CHOICES

    empty = x.new_zeros(count * capacity + 1, x.shape[1])
    outputs = run_experts(empty.index_put((slots,), x[tokens]))
    return x.index_add(0, tokens, outputs[slots] * gates[order, None])


def loss_of(layer: Layer, x: Tensor, router: Tensor, up: Tensor, down: Tensor) -> Tensor:
    def run_experts(rows: Tensor) -> Tensor:
        hidden = torch.nn.functional.gelu(rows[:-1].unflatten(0, (len(up), -1)) @ up)
        return torch.nn.functional.pad((hidden @ down).flatten(0, 1), (0, 0, 0, 1))

    return layer(x, (x @ router).softmax(-1), run_experts).square().mean()


def train(layer: Layer, given: list[Tensor], compiles: bool) -> tuple[list[Tensor], float]:
    """The first step's loss and gradients, and the milliseconds of a step."""
    x, *weights = tensors = [each.clone().requires_grad_() for each in given]
    forward = torch.compile(loss_of, fullgraph=True) if compiles else loss_of
    optimiser = torch.optim.SGD(weights, lr=0.1)
    first, seconds = [], []
    for step in range(12):
        start = time.perf_counter()
        loss = forward(layer, x, *weights)
        loss.backward()
        if step == 0:
            first = [loss.detach(), *(each.grad.clone() for each in tensors)]
        optimiser.step()
        optimiser.zero_grad()
        loss.item()
        seconds.append(time.perf_counter() - start)
    return first, 1e3 * statistics.median(seconds[2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=16384)
    parser.add_argument("--compile", action="store_true", help="with torch.compile")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    experts, width = 64, 128
    if options.tokens < experts:
        parser.error(f"--tokens must be at least {experts}")

    torch.manual_seed(0)
    shapes = (width, experts), (experts, width, 2 * width), (experts, 2 * width, width)
    given = [torch.randn(options.tokens, width), *(torch.randn(s) / s[-2] ** 0.5 for s in shapes)]
    given = [each.to(options.device) for each in given]
    ours, our_time = train(routed_by_us, given, options.compile)
    theirs, their_time = train(routed_by_pytorch, given, options.compile)
    for own, other in zip(ours, theirs, strict=True):
        assert (own - other).abs().max() <= 1e-4 * other.abs().max(), "the layers disagree"
    print(f"the loss and the gradients agree, for {options.tokens} tokens on {options.device}")
    gain = their_time / our_time
    print(
        f"a step takes {our_time:.2f} ms, and {their_time:.2f} ms alone: {gain:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
