"""Runs each page's Python examples in order, as one script."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, demo, tmp_path):
    text, script = page.read_text(), ""
    for example in EXAMPLE.finditer(text):  # Padded, so that a traceback gives the page's lines.
        script += "\n" * (text.count("\n", 0, example.start(1)) - script.count("\n")) + example[1]
    if "import spacy" in script:
        pytest.importorskip("spacy")
    shutil.copytree(demo, tmp_path / "resources" / "demo")
    (tmp_path / "examples.py").write_text(script)
    run = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
