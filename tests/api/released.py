"""Prints the commands and Python names of whichever benchfck is importable, as JSON."""

import dataclasses
import inspect
import json

import typer.main

import benchfck
from benchfck.__main__ import main


def commands(command=None, path="benchfck"):
    """For each command, its arguments in order and each spelling of each flag."""
    command = command or typer.main.get_command(inspect.getmodule(main).build_app())
    found = {path: {"arguments": [], "flags": {}}}
    for parameter in command.params:
        form = {"required": parameter.required, "many": parameter.multiple or parameter.nargs == -1}
        if parameter.param_type_name == "argument":
            found[path]["arguments"].append(form)
        else:
            form |= {"takes_value": not parameter.is_flag}
            found[path]["flags"] |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], form)
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def python_names():
    """For each public name and member, its parameters. An attribute or an exception has None."""
    found = {}
    for name in benchfck.__all__:
        value = getattr(benchfck, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            found[name] = None
            continue
        found[name] = _parameters(value)
        if dataclasses.is_dataclass(value):
            found |= {f"{name}.{field.name}": None for field in dataclasses.fields(value)}
        for member, attribute in inspect.getmembers(value) if inspect.isclass(value) else ():
            if not member.startswith("_") or member in ("__iter__", "__len__", "__getitem__"):
                found[f"{name}.{member}"] = _parameters(attribute) if inspect.isfunction(attribute) else None
    return found


def _parameters(function):
    return [
        {"name": p.name, "kind": p.kind.name, "default": None if p.default is p.empty else repr(p.default)}
        for p in inspect.signature(function).parameters.values()
    ]


if __name__ == "__main__":
    print(json.dumps({"commands": commands(), "python": python_names()}, indent=1))
