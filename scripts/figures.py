"""Write tests/figures.jsonl again, after a change that is meant to move a figure.

python -m scripts.figures
"""

import json
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from click.testing import CliRunner

from gi_eval.cli.main import cli

FILE = Path(__file__).parents[1] / "tests" / "figures.jsonl"


def figures_of(command: str) -> list[dict[str, Any]]:
    """The numbers in each row that the command prints."""
    with TemporaryDirectory() as folder, chdir(folder):
        result = CliRunner().invoke(cli, f"{command} --format json", catch_exceptions=False)
    return [
        {key: value for key, value in row.items() if type(value) in (int, float)}
        for row in json.loads(result.stdout)["rows"]
    ]


if __name__ == "__main__":
    commands = [json.loads(line)["command"] for line in FILE.read_text().splitlines()]
    lines = (json.dumps({"command": each, "rows": figures_of(each)}) for each in commands)
    FILE.write_text("".join(f"{line}\n" for line in lines))
