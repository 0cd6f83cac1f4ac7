import pytest

from chainmander.config.yaml_file import check_yaml
from chainmander.errors import InputError
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n  - b: 1\n    c: 2\n    b: 3\n", "'b' twice, on lines 2 and 4"),
        ("plans: {2011: x, '2011': y}", "'2011' twice"),
        ("a: 1\nb: [1\nc: 2\n", "line 2"),
        ("a: 1\ndrop: [7, 011]", 'line 2: YAML reads 011 as 9. Put it in quotes: "011"'),
        ("hints: {010: e}", "reads 010 as 8"),
        ("drop: [12:30]", "reads 12:30 as 750"),
        ("elections: {2020-11-03: {}}", "reads 2020-11-03 as a date"),
    ],
)
def test_check_yaml__names_the_line_of_a_fault(tmp_path, text, message):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        check_yaml(tmp_path / "my.yaml")


def test_check_yaml__offers_the_nearest_file_and_accepts_it():
    with pytest.raises(InputError, match=r"Did you mean '.*article\.yaml'"):
        check_yaml(ROOT / "config/articel.yaml")
    check_yaml(ROOT / "config/article.yaml")


def test_check_yaml__accepts_aliases_and_what_yaml_reads_as_typed(tmp_path):
    text = "\ufeffa: &x {b: 1, c: *x}\nd: [{<<: *x, b: 2}, 06, 089, '011', 0.011, 100]"
    (tmp_path / "my.yaml").write_text(text, encoding="utf-8")
    check_yaml(tmp_path / "my.yaml")


def test_check_yaml__asks_for_utf_8(tmp_path):
    (tmp_path / "my.yaml").write_text("seed: 1", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        check_yaml(tmp_path / "my.yaml")
