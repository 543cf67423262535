"""The model code must load on a bare GPU machine."""

import subprocess
import sys
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

IMPORT_ALL = """
import importlib, pkgutil, sys

sys.modules.update({name: None for name in sys.argv[1:] if name not in sys.modules})
for name in ("core", "models", "metrics"):
    package = importlib.import_module(f"undersong.{name}")
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        print(importlib.import_module(found.name).__name__)
"""


def with_requirements(names):
    found = {canonicalize_name(name) for name in names}
    for name in names:
        needs = [Requirement(line) for line in requires(name) or []]
        found |= with_requirements(
            [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
        )
    return found


def test_core_models_and_metrics_need_only_numpy_scipy_sklearn_and_torch():
    allowed = with_requirements(["numpy", "scipy", "scikit-learn", "torch"]) | {"undersong"}
    absent = [
        module
        for module, distributions in packages_distributions().items()
        if allowed.isdisjoint(map(canonicalize_name, distributions))
    ]
    assert {"pandas", "prefect", "gensim"} <= set(absent)
    result = subprocess.run(
        [sys.executable, "-c", IMPORT_ALL, *absent], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "undersong.models.neural.model" in result.stdout.split()
