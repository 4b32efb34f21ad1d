"""MkDocs hooks that lay the site out as the repository is, so that the same links work in both."""

import re
import shutil
import subprocess
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
LANGUAGES = {".cl": "c", ".cpp": "cpp", ".cu": "cuda", ".py": "python"}


def cpp_reference() -> Path:
    folder = ROOT / "build/reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run(["doxygen", "website/Doxyfile"], cwd=ROOT, check=True)
    return folder


def on_files(files: Files, config: MkDocsConfig) -> Files:
    def copied(path: Path, base: Path) -> File:
        return File(str(path.relative_to(base)), str(base), config.site_dir, False)

    def written(name: str, text: str) -> File:
        page = File(name, None, config.site_dir, False)
        page.content_string = text
        return page

    theme = [file for file in files if file.src_dir != config.docs_dir]
    manual = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").iterdir()]
    reference = cpp_reference()
    pages = [copied(path, ROOT) for path in manual]
    pages += [copied(path, reference.parent) for path in reference.rglob("*") if path.is_file()]
    pages.append(written("reference/python.md", "# Python reference\n\n::: stridewise\n"))
    for path in (ROOT / "examples").rglob("*"):
        if language := LANGUAGES.get(path.suffix):
            listing = f"# {path.name}\n\n```{language}\n{path.read_text()}```\n"
            pages.append(written(f"{path.relative_to(ROOT)}.md", listing))
    return Files(theme + pages)


def on_page_markdown(markdown: str, **_: object) -> str:
    """A link to an example leads to its listing."""
    return re.sub(r"(\]\((?:\.\./)?examples/[^)]+)\)", r"\1.md)", markdown)
