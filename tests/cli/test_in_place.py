"""Outputs that replace an input."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import saved

POINTS = np.float32([[0, 0, 9], [1, 1, 3], [2, 2, 5]]).tobytes()
COLUMN = ["--dtype", "float32", "--offset", 8, "--stride", 12]


def expect_refusal(stridewise, data, words, *flags, **options):
    assert words in stridewise.refusal(2, data, *flags, **options)
    assert stridewise.source.read_bytes() == data


@pytest.mark.parametrize(
    "part",
    [
        ["--offset", 8, "--stride", 12],
        ["--stride", 12, "--memory", "10M"],
        ["--offset", 4],
        ["--offset", 0, "--shape", 8],
        ["--offset", 36],
    ],
)
@pytest.mark.parametrize("verb", ["sort", "argsort"])
def test_a_part_of_a_raw_file_cannot_replace_it(stridewise, verb, part):
    stridewise.target = stridewise.source
    expect_refusal(stridewise, POINTS, "would be lost", "--dtype", "float32", *part, verb=verb)


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_nor_through_a_link(stridewise, link):
    stridewise.source.touch()
    getattr(stridewise.target, link)(stridewise.source)
    expect_refusal(stridewise, POINTS, "only 12 of its 36 bytes", *COLUMN)


def test_nor_when_it_is_standard_input(stridewise):
    stridewise.write(POINTS)
    with stridewise.source.open("rb") as file:
        done = stridewise("sort", "-", "-o", stridewise.source, *COLUMN, stdin=file)
    assert (done.returncode, stridewise.source.read_bytes()) == (2, POINTS)


def test_nor_as_either_output_of_top_k(stridewise):
    flags = [*COLUMN, "-k", 1]
    indices = ["--indices", stridewise.source]
    expect_refusal(stridewise, POINTS, "would be lost", *flags, *indices, verb="top-k")
    stridewise.target = stridewise.source
    expect_refusal(stridewise, POINTS, "would be lost", *flags, verb="top-k")


@pytest.mark.parametrize("verb", ["sort", "argsort"])
def test_the_output_cannot_replace_the_offsets(stridewise, verb):
    np.save(stridewise.other, [0, 2])
    stridewise.target.symlink_to(stridewise.other)
    line = stridewise.refusal(2, np.arange(3), "--segments", stridewise.other, verb=verb)
    assert "holds the offsets" in line
    assert_array_equal(np.load(stridewise.other), [0, 2])


@pytest.mark.parametrize("mode", ["ab", "r+b"])
def test_standard_output_cannot_write_into_the_input(stridewise, mode):
    stridewise.source.touch()
    stridewise.target = "-"
    with stridewise.source.open(mode) as file:
        expect_refusal(stridewise, saved(np.array([2, 1])), "is the input", stdout=file)


@pytest.mark.parametrize("whole", [[], ["--shape", 9], ["--offset", 0, "--stride", 4]])
def test_a_raw_file_that_is_read_in_full_may_be_replaced(stridewise, whole):
    stridewise.target = stridewise.source = stridewise.source.with_suffix(".bin")
    result = stridewise.apply("sort", POINTS, "--dtype", "float32", *whole)
    assert_array_equal(result, [0, 0, 1, 1, 2, 2, 3, 5, 9])


def test_indices_or_the_best_keys_may_replace_the_keys(stridewise):
    stridewise.target = stridewise.source
    assert_array_equal(stridewise.apply("argsort", np.array([5, 9, 7])), [0, 2, 1])
    assert_array_equal(stridewise.apply("top-k", np.array([5, 9, 7]), "-k", 2), [9, 7])
