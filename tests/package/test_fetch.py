"""A library that the system lacks is fetched if it can be, and else left out."""

import hashlib
import shutil

import pytest
from projects import CMAKE, ROOT, run


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    """Where a user without a network would save the archive."""
    monkeypatch.setenv("STRIDEWISE_DOWNLOADS", str(tmp_path))
    return tmp_path / "thing-1.0.tar.gz"


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "thing-1.0").mkdir()
    (tmp_path / "thing-1.0/thing.h").write_text("// It came.\n")
    shutil.make_archive(tmp_path / "remote", "gztar", tmp_path, "thing-1.0")
    return tmp_path / "remote.tar.gz"


@pytest.fixture
def fetch(archive, tmp_path):
    """Returns what CMake says as it fetches the archive."""
    script = tmp_path / "fetch.cmake"
    script.write_text(f"""cmake_minimum_required(VERSION 3.25)
        set(PROJECT_BINARY_DIR "{tmp_path}/my build")
        include("{ROOT}/cmake/fetch.cmake")
        stridewise_fetch(source thing-1.0 "{archive.as_uri()}"
                         {hashlib.sha256(archive.read_bytes()).hexdigest()})
        set(text "nothing")
        if(source)
          file(READ ${{source}}/thing.h text)
        endif()
        message("got: ${{text}}")""")

    def configure(allowed="ON", fails=False):
        said = run(CMAKE, f"-DSTRIDEWISE_FETCH={allowed}", "-P", script, fails=fails)
        return " ".join(said.split())

    return configure


def test_an_archive_is_fetched_once(fetch, archive):
    assert "got: // It came." in fetch()
    archive.unlink()
    assert "got: // It came." in fetch()


def test_after_a_failed_download_a_saved_archive_is_used(fetch, archive, saved, tmp_path):
    copy = archive.rename(tmp_path / "elsewhere")
    said = fetch()
    assert "got: nothing" in said
    assert f"You can save it as {saved.name}" in said

    copy.rename(saved)
    assert "got: // It came." in fetch(allowed="OFF")
    saved.unlink()
    assert "got: // It came." in fetch(allowed="OFF")


def test_a_page_in_place_of_the_archive_is_not_kept(fetch, archive):
    whole = archive.read_bytes()
    archive.write_text("<html>Please sign in to this network.</html>")
    assert "what came is another file" in fetch()
    archive.write_bytes(whole)
    assert "got: // It came." in fetch()


def test_a_wrong_saved_archive_is_refused(fetch, saved):
    saved.write_text("another release")
    assert "is not a copy of" in fetch(fails=True)


def test_fetching_can_be_turned_off(fetch):
    assert fetch(allowed="OFF") == "got: nothing"


def test_a_missing_highway_and_cli11_are_left_out(tmp_path):
    options = [f"-DSTRIDEWISE_{part}=OFF" for part in ("CUDA", "FETCH", "MPI")]
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "hwy")]
    line = CMAKE, "-S", ROOT, "-B", tmp_path, *options
    said = run(*line)
    assert "sorting with SIMD is left out" in said
    assert "the command is left out" in said
    assert "needs Highway" in run(*line, "-DSTRIDEWISE_HIGHWAY=ON", fails=True)
    assert "needs CLI11" in run(
        *line, "-DSTRIDEWISE_HIGHWAY=OFF", "-DSTRIDEWISE_CLI=ON", fails=True
    )
