"""The tests run with the extras installed, so only this shows that an install without them lacks nothing."""

import re
import sys
import tomllib

from tests.project.pages import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
IMPORT = re.compile(r"^ *(?:from (\w+)\S* import |import (\w+)\S*(?: as \w+)?(?:  #.*)?$)", re.MULTILINE)
ALWAYS_THERE = {"kbstore", "kbstore_tui", *sys.stdlib_module_names}
MODULES = {"liac-arff": "arff", "scikit-learn": "sklearn"}
NEEDS_EXTRA = {
    "kbstore/analysis/study/drawing.py": "plot",
    "kbstore/api/batches/job.py": "parquet",
    "kbstore/http/": "serve",
    "kbstore/inference/batch/arrow.py": "parquet",
    "kbstore/integrations/dask.py": "dask",
    "kbstore/integrations/spark.py": "spark",
}


def declared_for(path):
    requirements = list(PROJECT["dependencies"])
    for start, extra in NEEDS_EXTRA.items():
        if path.startswith(start):
            requirements += PROJECT["optional-dependencies"][extra]
    names = [re.match(r"[\w-]+", requirement)[0] for requirement in requirements]
    return {MODULES.get(name, name.replace("-", "_")) for name in names}


def test_each_library_is_installed_with_the_code_that_imports_it():
    imports = {
        (file.relative_to(ROOT).as_posix(), "".join(match))
        for folder in ("kbstore", "migrations", "tui")
        for file in (ROOT / folder).rglob("*.py")
        for match in IMPORT.findall(file.read_text(encoding="utf-8"))
    }
    libraries = [(path, module) for path, module in sorted(imports) if module not in ALWAYS_THERE]
    assert libraries
    assert not [(path, module) for path, module in libraries if module not in declared_for(path)]
