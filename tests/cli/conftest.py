"""Runs the command that the environment variable STRIDEWISE names."""

import json
import os
import pty
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROGRAM = os.path.abspath(shutil.which(os.environ["STRIDEWISE"]))

measures_memory = pytest.mark.skipif(
    os.environ.get("STRIDEWISE_SANITIZED") == "1",
    reason="sanitizers take memory and address space of their own",
)


def limit(which, amount):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(which, (amount, amount))


class Command:
    def __init__(self, folder, **variables):
        self.program = PROGRAM
        self.wrapper = []
        self.environment = {**os.environ, **variables}
        self.source = folder / "in put é.npy"
        self.target = folder / "out.npy"
        self.other = folder / "other.npy"

    def __call__(self, *arguments, **options):
        line = [*map(str, [*self.wrapper, self.program, *arguments])]
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("env", self.environment)
        return subprocess.run(line, stderr=subprocess.PIPE, check=False, **options)

    def using(self, **variables):
        """Returns the same command with more environment variables."""
        return Command(self.source.parent, **self.environment | variables)

    def under(self, *wrapper):
        """Returns the same command, started by another program."""
        command = self.using()
        command.wrapper = wrapper
        return command

    def devices(self):
        """Returns the limits of each device, by its id."""
        listed = json.loads(self("devices", "--json").stdout)
        return {entry["id"]: entry["limits"] for entry in listed}

    def apply(self, verb, array, *flags):
        """Returns what the command makes of an array, or of the bytes of a file."""
        self.write(array)
        done = self(verb, self.source, "-o", self.target, *flags)
        assert (done.returncode, done.stderr) == (0, b"")
        return np.load(self.target)

    def refusal(self, status, array, *flags, verb="sort", **options):
        """Returns the one line with which a call is refused."""
        self.write(array)
        before = set(self.source.parent.iterdir())
        done = self(verb, self.source, "-o", self.target, *flags, **options)
        assert done.returncode == status
        assert set(self.source.parent.iterdir()) == before
        (line,) = done.stderr.decode().splitlines()
        return line

    def on_a_terminal(self, *arguments):
        """Returns the exit status, and what standard error showed."""
        screen, terminal = pty.openpty()
        line = [self.program, *map(str, arguments)]
        with subprocess.Popen(line, stderr=terminal, env=self.environment) as process:
            os.close(terminal)
            shown = b""
            try:
                while part := os.read(screen, 4096):
                    shown += part
            except OSError:  # That is how a terminal ends.
                pass
        os.close(screen)
        return process.returncode, shown.decode()

    def peak_bytes(self, *arguments):
        """Returns the most memory that a call holds."""
        # A child starts with its parent's peak, so a small process comes between.
        script = """if True:
            import resource, subprocess, sys
            subprocess.run(sys.argv[1:], check=True)
            print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
        """
        line = [sys.executable, "-S", "-c", script, self.program, *map(str, arguments)]
        return int(subprocess.check_output(line, env=self.environment)) << 10

    def write(self, array):
        if isinstance(array, bytes):
            self.source.write_bytes(array)
        else:
            np.save(self.source, array)


@pytest.fixture
def stridewise(tmp_path):
    return Command(tmp_path)


def working(reason, *wrapper):
    """Returns a program that starts others, or skips the test if it cannot do so here."""
    if not shutil.which(wrapper[0]) or subprocess.run([*wrapper, "true"], check=False).returncode:
        pytest.skip(reason)
    return wrapper


@pytest.fixture(scope="session")
def unprivileged():
    """Starts a program as an ordinary user, whose id is 0 so that it can reach the tests' files."""
    if os.geteuid() != 0:
        pytest.skip("only root can make other users' files")
    flags = ["--bounding-set=-all", "--inh-caps=-all", "--groups=4000"]
    return working("setpriv cannot drop privileges", "setpriv", *flags)


@pytest.fixture(scope="session")
def strace():
    # LeakSanitizer cannot look into a process that is traced.
    return working(
        "strace cannot trace", "strace", "-qq", "-o/dev/null", "-ELSAN_OPTIONS=detect_leaks=0"
    )


@pytest.fixture(scope="session")
def device_ids(tmp_path_factory):
    return list(Command(tmp_path_factory.mktemp("devices")).devices())


@pytest.fixture(params=["cpu", "cuda:0", "opencl:0"])
def device(request, device_ids):
    if request.param not in device_ids:
        assert request.param not in os.environ.get("STRIDEWISE_TEST_DEVICES", "").split(",")
        pytest.skip(f"there is no {request.param}")
    return request.param


@pytest.fixture(scope="session")
def pocl(tmp_path_factory):
    """Environment variables that leave PoCL as the only OpenCL driver."""
    folder = tmp_path_factory.mktemp("drivers")
    for driver in Path("/etc/OpenCL/vendors").glob("pocl*.icd"):
        shutil.copy(driver, folder)
    variables = {"OCL_ICD_VENDORS": f"{folder}/", "OCL_ICD_FILENAMES": ""}
    if "opencl:0" not in Command(folder, **variables).devices():
        pytest.skip("there is no PoCL")
    return variables


@pytest.fixture(scope="session")
def fake_driver():
    """An environment variable that loads tests/opencl/fake_loader.cpp."""
    if "FAKE_LOADER_FOLDER" not in os.environ:
        pytest.skip("the fake OpenCL loader was not built")
    return {"LD_LIBRARY_PATH": os.environ["FAKE_LOADER_FOLDER"]}
