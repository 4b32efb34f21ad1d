import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings
from kinds import KINDS

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=KINDS)
def kind(request):
    """One framework's arrays, on one device."""
    found = KINDS[request.param]()
    with found.all_types():
        yield found


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"])
def torch_device(request, torch):
    if request.param == "cuda":
        KINDS["torch-cuda"]()
    return request.param


@pytest.fixture
def python():
    """Runs a program in a new interpreter, and expects success and silence."""

    def run(program, **variables):
        line = [sys.executable, "-B", "-c", textwrap.dedent(program)]
        done = subprocess.run(
            line,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stderr

    return run
