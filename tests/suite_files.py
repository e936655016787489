"""Reading and forging a suite's files, with nothing from the package."""

import hashlib
import json


def records(folder, name):
    return [json.loads(line) for line in (folder / name).read_bytes().splitlines()]


def document(folder, name):
    return json.loads((folder / name).read_bytes())


def checksums(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }


def rewrite(folder, name, change):
    """Apply `change` to the list of a file's records, and make the manifest agree."""
    changed = records(folder, name)
    change(changed)
    (folder / name).write_text("".join(json.dumps(record) + "\n" for record in changed))
    seal(folder)


def seal(folder):
    manifest = document(folder, "manifest.json")
    manifest["files"] = {
        name: digest for name, digest in checksums(folder).items() if name != "manifest.json"
    }
    committed = [manifest[key] for key in ("kind", "name", "items", "tasks", "files")]
    text = json.dumps(committed, sort_keys=True, separators=(",", ":"))
    manifest["suite_id"] = hashlib.sha256(text.encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def keyed_tasks(folder):
    """Each task, with its key's fields."""
    keys = records(folder, "private/keys.jsonl")
    return [task | key for task, key in zip(records(folder, "public/tasks.jsonl"), keys, strict=True)]
