"""The user's cache."""

from krpds.cache import cache_folder


def test_the_cache_is_private_and_leaves_the_given_folder_as_it_is(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("KRPDS_CACHE", str(tmp_path))
    folder = cache_folder()
    assert folder.parent == tmp_path and folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o755)
    assert cache_folder().stat().st_mode & 0o777 == 0o700
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_there_is_no_cache_where_it_cannot_be_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KRPDS_CACHE", str(tmp_path / "file" / "below"))
    assert cache_folder() is None
