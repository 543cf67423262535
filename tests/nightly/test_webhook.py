import pytest
from webhook_server import webhook as listening

from undersong import InputError
from undersong.nightly import webhook


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("time.sleep", taken.append)
    return taken


@pytest.mark.parametrize(
    ("statuses", "delivered", "tries", "waited"),
    [
        ((503, "429 45"), True, 3, 45),
        (("429 86400",), True, 2, 120),
        ((500,) * 9, False, 6, 30),
        ((404,), False, 1, 0),
        ((302,), False, 1, 0),
    ],
)
def test_only_passing_failures_are_retried_and_the_address_is_never_logged(
    statuses, delivered, tries, waited, monkeypatch, caplog, pauses
):
    caplog.set_level("DEBUG")
    with listening(*statuses) as (address, received):
        monkeypatch.setenv(webhook.VARIABLE, address)
        assert webhook.send("<!channel> & co") is delivered
    assert (received, sum(pauses)) == (["&lt;!channel&gt; &amp; co"] * tries, waited)
    assert "s3cret" not in caplog.text


def test_a_malformed_address_fails_quietly(monkeypatch, caplog):
    monkeypatch.setenv(webhook.VARIABLE, "s3cret")
    assert webhook.send("text") is False
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (InputError("No such folder."), "No such folder."),
        (KeyError("someone's post"), "KeyError; see the job's log."),
        (OSError(28, "someone's post"), "No space left on device; see the job's log."),
    ],
)
def test_a_failure_is_told_once_and_quotes_nothing(error, told, monkeypatch):
    with listening() as (address, received):
        monkeypatch.setenv(webhook.VARIABLE, address)
        with pytest.raises(type(error)), webhook.reporting_failure(), webhook.reporting_failure():
            raise error
    assert received == [f"Undersong: the night failed. {told}"]
