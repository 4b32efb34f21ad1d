"""Counts the k-letter words of a genome, and prints the most frequent."""

import argparse
import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import stridewise as sw

BASES = "ACGT"
GAP = len(BASES)


def read_fasta(path: Path) -> NDArray[np.uint8]:
    """Numbers each base. Any other letter, and the start of each sequence, is a gap."""
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    letters = b"".join(b">" if line[:1] == b">" else line for line in text.upper().splitlines())
    codes = np.full(256, GAP, np.uint8)
    codes[list(BASES.encode())] = range(GAP)
    return codes[np.frombuffer(letters, np.uint8)]


def words(genome: NDArray[np.uint8], k: int) -> NDArray[np.uint64]:
    """Each window without a gap, at two bits a base."""
    count = max(len(genome) - k + 1, 0)
    packed, whole = np.zeros(count, np.uint64), np.ones(count, bool)
    for i in range(k):
        packed = packed << np.uint64(2) | genome[i : i + count]
        whole &= genome[i : i + count] != GAP
    kept: NDArray[np.uint64] = sw.compress(whole, packed)
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", nargs="?", type=Path, help="perhaps gzipped; without one, random")
    parser.add_argument("-k", type=int, default=11, choices=range(1, 33), metavar="1..32")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--check", action="store_true", help="compare a file's with NumPy's")
    arguments = parser.parse_args()
    k = arguments.k

    if arguments.fasta:
        genome = read_fasta(arguments.fasta)
    else:
        genome = np.random.default_rng(0).integers(GAP, size=10**6, dtype=np.uint8)
    kmers = words(genome, k)
    distinct, counts = sw.unique(kmers, return_counts=True, device=arguments.device)
    if arguments.check or not arguments.fasta:
        np.testing.assert_equal((distinct, counts), np.unique(kmers, return_counts=True))

    print(f"{len(kmers)} {k}-mers, {len(distinct)} distinct")
    for times, place in zip(*sw.top_k(counts, min(5, len(counts))), strict=True):
        word = int(distinct[place])
        print("".join(BASES[word >> 2 * i & 3] for i in reversed(range(k))), times)


if __name__ == "__main__":
    main()
