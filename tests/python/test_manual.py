"""The examples in docstrings, in the manual and in examples/python, and the type stubs."""

import ast
import doctest
import gzip
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from kinds import KINDS, need

import stridewise as sw

ROOT = Path(__file__).parents[2]


def passes(text, names):
    test = doctest.DocTestParser().get_doctest(text, names, "text", None, 0)
    outcome = doctest.DocTestRunner().run(test)
    return outcome.attempted > 0 and outcome.failed == 0


@pytest.mark.parametrize("name", [name for name in sw.__all__ if name != "__version__"])
def test_each_docstring_has_an_example_that_works(name):
    documented = getattr(sw, name)
    if "torch" in documented.__doc__.partition(">>> ")[2]:
        pytest.importorskip("torch")
    assert passes(documented.__doc__, dict(vars(inspect.getmodule(documented))))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "python/stridewise/__init__.py"])
def test_the_manual_is_right(page):
    assert passes((ROOT / page).read_text().replace("```", "\n").replace('"""', "\n"), {})


def test_the_page_on_frameworks_is_right(torch):
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        assert passes((ROOT / "docs/frameworks.md").read_text().replace("```", "\n"), {})


def test_the_stub_names_all_that_the_extension_has():
    stub = ast.parse((Path(sw.__file__).parent / "_native.pyi").read_text())
    named = {getattr(node, "name", None) for node in stub.body}
    named |= {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    public = {name for name in named if name and name[0] != "_"}
    assert public == {name for name in dir(sw._native) if name[0] != "_"}


def example(name, *arguments):
    """Each checks its own result."""
    line = [sys.executable, "-B", ROOT / "examples/python" / name, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_top_p(torch, tmp_path):
    # Half precision makes ties, and -inf is how a model masks a token.
    logits = np.random.default_rng(0).normal(0, 4, (2, 8, 3000)).astype(np.float16)
    logits[..., ::7] = -np.inf
    np.save(tmp_path / "logits.npy", logits)
    shape, whole, best = example("top_p.py", tmp_path / "logits.npy").splitlines()
    assert shape.startswith("sampling 16 rows of 3000")
    assert whole.startswith("from the top 3000:")
    assert best.startswith("from the top 50:")


def test_median(tmp_path):
    assert "median of 31" in example("median_stack.py")
    np.save(tmp_path / "in.npy", np.uint8([[[255]], [[0]], [[254]], [[255]]]))
    example("median_stack.py", tmp_path / "in.npy", "-o", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").tolist() == [[254.5]]
    np.save(tmp_path / "in.npy", np.float32([[[1, np.nan]], [[np.nan, np.nan]], [[2, np.nan]]]))
    assert "equals NumPy's" in example("median_stack.py", tmp_path / "in.npy", "--check")


def test_kmers(tmp_path):
    assert "distinct" in example("kmers.py")
    (tmp_path / "in.fa.gz").write_bytes(gzip.compress(b">one\nACG\nacgNAC\n>two\nGACG\n"))
    lines = example("kmers.py", tmp_path / "in.fa.gz", "-k", "3", "--check").splitlines()
    assert lines == ["6 3-mers, 3 distinct", "ACG 3", "GAC 2", "CGA 1"]


def test_experts(torch_device):
    how = "in one CUDA graph" if torch_device == "cuda" else "on the CPU"
    assert f"{how}, as NumPy does" in example("experts.py", "--device", torch_device)


def test_generate(torch_device):
    pytest.importorskip("transformers")
    small = "--texts", "2", "--tokens", "2", "--repeats", "1", "--device", torch_device
    assert "2 of 2 texts are the same" in example("generate.py", "--random", *small)


def test_train_experts(torch_device):
    assert "agree" in example("train_experts.py", "--tokens", "256", "--device", torch_device)


def test_coo_to_csr():
    pytest.importorskip("scipy")
    assert "equal SciPy's" in example("coo_to_csr.py", "--entries", "100000")


def test_a_cupy_kernel_uses_the_headers():
    KINDS["cupy"]()
    assert "updated" in example("cupy_field.py")


def test_a_pycuda_kernel_uses_the_headers():
    need("cuda:0")
    pytest.importorskip("pycuda.driver")
    assert "updated" in example("pycuda_field.py")


def test_a_pyopencl_kernel_uses_the_headers():
    need("opencl:0")
    pytest.importorskip("pyopencl")
    assert "updated" in example("pyopencl_field.py")
