"""Detecting the encoding of text."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chainmander import InputError
from chainmander.io.text import to_text

# A file with many of these is taken for binary data, and refused.
CONTROL_CODES = "".join(chr(code) for code in range(32) if chr(code) not in "\t\n\v\f\r")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@given(st.text(st.characters(codec="utf-8", exclude_characters=CONTROL_CODES + "\ufeff")))
@example("ξψζ ωβγδ ξψω")
def test_to_text__reads_valid_utf_8_as_that(encoding, text):
    assert to_text(text.encode(encoding), "t") == text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_to_text__reads_utf_16_whose_bytes_are_all_ascii(encoding):
    text = "GEOID,DISTRICT\n19001,3\n19003,3\n"
    assert to_text(text.encode(encoding), "t") == text


SPANISH = (
    "En un lugar de la Mancha, de cuyo nombre no quiero acordarme, no ha mucho tiempo que vivía un "
    "hidalgo. Frisaba la edad de nuestro hidalgo con los cincuenta años; era de complexión recia."
)
RUSSIAN = "Счастливые семьи похожи друг на друга, каждая несчастливая семья несчастлива."
POLISH = "Litwo, ojczyzno moja! ty jesteś jak zdrowie; ile cię trzeba cenić, ten tylko się dowie."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SPANISH, "cp1252"),
        (SPANISH[-60:], "cp1252"),
        (SPANISH, "mac-roman"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (POLISH, "cp1250"),
        ("xq +AOk-b ~{AB~} zk", "ascii"),
        ("plain text. " * 30_000 + "ξ", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_to_text__tells_the_encoding_from_the_language(text, encoding):
    assert to_text(text.encode(encoding), "t") == text


@pytest.mark.parametrize(
    ("book", "saved", "encoding"),
    [
        ("de_effi_briest", "latin-1", "latin-1"),
        ("fr_bovary", "latin-1", "latin-1"),
        ("fr_tour_du_monde", "latin-1", "latin-1"),
        ("ru_anna_karenina", "utf-8", "utf-8"),
        ("ru_anna_karenina", "utf-8", "cp1251"),
    ],
)
def test_to_text__reads_whole_books(data, book, saved, encoding):
    content = (data / "texts" / f"{book}.txt").read_bytes().decode(saved).encode(encoding, "ignore")
    same = to_text(content, book) == content.decode(encoding)
    assert same  # pytest would take minutes to compare two books


@pytest.mark.parametrize("content", [bytes(range(9)) * 20, "déjà vu".encode("utf-16")[:-1]])
def test_to_text__raises_on_what_is_not_whole_text(content):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        to_text(content, "t")
