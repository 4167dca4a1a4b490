import graphlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT


def test_the_wheel_runs_from_another_folder():
    built = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        Path("dist").resolve(),
    ]
    subprocess.run(built, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"gi_eval"}
    code = (
        "import gi_eval as g; g.run('flights', 'right', sizes=[20], bounds={'norm': [2]}); print(g)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert str(Path("site").resolve()) in done.stdout, done.stderr
    assert "flights (synthetic)" in Path("runs/flights/report.html").read_text()


def test_no_modules_import_each_other_in_a_circle():
    grimp = pytest.importorskip("grimp")
    graph = grimp.build_graph("gi_eval", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100
