"""Digests the code that a script can reach, so that an edit reruns only the stages that use it.

From the script, names are followed through imports to their definitions, and on from those. A
method is followed once some reached code mentions its name. Each module that holds a reached
definition counts as a whole, less its comments and layout.
"""

import ast
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sie.settings import ENGINES
from sie.workflow import PACKAGE
from sie.workflow.digests import digest, file_digests, memo_named


@cache
def code_digest(script: Path, engine: str | None = None) -> str:
    """`engine` is the engine that the script may load by name: None for any, and "" for none."""
    memo, stamp = memo_named("code"), _stamp(script.parent)
    key = f"{script.name} {engine}"
    if memo.get(key, [None])[0] != stamp:
        modules = modules_used(script, engine)
        trees = [_tree_digest(path) for path in [script, *modules]]
        folders = {path.parent for path in modules} - {PACKAGE}
        data = sorted(p for folder in folders for p in _sources(folder) if p.suffix != ".py")
        memo[key] = [stamp, digest([trees, file_digests(data)])]
        memo.save()
    return memo[key][1]


def modules_used(script: Path, engine: str | None = None) -> list[Path]:
    return sorted(_Reach(script, engine).modules - {script})


class _Reach:
    def __init__(self, script: Path, engine: str | None) -> None:
        self.engine = engine
        self.modules: set[Path] = set()
        self.names: set[tuple[Path, str]] = set()
        self.attributes: set[str] = set()
        self.waiting: dict[str, list[tuple[Path, ast.AST]]] = {}
        self.pending: list[tuple[Path, ast.AST]] = []
        self.use_all(script)
        while self.pending:
            self.visit(*self.pending.pop())

    def use_all(self, module: Path) -> None:
        for name in _definitions(module):
            self.use(module, name)

    def use(self, module: Path, name: str) -> None:
        self.modules.add(module)
        for wanted in ("", name):
            if (module, wanted) not in self.names:
                self.names.add((module, wanted))
                for node in _definitions(module).get(wanted, ()):
                    if isinstance(node, ast.Import | ast.ImportFrom):
                        self.follow(module, node, wanted)
                    else:
                        self.pending.append((module, node))

    def follow(self, module: Path, node: ast.Import | ast.ImportFrom, name: str | None) -> None:
        """Follows the import of `name`, or of all that the statement names."""
        for alias in node.names:
            if name not in (None, _bound(alias)):
                continue
            base = _origin(module, node)
            if whole := _find(".".join([*base, alias.name])):
                self.open(whole)
            elif source := _find(".".join(base)):
                self.use(source, alias.name)

    def open(self, module: Path) -> None:
        """Of a module used as an object, follows the names that are mentioned as attributes."""
        self.use(module, "")
        for name in _definitions(module):
            self.when_mentioned(name, module, ast.Name(name))

    def when_mentioned(self, name: str, module: Path, node: ast.AST) -> None:
        if name in self.attributes:
            self.pending.append((module, node))
        else:
            self.waiting.setdefault(name, []).append((module, node))

    def visit(self, module: Path, node: ast.AST) -> None:
        mentions = _mentions(node)
        for statement in mentions.imports:
            self.follow(module, statement, None)
        for name in mentions.names & _definitions(module).keys():
            self.use(module, name)
        if "import_module" in mentions.names:
            self.load_by_name(module.parent)
        for name in mentions.attributes - self.attributes:
            self.pending += self.waiting.pop(name, [])
        self.attributes |= mentions.attributes
        for method in mentions.methods:
            self.when_mentioned(method.name, module, method)

    def load_by_name(self, folder: Path) -> None:
        """A module that is named at run time may be any in its importer's package."""
        if folder != PACKAGE / "engines":
            for module in folder.glob("*.py") if folder == PACKAGE else folder.rglob("*.py"):
                self.use_all(module)
        elif self.engine != "":
            for name in [self.engine] if self.engine else ENGINES:
                if engine := _find(f"sie.engines.{name}"):
                    self.open(engine)


class _Mentions(NamedTuple):
    names: set[str]
    attributes: set[str]
    imports: list[ast.Import | ast.ImportFrom]
    methods: list[ast.FunctionDef]


@cache
def _mentions(definition: ast.AST) -> _Mentions:
    """What a definition mentions outside its type annotations and its `methods`."""
    found, nodes = _Mentions(set(), set(), [], []), [definition]
    for node in nodes:
        if isinstance(node, ast.Name):
            found.names.add(node.id)
        elif isinstance(node, ast.Attribute):
            found.attributes.add(node.attr)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found.imports.append(node)
        methods = _plain_methods(node) if isinstance(node, ast.ClassDef) else []
        found.methods.extend(methods)
        skipped = [*methods, getattr(node, "annotation", None), getattr(node, "returns", None)]
        nodes += [child for child in ast.iter_child_nodes(node) if child not in skipped]
    return found


def _plain_methods(owner: ast.ClassDef) -> list[ast.FunctionDef]:
    """All but the methods that Python or a base class may call unseen."""
    if any(ast.unparse(base) not in ("NamedTuple", "Protocol") for base in owner.bases):
        return []
    return [n for n in owner.body if isinstance(n, ast.FunctionDef) and n.name[:2] != "__"]


@cache
def _definitions(module: Path) -> dict[str, list[ast.AST]]:
    """The top-level statements that bind each name; under "", those that bind none."""
    found: dict[str, list[ast.AST]] = {"": []}
    statements = list(_tree(module).body)
    for node in statements:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            statements += node.body
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [_bound(alias) for alias in node.names]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            names = [ast.unparse(target) for target in node.targets]
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            names = [node.target.id]
        else:
            names = [""]
        for name in names:
            found.setdefault(name, []).append(node)
    return found


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _origin(module: Path, node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return []
    package = module.parents[node.level - 1].relative_to(PACKAGE.parent).parts if node.level else ()
    return [*package, *filter(None, [node.module])]


@cache
def _find(name: str) -> Path | None:
    """The file of one of our own modules."""
    if name.partition(".")[0] != PACKAGE.name:
        return None
    path = PACKAGE.parent.joinpath(*name.split("."))
    return next(filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")]), None)


@cache
def _tree(module: Path) -> ast.Module:
    return ast.parse(module.read_bytes(), module)


@cache
def _tree_digest(module: Path) -> str:
    return digest(ast.dump(_tree(module)))


@cache
def _stamp(scripts: Path) -> str:
    """Tells whether any source has changed since an earlier run worked its digests out."""
    return digest(file_digests(_sources(PACKAGE) + _sources(scripts)))


def _sources(folder: Path) -> list[Path]:
    found = folder.rglob("[!.]*.*")
    return sorted(path for path in found if "__pycache__" not in path.parts and path.is_file())
