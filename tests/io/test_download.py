"""Downloads, their checksums and the mirror."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chainmander import InputError
from chainmander.config.files import Remote
from chainmander.io import download as downloads
from tests.io.server import serving

DATA = b"id,votes\n1,2\n"
SHA = hashlib.sha256(DATA).hexdigest()


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CHAINMANDER_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads._stream.retry, "sleep", lambda seconds: None)


def fetch(url, **settings):
    path = Path("got", url.rsplit("/", 1)[1])
    downloads.download(Remote(url=url, **settings), path, "checksums.txt")
    return path.read_bytes()


def test_download__retries_passing_faults():
    with serving({"/a.csv": [503, "cut", DATA]}) as (server, asked):
        assert fetch(f"{server}/a.csv", sha256=SHA.upper()) == DATA
    assert len(asked) == 3
    assert not Path("checksums.txt").exists()


@pytest.mark.parametrize(
    ("name", "page", "tries", "message"),
    [
        ("a.csv", 403, 1, "403 Forbidden.*CHAINMANDER_MIRROR"),
        ("a.csv", 500, 4, "500"),
        ("a.csv", "cut", 4, "Could not download"),
        ("a.csv", b"\n<!DOCTYPE html><title>Missing Key</title>", 1, "a web page"),
        ("a.json", b'<?xml version="1.0"?>\n<Error>Denied</Error>', 1, "a web page"),
        ("a.csv", b"version https://git-lfs.github.com/spec/v1", 1, "LFS pointer"),
        ("a.csv", b"", 1, "an empty file"),
        ("a.zip", b"Try again later", 1, "other than a whole zip"),
    ],
)
def test_download__keeps_nothing_of_a_failure(name, page, tries, message):
    with serving({f"/{name}": page}) as (server, asked), pytest.raises(InputError, match=message):
        fetch(f"{server}/{name}")
    assert len(asked) == tries
    assert [path for path in Path().rglob("*") if path.is_file()] == []


def test_download__raises_on_the_wrong_checksum():
    with serving({"/a.csv": b"other"}) as (server, _), pytest.raises(InputError, match=SHA):
        fetch(f"{server}/a.csv", sha256=SHA)
    assert list(Path("got").iterdir()) == []


def test_download__records_a_checksum_on_first_use_and_holds_to_it():
    with serving({"/a.csv": [DATA, b"changed"]}) as (server, _):
        fetch(f"{server}/a.csv")
        assert Path("checksums.txt").read_text() == f"{SHA}  {server}/a.csv\n"
        with pytest.raises(InputError, match=r"checksums\.txt expects"):
            fetch(f"{server}/a.csv")
    assert Path("got/a.csv").read_bytes() == DATA


def test_download__records_many_at_once_with_no_lock():
    Path("checksums.txt").write_text(f"{SHA}  https://example.org/typed-with-no-line-break")
    pages = {f"/{number}.csv": DATA for number in range(24)}
    with serving(pages) as (server, _), ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch, [server + page for page in pages]))
    words = Path("checksums.txt").read_text().split()
    assert words[::2] == [SHA] * 25
    assert set(words[3::2]) == {server + page for page in pages}
    assert sorted(path.name for path in Path().iterdir()) == ["checksums.txt", "got"]


def test_download__brings_a_loose_shapefile_s_parts():
    parts = {f"/m.{suffix}": suffix.encode() for suffix in ("shp", "shx", "dbf", "prj")}
    with serving(parts | {"/elsewhere/m.dbf": DATA}) as (server, _):
        fetch(f"{server}/m.shp")
        assert {f"/{path.name}": path.read_bytes() for path in Path("got").iterdir()} == parts
        fetch(f"{server}/m.shp", beside=[{"url": f"{server}/elsewhere/m.dbf", "sha256": SHA}])
    assert Path("got/m.dbf").read_bytes() == DATA


def mirror(monkeypatch, files):
    for name, content in files.items():
        Path("mirror", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mirror", name).write_bytes(content)
    monkeypatch.setenv("CHAINMANDER_MIRROR", "mirror")


def test_mirror__is_searched_first_by_checksum(monkeypatch):
    mirror(monkeypatch, {"deep/er/renamed": DATA, "a.csv": b"stale"})
    with serving({}) as (server, asked):
        assert fetch(f"{server}/a.csv", sha256=SHA) == DATA
    assert asked == []


def test_mirror__is_passed_over_when_its_copy_is_wrong(monkeypatch):
    mirror(monkeypatch, {"a.csv": b"stale"})
    with serving({"/a.csv": DATA}) as (server, _):
        assert fetch(f"{server}/a.csv", sha256=SHA) == DATA


def host(server):
    return server.removeprefix("http://").replace(":", "%3A")


@pytest.mark.parametrize("place", ["results.csv", "2016/results.csv", "{}/2008/results.csv"])
def test_mirror__never_serves_or_pins_a_file_for_its_name(monkeypatch, place):
    with serving({"/2016/results.csv": DATA}) as (server, _):
        mirror(monkeypatch, {place.format(host(server)): b"id,votes\n1,2008\n"})
        assert fetch(f"{server}/2016/results.csv") == DATA
    assert Path("checksums.txt").read_text() == f"{SHA}  {server}/2016/results.csv\n"


def test_mirror__does_not_trust_the_table_beside_a_pinned_shapefile(monkeypatch):
    """Two years' precincts can have the same shapes and other votes."""
    mirror(monkeypatch, {"m.shp": DATA, "m.shx": b"shx", "m.dbf": b"2008", "m.prj": b"prj"})
    with serving({"/m.shx": b"shx", "/m.dbf": b"2016", "/m.prj": b"prj"}) as (server, _):
        fetch(f"{server}/m.shp", sha256=SHA)
    assert Path("got/m.dbf").read_bytes() == b"2016"


def test_mirror__tells_addresses_apart_by_their_query(monkeypatch):
    with serving({}) as (server, asked):
        mirror(monkeypatch, {f"{host(server)}/get%3Fyear={y}": y.encode() for y in ("08", "16")})
        downloads.download(Remote(url=f"{server}/get?year=16"), "got/get", "checksums.txt")
    assert (Path("got/get").read_bytes(), asked) == (b"16", [])


@pytest.mark.parametrize("refusal", [403, b"<html>Access denied</html>"])
def test_download__advises_a_place_in_the_mirror_that_works(monkeypatch, refusal):
    parts = {f"/a%20b/m.{suffix}": refusal for suffix in ("shp", "shx", "dbf", "prj")}
    with serving(parts) as (server, _):
        for _ in parts:
            with pytest.raises(InputError) as error:
                fetch(f"{server}/a%20b/m.shp")
            place = re.search(r"save the file as (.*) in the folder", str(error.value))[1]
            mirror(monkeypatch, {place: place[-3:].encode()})
        assert fetch(f"{server}/a%20b/m.shp") == b"shp"
    assert Path("got/m.dbf").read_bytes() == b"dbf"


def test_download__advises_a_line_that_vouches_for_a_namesake(monkeypatch):
    mirror(monkeypatch, {"nc2020.pl": DATA})
    with serving({}) as (server, _):
        with pytest.raises(InputError, match="same name, which does not show") as error:
            fetch(f"{server}/nc2020.pl")
        assert not Path("checksums.txt").exists()
        Path("checksums.txt").write_text("  " + str(error.value).splitlines()[-1])
        assert fetch(f"{server}/nc2020.pl") == DATA


def test_mirror__names_its_own_copy_when_that_is_no_data(monkeypatch):
    with serving({}) as (server, _):
        mirror(monkeypatch, {f"{host(server)}/a.csv": b"<html>Denied</html>"})
        with pytest.raises(InputError, match=r"^mirror.*a\.csv is a web page"):
            fetch(f"{server}/a.csv")
