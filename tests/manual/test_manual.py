"""Every code sample in the manual is compiled or run. Its language says how.

cpp, c, cmake   lines quoted from a file that the tests build and run
console         commands with their output, run here
python          doctests, run by tests/python
sh              set-up commands, run here on a fresh clone if STRIDEWISE_SLOW_TESTS is set
text            no code: a synopsis, a diagram or a message
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
QUOTED = {"cpp", "c", "cmake"}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page, languages):
    return [code for language, code in BLOCK.findall(page.read_text()) if language in languages]


def pages_with(*languages):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, languages)]


def unindented(text):
    return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"


def shell(command, folder, **variables):
    done = subprocess.run(
        ["bash", "-e", "-c", command],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return done.returncode, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_sample_has_a_language_that_is_checked(page):
    languages = {language for language, _ in BLOCK.findall(page.read_text())}
    assert languages <= QUOTED | {"console", "python", "sh", "text"}
    assert "sh" not in languages or page.name == "README.md"
    assert "python" not in languages or page.name in ("README.md", "frameworks.md", "python.md")
    assert all(code.startswith(">>> ") for code in blocks(page, {"python"}))


@pytest.mark.parametrize("page", pages_with(*QUOTED))
def test_compiled_samples_are_quoted_from_tested_files(page):
    files = [*ROOT.glob("examples/**/*.*"), *ROOT.glob("tests/package/**/*.*")]
    sources = [unindented(file.read_text()) for file in files if file.suffix != ".pyc"]
    for code in blocks(page, QUOTED):
        assert any(unindented(code) in source for source in sources), code


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_the_manual_shows(page, tmp_path):
    commands = Path(os.environ["STRIDEWISE"]).parent
    path = os.pathsep.join([str(commands), str(Path(sys.executable).parent), os.environ["PATH"]])
    for code in blocks(page, {"console"}):
        if "stridewise-mpi" in code and "STRIDEWISE_MPI" not in os.environ:
            pytest.skip("this build has no MPI")
        assert code.startswith("$ ")
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            status, printed = shell(command, tmp_path, PATH=path)
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
            assert status == 0 or shown.startswith("stridewise"), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{file}#{anchor}"


@pytest.mark.skipif(
    "STRIDEWISE_SLOW_TESTS" not in os.environ,
    reason="it builds the library three times; set STRIDEWISE_SLOW_TESTS",
)
def test_the_readme_works_word_for_word_on_a_fresh_clone(tmp_path):
    clone = tmp_path / "stridewise"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    lines = "".join(blocks(clone / "README.md", {"sh"})).splitlines()
    # That one is what runs this.
    script = [line for line in lines if not line.startswith("./dev test")]
    script += [
        "~/.local/bin/stridewise devices",
        "python3 -c 'import stridewise; print(stridewise.sort([2, 1]))'",
    ]
    status, printed = shell("\n".join(script), clone, HOME=str(tmp_path))
    assert status == 0, printed
    assert printed.endswith("[1 2]\n")
