"""Holds the manual to the product.

A page's `sh` and `python` examples run in order. `console` examples need a download or the
reader's own files, so they are only checked for commands and options that exist. A block that
follows a line ending in "`name.ext`:" is saved under that name first.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import sie
from sie.cli import app, execute

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"`([\w/]+\.\w+)`:\n\n```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
SNAKEMAKES = {"--config", "--configfile", "--keep-going", "--unlock"}
COMMANDS = {
    name: {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
    for name, command in get_command(app).commands.items()
}


def read(page):
    return page.read_text("utf-8")


def prose(page):
    return BLOCK.sub("", read(page))


def blocks(page, *languages):
    return [block for block in BLOCK.finditer(read(page)) if block[1] in languages]


def pages(*languages):
    chosen = [page for page in PAGES if not languages or blocks(page, *languages)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def trained(demo):
    return sie.train(demo / "train.jsonl")


@pytest.fixture
def clone(page, demo, trained, tmp_path, monkeypatch):
    """A folder as the reader has it after the README's example, with the page's files."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo, "resources/demo")
    Path("results").mkdir()
    trained.save("results/model.sie")
    for name, content in FILE.findall(read(page)):
        Path(name).write_text(content, "utf-8")


@pages()
def test_links_and_anchors_resolve(page):
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in read(PAGES[0])] == []


def test_pages_that_the_code_names_exist():
    patterns = ["Snakefile", "*.yaml", "profiles/*/*", "workflow/*.yaml", "workflow/rules/*"]
    patterns += ["sie/**/*.py", "benchmarks/*.py", "tests/system/*.sh"]
    for file in (file for pattern in patterns for file in ROOT.glob(pattern)):
        for name in re.findall(r"\bdocs/[\w-]+\.md", read(file)):
            assert (ROOT / name).exists(), file


@pages()
def test_commands_and_options_exist(page):
    lines = [line for block in blocks(page, "sh", "console") for line in block[2].splitlines()]
    for code in [*lines, *re.findall(r"`([^`]+)`", prose(page))]:
        if command := re.search(r"(?:^| )sie ([a-z]+)(.*)", code):
            assert command[1] in COMMANDS, code
            if command[1] != "run":
                assert set(OPTION.findall(command[2])) <= COMMANDS[command[1]], code
        elif code.startswith("-"):
            assert set(OPTION.findall(code)) <= SNAKEMAKES.union(*COMMANDS.values()), code


def test_every_command_is_in_the_manual():
    manual = "".join(map(read, PAGES))
    assert [name for name in COMMANDS if f"sie {name}" not in manual] == []


@pages("sh")
def test_the_commands_run(page, clone):
    for line in (line for block in blocks(page, "sh") for line in block[2].splitlines()):
        program, *arguments = shlex.split(line, comments=True)
        assert (program, execute(arguments)) == ("sie", 0), line
        for output in (Path(name) for name in arguments if name.startswith("results/")):
            assert output.stat().st_size, line


@pages("python")
def test_the_python_examples_run(page, clone):
    script = ""
    for block in blocks(page, "python"):  # Padded, so that a traceback gives the page's lines.
        script += "\n" * (read(page).count("\n", 0, block.start(2)) - script.count("\n")) + block[2]
    if "import spacy" in script:
        pytest.importorskip("spacy")
    Path("examples.py").write_text(script, "utf-8")
    run = subprocess.run([sys.executable, "examples.py"], capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
