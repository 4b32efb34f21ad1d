"""A bad file gets one line that names the cause, whichever argument it is, and from a pipe too."""

import gzip
import io
import pickle
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import measures_memory
from samples import npy_file, saved, with_header


def archive(*arrays):
    file = io.BytesIO()
    np.savez(file, *arrays)
    return file.getvalue()


CLEAN = saved(np.arange(3))
COMMON = {
    "is empty": b"",
    "not a .npy file": b"PK,name\n1,a\n",
    "zip archive": archive(np.arange(3))[:-30],
    "pickled Python objects, not numbers": saved(np.array([None])),
    "promises 24 bytes of data, but 23": CLEAN[:-1],
    "promises 1000000000000000 bytes of data, but 3": npy_file(shape=(10**15,), data=b"123"),
    "shape (4000000000, 4000000000) exceeds 63 bits": npy_file(shape=(4 * 10**9,) * 2),
}
RARE = {
    "is a zip archive": archive(),
    "is compressed": gzip.compress(CLEAN),
    "pickled Python objects; write": pickle.dumps(np.arange(3)),
    "version 4.0": b"\x93NUMPY\x04\x00",
    "version 1.1": CLEAN[:7] + b"\1" + CLEAN[8:],
    "is truncated: it ends": CLEAN[:3],
    "ends inside its header": CLEAN[:40],
    "4294967295 bytes, above the limit": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "1048577 bytes, above the limit of 1 MiB": with_header(" " * (2**20 + 1), version=2),
    "more bytes after": CLEAN * 2,
    "only padding after }": npy_file(shape=(1,), data=b"1").replace(b"False", b"True") + b"2",
    "expected all of": with_header("{'descr': '|u1'}"),
    "expected 'descr'": with_header("{'kind': 1}"),
    "expected False": with_header("{'fortran_order': 0}"),
    "an extent from 0": npy_file(shape=(-1,)),
    "to 2^63 - 1": npy_file(shape=(2**64 + 1,), data=b"1"),
    "shape (2305843009213693952,) exceeds": npy_file("'<i8'", (2**61,)),
    "shape (0, 4294967296, 4294967296) exceeds": npy_file(shape=(0, 2**32, 2**32)),
    "33 axes is above the limit of 32": npy_file(shape=(1,) * 33, data=b"x"),
    "long double": saved(np.zeros(2, np.longdouble)),
    "strings of no letters": npy_file("'|S0'"),
    "plain bytes": saved(np.zeros(2, "V2")),
    "unknown element type '<M8[ss]'": npy_file("'<M8[ss]'"),
    "holds records, so it needs --by": saved(np.zeros(2, "i4,f4")),
    "holds pickled": saved(np.zeros(2, [("a", "i4"), ("b", "O")])),
    "limit of 32 levels": npy_file("[('a', " * 33 + "'|u1'" + ")]" * 33),
    "nested beyond": npy_file("(" * 50000),
    "above the limit of 2^31": npy_file("[('a', '<f8', (4000000000, 4000000000))]"),
    "records above the limit": npy_file("[('a', '|V2147483647'), ('b', '|u1')]"),
    "records of 0 bytes": npy_file("[('a', '|S0')]"),
    "two fields named 'a'": npy_file("[('a', '|u1'), (('a', 'b'), '|u1')]"),
    "type '<q7'": npy_file("[('a', '<q7')]"),
    "a closing quote": with_header("{'descr': [('a"),
    "an escape": npy_file(r"[('\xZZ', '|u1')]"),
    "expected ,": with_header("{'descr': [((((((("),
    "promises 10 bytes": npy_file("[('a', '|u1'), ('', '|V4')]", (2,), b"123"),
}
CALLS = ["argsort BAD", "unique BAD", "top-k BAD -k 1", "sort other.npy --segments BAD"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [("sort BAD", cause) for cause in COMMON | RARE]
    + [(call, cause) for call in CALLS for cause in COMMON],
)
def test_one_line_names_the_file_and_the_cause(stridewise, tmp_path, call, cause):
    data = (COMMON | RARE)[cause]
    stridewise.write(data)
    stridewise.other.write_bytes(CLEAN)
    for path in [stridewise.source, "/dev/stdin"]:
        line = [path if word == "BAD" else word for word in call.split()]
        done = stridewise(*line, "-o", stridewise.target, input=data, cwd=tmp_path)
        (message,) = done.stderr.decode().splitlines()
        assert done.returncode == 1
        assert cause in message.split(f"stridewise: {path}: ")[1]
        assert set(tmp_path.iterdir()) == {stridewise.source, stridewise.other}


def test_a_short_pipe_is_refused_before_a_device_is_looked_for(stridewise):
    command = stridewise.using(STRIDEWISE_DEVICE="cuda:99")
    done = command("sort", "/dev/stdin", "-o", command.target, input=npy_file(shape=(10**15,)))
    assert b"is truncated" in done.stderr


SORTS_OF_PIPES = [
    "sort PIPE",
    "argsort PIPE",
    "unique PIPE --counts counts.npy",
    "argsort PIPE --segments offsets.npy",
    "sort other.npy --segments PIPE",
    "argsort PIPE --dtype int64 --offset 0 --shape COUNT",
]


# The first count would fit in memory, and the second would need pieces.
@pytest.mark.parametrize(
    ("call", "count"),
    [(call, count) for call in SORTS_OF_PIPES for count in (10**8, 10**15)]
    + [("top-k PIPE -k 30000000", 10**8)],
)
@measures_memory
def test_memory_grows_only_as_a_pipe_delivers(stridewise, tmp_path, call, count):
    np.save(tmp_path / "offsets.npy", [0, count])
    stridewise.other.write_bytes(CLEAN)
    words = call.replace("PIPE", "/dev/stdin").replace("COUNT", str(count)).split()
    with subprocess.Popen(
        [stridewise.program, *words, "-o", stridewise.target, "--device", "cpu"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=stridewise.using(OMP_NUM_THREADS="1").environment,
        cwd=tmp_path,
    ) as process:
        # This is more than a pipe holds, so the command is reading data when the write returns.
        process.stdin.write(npy_file("'<i8'", (count,), bytes(3 << 20))[: 3 << 20])
        status = Path(f"/proc/{process.pid}/status").read_text()
        _, message = process.communicate()
    assert int(re.search(r"VmPeak:\s*(\d+) kB", status)[1]) < 200_000
    assert process.returncode == 1
    assert re.fullmatch(rb"stridewise: /dev/stdin: is (truncated|too short).*\n", message)
