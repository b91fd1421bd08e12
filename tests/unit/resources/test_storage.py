from unittest.mock import Mock

import pytest

from xentail import SetupError
from xentail.resources.extras import require_extra
from xentail.resources.storage import copy_permissions, ensure_directory_built, write_atomically


def test_write_atomically_keeps_old_file_on_error(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as temporary_path:
        temporary_path.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_write_atomically_preserves_mode_and_symlink(tmp_path):
    path, link = tmp_path / "out.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    with write_atomically(link) as temporary_path:
        temporary_path.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


def test_ensure_directory_built_builds_once(tmp_path):
    build_calls = []
    for _ in range(2):
        assert ensure_directory_built(tmp_path / "model", build_calls.append).is_dir()
    assert len(build_calls) == 1


def test_ensure_directory_built_cleans_up_when_disk_is_full(tmp_path):
    def build_directory(temporary_path):
        (temporary_path / "weights").symlink_to("/dev/full")
        (temporary_path / "weights").write_text("x")

    with pytest.raises(SetupError, match=r"No space left.*XENTAIL_HOME"):
        ensure_directory_built(tmp_path / "model", build_directory)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_require_extra_names_install_command():
    with pytest.raises(SetupError, match=r'pip install "\.\[papers\]"'):
        require_extra("papers", "json", "no_such_module")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_write_atomically_creates_private_file_when_target_exists(tmp_path, mode):
    path = tmp_path / "out.txt"
    path.touch()
    path.chmod(mode)
    with write_atomically(path) as temporary_path:
        assert temporary_path.stat().st_mode & 0o077 == 0
    assert path.stat().st_mode & 0o777 == mode


def test_write_atomically_applies_umask_when_target_is_new(tmp_path):
    path, reference = tmp_path / "out.txt", tmp_path / "reference.txt"
    reference.touch()
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
    assert path.stat().st_mode == reference.stat().st_mode


def test_copy_permissions_denies_other_group_when_chown_fails(tmp_path, monkeypatch):
    path = tmp_path / "out.txt"
    path.touch()
    source = Mock()
    source.stat.return_value = Mock(st_mode=0o664, st_gid=path.stat().st_gid + 1)
    monkeypatch.setattr("os.chown", Mock(side_effect=PermissionError))
    copy_permissions(source, path)
    assert path.stat().st_mode & 0o777 == 0o644
