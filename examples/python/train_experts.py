"""Times a training step of a mixture-of-experts layer, routed by our functions and by PyTorch's."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

import stridewise as sw

CHOICES = 2

# From each token's scores for the experts. It gives the gate and the expert of each choice, the
# order that groups the choices by expert, and where each expert's start in that order.
Router = Callable[[Tensor], tuple[Tensor, Tensor, Tensor, Tensor]]


def routed_by_us(scores: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    gates, experts = (each.flatten() for each in sw.top_k(scores, CHOICES))
    ordered, order = sw.sort_with_indices(experts)
    starts = sw.searchsorted(ordered, torch.arange(scores.shape[1], device=scores.device))
    return gates, experts, order, starts


def routed_by_pytorch(scores: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    gates, experts = (each.flatten() for each in scores.topk(CHOICES))
    ordered, order = experts.sort(stable=True)
    starts = torch.searchsorted(ordered, torch.arange(scores.shape[1], device=scores.device))
    return gates, experts, order, starts


def loss_of(route: Router, x: Tensor, router: Tensor, up: Tensor, down: Tensor) -> Tensor:
    """Each expert has rows for twice its share. Choices beyond those go to a last, idle row."""
    count, capacity = len(up), 2 * CHOICES * len(x) // len(up)
    gates, experts, order, starts = route((x @ router).softmax(-1))
    chosen, tokens = experts[order], order // CHOICES
    ranks = torch.arange(len(order), device=x.device) - starts[chosen]
    slots = torch.where(ranks < capacity, chosen * capacity + ranks, count * capacity)

    rows = x.new_zeros(count * capacity + 1, x.shape[1]).index_put((slots,), x[tokens])
    hidden = torch.nn.functional.gelu(rows[:-1].unflatten(0, (count, capacity)) @ up)
    outputs = torch.nn.functional.pad((hidden @ down).flatten(0, 1), (0, 0, 0, 1))
    return x.index_add(0, tokens, outputs[slots] * gates[order, None]).square().mean()


def train(route: Router, given: list[Tensor], compiles: bool) -> tuple[list[Tensor], float]:
    """The first step's loss and gradients, and the milliseconds of a step."""
    x, *weights = tensors = [each.clone().requires_grad_() for each in given]
    forward = torch.compile(loss_of, fullgraph=True) if compiles else loss_of
    optimiser = torch.optim.SGD(weights, lr=0.01)
    first: list[Tensor] = []
    seconds: list[float] = []
    while len(seconds) < 5 or sum(seconds[2:]) < 0.5:
        start = time.perf_counter()
        loss = forward(route, x, *weights)
        loss.backward()
        if not first:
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
