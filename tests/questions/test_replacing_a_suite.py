"""Compiling into the folder of an earlier suite. Both kinds of suite share the writer."""

import pytest
from question_files import EXAM, build

from benchfck.base.errors import InputError


def test_compile_says_when_it_replaces_a_different_suite(tmp_path, cli):
    old = build(tmp_path).suite_id
    arguments = ("compile", tmp_path / "exam.toml", "-o", tmp_path / "suite")
    assert "replaced" not in cli(*arguments).stderr
    assert (
        f"replaced a different suite in {tmp_path / 'suite'} (id {old[:12]}"
        in cli(*arguments, "--count", 1).stderr
    )


def link_in_place(path):
    path.rename(moved := path.parents[2] / "moved")
    path.symlink_to(moved)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("data", lambda path: path.symlink_to(path.parents[1]), "delete the link"),
        ("public/dangling", lambda path: path.symlink_to("nowhere"), "delete the link"),
        ("private/spec.toml", link_in_place, "delete the link"),
        ("private/spec.toml", lambda path: path.write_text("# mine"), "discard the changes to"),
        ("private/source.csv", lambda path: path.write_text("mine"), "discard the changes to"),
        ("manifest.json", lambda path: path.write_text(path.read_text().replace("exam", "mine")), "discard"),
        ("private/notes.txt", lambda path: path.write_text("mine"), "delete"),
        ("results", lambda path: path.mkdir(), "delete"),
    ],
)
def test_nothing_of_the_users_is_lost(tmp_path, name, change, message):
    path = build(tmp_path).folder / name
    change(path)
    before = path.lstat()
    with pytest.raises(InputError, match=f"would {message} .*{name}"):
        build(tmp_path, EXAM + "Q,w,x,y,z,A")
    assert (path.lstat().st_ino, path.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_link_to_the_suite_stays_a_link(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "suite").symlink_to("elsewhere")
    build(tmp_path)
    assert build(tmp_path, EXAM + "Q,w,x,y,z,A").manifest.items == 4
    assert (tmp_path / "suite").is_symlink()


def test_a_folder_with_the_staging_name_is_left_alone(tmp_path, write):
    mine = write(".suite.partial/notes.txt", "mine")
    with pytest.raises(InputError, match="holds something else"):
        build(tmp_path)
    assert mine.read_text() == "mine"
