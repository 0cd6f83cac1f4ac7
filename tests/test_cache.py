import errno
import os
import shutil
import sys
import tempfile
from pathlib import Path
from threading import Timer

import numba
import numpy as np
import pandas as pd
import pytest
import rdata
from filelock import FileLock

from chainmander import InputError, cache, jit
from chainmander.analysis.tallies import _add_runs
from chainmander.cache import cache_folder, code_key, load, store
from chainmander.decoding.models import cached as models
from chainmander.digests import PACKAGE
from chainmander.io import r_data
from chainmander.model.kernels.scoring import TermData
from chainmander.model.terms.cut_edges import _cuts
from tests.decoding.texts import POOH, PROSE
from tests.test_layers import imported


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    """The spare folder of a user whose home takes no files, even from root."""
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CACHE_HOME", "CHAINMANDER_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"chainmander-{os.getuid()}"


def test_cache_folder__follows_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("CHAINMANDER_CACHE", str(tmp_path / "new/cache"))
    assert cache_folder() == tmp_path / "new/cache"


def test_cache_folder__is_one_private_folder_without_a_home(homeless):
    assert cache_folder() == cache_folder() == homeless
    assert homeless.stat().st_mode & 0o77 == 0


def test_cache_folder__avoids_a_folder_that_others_can_write(homeless):
    homeless.mkdir()
    homeless.chmod(0o777)
    assert cache_folder() != homeless


def no_space(*args, **kwargs):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_cache_folder__is_the_usual_one_when_no_disk_takes_files(homeless, monkeypatch):
    monkeypatch.setattr(Path, "mkdir", no_space)
    monkeypatch.setattr(os, "mkdir", no_space)
    assert cache_folder().is_relative_to(homeless.parent / "home")


def forget():
    """Drop what the module remembers, as a new process would."""
    for function in (cache._warn, cache._imports, cache._source, cache._installed, code_key):
        function.cache_clear()


@pytest.fixture(autouse=True)
def _new_process():
    forget()
    yield
    forget()


def test_load__gives_back_arrays_that_are_aligned_and_its_own(tmp_path):
    arrays = [np.arange(3, dtype=np.uint8), np.arange(6.0).reshape(2, 3).T, np.empty(0)]
    for copy in store(tmp_path / "entry", arrays), load(tmp_path / "entry"):
        np.testing.assert_equal(copy, arrays)
        assert copy[1].flags.aligned
        copy[0][:] = 9
    assert load(tmp_path / "entry")[0].tolist() == arrays[0].tolist() == [0, 1, 2]


def test_load__refuses_any_flipped_byte_and_any_cut(tmp_path):
    entry = tmp_path / "entry"
    store(entry, {"costs": np.arange(5)})
    whole = entry.read_bytes()
    for at in range(len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            entry.write_bytes(damaged)
            assert load(entry) is None


def test_load__refuses_another_entry_s_file(tmp_path):
    store(tmp_path / "one", 1)
    assert load((tmp_path / "one").rename(tmp_path / "two")) is None


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "KERNELS", tmp_path / "kept")

    def use():
        sums, ends = np.zeros((1, 2, 1), int), np.empty(3, np.uint64)
        plans, running = np.array([[0, 1, 0]], np.uint16), np.array([[0], [1], [11], [111]])
        jit.entry(_add_runs.py_func)(plans, running, ends, sums)
        return sums.tolist()

    return use


@pytest.fixture
def term(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "KERNELS", tmp_path / "kept")
    row = numba.float64[::1]
    data = numba.types.NamedUniTuple(row, len(TermData._fields), TermData)
    return lambda: jit.callback(_cuts, numba.float64(data, row, numba.int64)).address > 0


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MODELS", tmp_path / "kept")
    monkeypatch.setattr("chainmander.decoding.models.training.HIGHEST_ORDER", 3)
    (tmp_path / "book.txt").write_text(PROSE + POOH * 2)

    def use():
        models._model.cache_clear()
        *parts, lexicon = models.language_model(tmp_path / "book.txt")
        return [(numba.typeof(part), np.array(part).tobytes()) for part in (*parts, *lexicon)]

    return use


@pytest.fixture
def r_file(tmp_path, monkeypatch):
    monkeypatch.setattr(r_data, "PARSED", tmp_path / "kept")
    rdata.write_rds(tmp_path / "t.rds", pd.DataFrame({"votes": np.arange(500.0)}))
    return lambda: r_data.read_r_table(tmp_path / "t.rds", "t.rds", None).to_dict()


@pytest.fixture(params=["kernel", "term", "model", "r_file"])
def use(request):
    """A function that fills or reads the folder "kept", as a new process would."""
    return request.getfixturevalue(request.param)


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


DAMAGE = {
    "emptied": lambda entry, data: entry.write_bytes(b""),
    "cut short": lambda entry, data: entry.write_bytes(data[: len(data) // 2]),
    "zero-filled": lambda entry, data: entry.write_bytes(bytes(len(data))),
    "flipped": lambda entry, data: entry.write_bytes(flipped(data)),
    "a folder": lambda entry, data: (entry / "inner").mkdir(parents=True),
}


def test_cache__rebuilds_what_is_damaged(use, tmp_path, caplog):
    expected = use()
    (entry,) = (tmp_path / "kept").iterdir()
    for name, damage in DAMAGE.items():
        data = entry.read_bytes()
        entry.unlink()
        damage(entry, data)
        cache._warn.cache_clear()
        caplog.clear()
        assert use() == expected, name
        assert caplog.text.count("is damaged") == 1, name
        assert load(entry) is not None, name


def test_cache__builds_nothing_twice(use, monkeypatch):
    expected = use()
    monkeypatch.setattr(cache, "_pack", None)
    assert use() == expected


def test_cache__is_done_without_on_a_full_disk(use, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", no_space)
        found = use()
    assert "No space left on device" in caplog.text
    assert list((tmp_path / "kept").iterdir()) == []
    assert found == use() == use()


def test_cache__leaves_a_file_that_has_its_folder_s_name(r_file, tmp_path, caplog):
    (tmp_path / "kept").write_text("mine")
    assert r_file()["votes"][7] == 7
    assert "Cannot write to the cache" in caplog.text
    assert (tmp_path / "kept").read_text() == "mine"


def test_cached__keeps_nothing_of_a_file_that_changes_while_it_is_read(r_file, tmp_path):
    def save(files):
        return files[0].write_text("saved again")

    save.__module__ = r_data.__name__
    with pytest.raises(InputError, match=r"t\.rds changed while being read"):
        cache.cached(tmp_path / "kept", save, [tmp_path / "t.rds"])
    assert not (tmp_path / "kept").exists()


def test_entry__is_compiled_again_with_other_bounds_checking(kernel, tmp_path, monkeypatch):
    kernel()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    kernel()
    assert len(list((tmp_path / "kept").iterdir())) == 2


@pytest.fixture
def rival(kernel, tmp_path, monkeypatch):
    """Another process's lock on the kernel's entry, and a function by which it stores that."""
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    kernel()
    (entry,) = (tmp_path / "kept").iterdir()
    built = entry.rename(tmp_path / "built")
    with FileLock(tmp_path / "locks" / entry.name, thread_local=False) as lock:
        yield lock, lambda: built.rename(entry)


def test_entry__waits_for_a_process_that_is_compiling_it(kernel, rival, monkeypatch):
    lock, finish = rival
    monkeypatch.setattr(cache, "_pack", None)
    Timer(1, lambda: (finish(), lock.release())).start()
    assert kernel() == [[[101], [10]]]


def test_entry__is_compiled_though_that_process_never_finishes(kernel, rival, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 0.01)
    assert kernel() == [[[101], [10]]]


def test_entry__is_compiled_where_no_lock_can_be_made(kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    (tmp_path / "locks").touch()
    assert kernel() == [[[101], [10]]]


@pytest.mark.parametrize("module", ["chainmander.jit", "my_terms"])
def test_callback__never_gives_one_closure_another_s_code(module, tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "KERNELS", tmp_path)

    def times(factor):
        def function(x):
            return factor * x

        function.__module__ = module
        return jit.callback(function, numba.int64(numba.int64))

    assert [times(factor).ctypes(5) for factor in (2, 3)] == [10, 15]


def test_imports__are_those_that_python_s_parser_finds():
    files = {}
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        files[".".join(parts).removesuffix(".__init__")] = file
    for module, file in files.items():
        names = {".".join(name[:end]) for name in imported(file) for end in (-1, None)}
        assert names & files.keys() <= cache._imports(module), module


@pytest.mark.parametrize(
    ("module", "edited", "matters"),
    [
        ("model.terms.reock", "model/kernels/intrinsics.py", True),
        ("sampling.kernels.walks", "jit.py", True),
        ("decoding.models.cached", "io/text.py", True),  # by way of an import inside a function
        ("sampling.kernels.walks", "plots/maps.py", False),
    ],
)
def test_code_key__follows_the_imports(module, edited, matters, tmp_path, monkeypatch):
    before = code_key(f"chainmander.{module}")
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("*.pyc"))
    with (copy / edited).open("a") as file:
        file.write("EDITED = True\n")
    monkeypatch.setattr(cache, "PACKAGE", copy)
    forget()
    assert (code_key(f"chainmander.{module}") != before) == matters


def test_cache__is_rebuilt_after_any_package_is_upgraded(use, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    (tmp_path / "indirect-1.0.dist-info").mkdir()
    use()
    (tmp_path / "indirect-1.0.dist-info").rename(tmp_path / "indirect-1.1.dist-info")
    forget()
    use()
    assert len(list((tmp_path / "kept").iterdir())) == 2
