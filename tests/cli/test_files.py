import io
import resource

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import saved, with_header


def with_shape(shape, data=b""):
    return with_header(f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}", data)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version(stridewise, version):
    assert_array_equal(stridewise.apply("sort", saved(np.array([3, 1, 2]), version)), [1, 2, 3])


def test_fortran_order(stridewise):
    header = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}"
    result = stridewise.apply("sort", with_header(header, bytes(range(1, 7))))
    assert_array_equal(result, [[1, 3, 5], [2, 4, 6]])


def test_big_endian_with_an_old_header(stridewise):
    header = '{"shape": (2L,), "descr": ">i4", "fortran_order": False}'
    result = stridewise.apply("sort", with_header(header, bytes([0, 0, 1, 0, 0, 0, 0, 2])))
    assert_array_equal(result, [2, 256])


def test_pipes_at_both_ends(stridewise):
    keys = np.arange(1000000)
    done = stridewise("sort", "/dev/stdin", "-o", "/dev/stdout", input=saved(keys[::-1]))
    assert_array_equal(np.load(io.BytesIO(done.stdout)), keys)


def test_the_output_may_be_the_input_through_a_link(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.source.chmod(0o600)
    stridewise.target.symlink_to(stridewise.source)
    assert stridewise("sort", stridewise.target, "-o", stridewise.target).returncode == 0
    assert_array_equal(np.load(stridewise.source), [1, 2])
    assert stridewise.source.stat().st_mode & 0o777 == 0o600


def test_a_link_to_a_file_that_is_not_there_yet_stays_a_link(stridewise):
    stridewise.target.symlink_to("new.npy")
    assert_array_equal(stridewise.apply("sort", np.array([2, 1])), [1, 2])
    assert stridewise.target.is_symlink()


def test_a_loop_of_links_is_refused(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.target.symlink_to(stridewise.target)
    done = stridewise("sort", stridewise.source, "-o", stridewise.target)
    assert (done.returncode, b"symbolic links" in done.stderr) == (1, True)


def test_standard_output_that_appends_to_a_file_keeps_what_it_held(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.target.write_bytes(b"before")
    with stridewise.target.open("ab") as file:
        assert (
            stridewise("sort", stridewise.source, "-o", "/dev/stdout", stdout=file).returncode == 0
        )
    held = stridewise.target.read_bytes()
    assert held.startswith(b"before")
    assert_array_equal(np.load(io.BytesIO(held[6:])), [1, 2])


def test_a_failed_write_leaves_the_old_file(stridewise):
    keys = np.arange(100000)[::-1]
    stridewise.write(keys)
    done = stridewise(
        *["sort", stridewise.source, "-o", stridewise.source],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert done.returncode == 1
    assert b"cannot write" in done.stderr
    assert list(stridewise.source.parent.iterdir()) == [stridewise.source]
    assert_array_equal(np.load(stridewise.source), keys)


def test_a_missing_file_is_named(stridewise):
    done = stridewise("sort", stridewise.source, "-o", stridewise.target)
    assert done.returncode == 1
    assert f"{stridewise.source}: cannot open" in done.stderr.decode()


BAD_FILES = {
    "is empty": b"",
    "not a .npy file": b"3,1,2\n",
    "zip archive": b"PK\x03\x04....",
    "version 4": b"\x93NUMPY\x04\x00",
    "ends inside its header": saved(np.arange(3))[:40],
    "above the limit": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "promises 24 bytes of data, but 23": saved(np.arange(3))[:-1],
    "promises 1000000000000000 bytes": with_shape("(1000000000000000,)"),
    "exceeds 63 bits": with_shape("(4000000000, 4000000000)"),
    "rank 33": with_shape((1,) * 33, b"x"),
    "an extent from 0": with_shape("(-1,)"),
    "damaged header": with_header("{'descr': '|u1'}"),
    "more bytes after": saved(np.arange(3)) * 2,
    "long double": np.zeros(2, np.longdouble),
    "pickled": np.array([None]),
    "strings": np.array(["a"]),
    "records": np.zeros(2, "i4,f4"),
    "no axis": np.array(5),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_cause(stridewise, cause):
    line = stridewise.refusal(1, BAD_FILES[cause])
    assert cause in line.split(".npy: ", 1)[1]
