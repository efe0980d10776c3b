"""Runs a small program with kernels of its own, beside a copy of the modules that compile them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sie
from sie.kernels import cache, fingerprint

PACKAGE = Path(sie.__file__).parent
FILES = {
    "constants.py": """
from typing import NamedTuple
import numpy as np
BY_NAME, BY_MODULE, TABLE = 1, 10, np.array([100])
class Pair(NamedTuple):
    left: int
    right: int
""",
    "steps.py": """
from constants import TABLE
from sie.kernels.jit import inline
@inline
def step(x):
    return x + TABLE[0]
""",
    "program.py": """
import json
import numpy as np
import constants
from constants import BY_NAME
from sie.kernels.jit import kernel
from sie.kernels.simd import load, save, spread
from steps import step
@kernel
def work(lanes, pair):
    save(lanes, 0, load(lanes, 0) + spread(1000))
    return step(lanes[0] + BY_NAME + constants.BY_MODULE + pair.left)
def main():
    result = work(np.zeros(8, np.float32), constants.Pair(0, 5))
    print(json.dumps([result, bool(work.stats.cache_misses)]))
""",
}
RESULT = 1111
COMPILED, LOADED = [RESULT, True], [RESULT, False]


class Install:
    def __init__(self, home):
        self.home, self.code = home, home / "code"

    def start(self, before="", **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        own = {"PYTHONPATH": str(self.code), "XDG_CACHE_HOME": str(self.home / "user")}
        # Root writes anywhere, unless it gives that up.
        plain = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        command = [sys.executable, "-B", "-c", f"{before}\nimport program; program.main()"]
        return subprocess.Popen(
            plain * (os.geteuid() == 0) + command,
            env=inherited | own | variables,
            cwd=self.home,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, before="", **variables):
        """The result, and whether the kernel had to be compiled."""
        return finish(self.start(before, **variables))

    def edit(self, name, old, new):
        """Keeps the file's date, as an upgrade may."""
        path = self.code / name
        text, status = path.read_text(), path.stat()
        assert old in text
        path.write_text(text.replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def entries(self):
        return sorted(self.home.rglob("work-*.kernel"))

    def lock(self, folder):
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)


def finish(process):
    out, errors = process.communicate()
    assert (process.returncode, errors.decode()) == (0, "")
    return json.loads(out)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("original"))
    shutil.copytree(PACKAGE, install.code / "sie", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in FILES.items():
        (install.code / name).write_text(text)
    assert install.run() == COMPILED
    return install


@pytest.fixture
def warm(original, tmp_path):
    """A copy at another path, with other dates."""
    shutil.copytree(original.code, tmp_path / "code", copy_function=shutil.copy)
    yield Install(tmp_path)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


@pytest.fixture
def cold(warm):
    shutil.rmtree(warm.entries()[0].parent)
    return warm


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [
        ("sie/kernels/simd.py", '"fadd"', '"fsub"', -889),
        ("constants.py", "= 1, 10,", "= 2, 10,", 1112),
        ("constants.py", "= 1, 10,", "= 1, 20,", 1121),
        ("constants.py", "[100]", "[200]", 1211),
        ("constants.py", "left: int\n    right", "right: int\n    left", 1116),
        ("steps.py", "x + TABLE", "x - TABLE", 911),
        ("program.py", "1000", "2000", 2111),
    ],
)
def test_an_edit_or_upgrade_never_runs_old_code(warm, name, old, new, result):
    warm.edit(name, old, new)
    assert warm.run() == [result, True]


def test_an_edit_that_no_kernel_sees_compiles_nothing(warm):
    warm.edit("program.py", "@kernel", "# A comment.\nOTHER = 1\n@kernel")
    assert warm.run() == LOADED


def test_a_process_that_outlives_an_upgrade_does_not_pass_on_its_old_code(cold):
    upgrade = "p = pathlib.Path('code/steps.py'); p.write_text(p.read_text().replace('+', '-'))"
    assert cold.run(f"import pathlib, program; {upgrade}") == COMPILED
    assert cold.run() == [911, True]


@pytest.mark.parametrize("library", ["numpy", "numba", "llvmlite"])
def test_another_version_of_a_library_compiles_anew(warm, library):
    assert warm.run(f"import numba, {library}; {library}.__version__ += '.1'") == COMPILED


@pytest.mark.parametrize("setting", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_BOUNDSCHECK": "1"}])
def test_other_processors_and_bounds_checks_have_entries_of_their_own(warm, setting):
    (usual,) = warm.entries()
    before = usual.read_bytes()
    assert warm.run(**setting) == COMPILED
    assert len(warm.entries()) == 2 and usual.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:1000] + bytes(500) + data[1500:],
    ],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_entry_is_mended(warm, damage):
    (entry,) = warm.entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [warm.run(), warm.run()] == [COMPILED, LOADED]


def test_a_write_that_fails_midway_is_no_error_and_leaves_no_old_code_in_use(warm):
    warm.edit("program.py", "1000", "2000")
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    assert warm.run(full_disk) == [2111, True]
    assert len(warm.entries()) == 1 and not list(warm.home.rglob("*.partial"))
    assert warm.run() == [2111, True]


def test_a_warm_cache_is_used_where_nothing_can_be_written(warm):
    warm.lock(warm.home)
    assert warm.run() == LOADED


def test_entries_are_as_readable_to_other_users_as_any_new_file(original):
    (entry,) = original.entries()
    assert entry.stat().st_mode == (original.code / "program.py").stat().st_mode
    assert entry.parent.stat().st_mode == original.code.stat().st_mode


def test_no_place_for_a_cache_is_no_error(cold):
    cold.lock(cold.home)
    assert cold.run() == COMPILED


def test_a_read_only_install_is_mended_in_the_users_folder(warm):
    warm.entries()[0].write_bytes(b"")
    warm.lock(warm.code)
    assert [warm.run(), warm.run()] == [COMPILED, LOADED]
    assert list((warm.home / "user").rglob("work-*.kernel"))


def test_processes_may_fill_one_cache_at_once(warm):
    elsewhere = {"NUMBA_CACHE_DIR": str(warm.home / "shared")}
    processes = [warm.start(**elsewhere) for _ in range(3)]
    assert [finish(process)[0] for process in processes] == [RESULT] * 3
    assert warm.run(**elsewhere) == LOADED
    assert len(list((warm.home / "shared").rglob("work-*"))) == 1


def test_the_oldest_entries_go_when_the_folder_is_full(warm):
    (recent,) = warm.entries()
    old = [recent.with_name(name) for name in ("gone-0.kernel", ".killed.kernel.0.partial")]
    for path in old:
        path.touch()
        os.truncate(path, cache.SIZE_LIMIT)
        os.utime(path, (0, 0))
    warm.edit("program.py", "1000", "2000")
    warm.run()
    assert recent.exists() and not any(path.exists() for path in old)


def test_every_module_that_extends_numba_is_part_of_the_fingerprint():
    def imports_numba(path):
        lines = [line.split() for line in path.read_text().splitlines()]
        imported = [words[1] for words in lines if words[1:] and words[0] in ("import", "from")]
        return any(name.partition(".")[0] in ("numba", "llvmlite") for name in imported)

    names = (name.replace(".", "/") for name in fingerprint.COMPILER_MODULES)
    listed = {PACKAGE / "kernels" / f"{name}.py" for name in names}
    assert set(filter(imports_numba, PACKAGE.rglob("*.py"))) <= listed
