import pytest

from chainmander import InputError
from chainmander.provenance.checksums import Ledger


@pytest.fixture
def output(tmp_path):
    """An output that one run has written and recorded."""
    path, ledger = tmp_path / "a.csv", Ledger(tmp_path / "ledger.json")
    ledger.begin({str(path)}, pending={str(path)})
    path.write_text("as written")
    ledger.end({str(path)}, pending=set())
    return path


def test_ledger__remembers_an_edit_when_the_run_that_would_undo_it_fails_first(output):
    output.write_text("edited")
    ledger = Ledger(output.with_name("ledger.json"))
    ledger.begin({str(output)}, pending={str(output)})
    ledger.end({str(output)}, pending={str(output)})
    with pytest.raises(InputError, match="altered"):
        Ledger(output.with_name("ledger.json")).begin({str(output)}, pending=set())


def test_ledger__accepts_what_a_killed_run_wrote(output):
    Ledger(output.with_name("ledger.json")).begin({str(output)}, pending={str(output)})
    output.write_text("written again")
    Ledger(output.with_name("ledger.json")).begin({str(output)}, pending=set())
