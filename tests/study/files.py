"""Writing a study's file, and reading its folder."""

import csv


def model(name, server, more=""):
    return f'[[models]]\nmodel = "{name}"\nbase_url = "{server.url}"\n{more}\n'


def table(folder):
    with (folder / "horizons.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labels(folder):
    return [row["label"] for row in table(folder)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}
