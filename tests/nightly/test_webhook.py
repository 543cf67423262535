import pytest
from webhook_server import webhook as listening

from undersong.nightly import webhook

SIGNAL = {
    "signal": "new",
    "topic": 3,
    "name": "<!channel> & co",
    "posts": 9,
    "authors": 8,
    "share": 0.1,
}
SUMMARY = {
    "date": "2026-03-02",
    "topics": 4,
    "rows": {"posts": 90},
    "gate": {"verdict": "accepted"},
    "feed_change": False,
    "signals": [SIGNAL],
}


@pytest.mark.parametrize(
    ("statuses", "delivered", "tries"),
    [((503, 429), True, 3), ((500,) * 9, False, 3), ((404,), False, 1)],
)
def test_only_passing_failures_are_retried_and_the_address_is_never_logged(
    statuses, delivered, tries, monkeypatch, caplog
):
    monkeypatch.setattr(webhook, "PAUSES", (0, 0, 0))
    with listening(*statuses) as (address, received):
        monkeypatch.setenv(webhook.VARIABLE, address)
        assert webhook.notify(SUMMARY) is delivered
    assert len(received) == tries
    assert "New: &lt;!channel&gt; &amp; co (topic 3), 9 posts by 8 authors" in received[0]
    assert "s3cret" not in caplog.text


def test_a_malformed_address_fails_quietly(monkeypatch, caplog):
    monkeypatch.setattr(webhook, "PAUSES", (0,))
    monkeypatch.setenv(webhook.VARIABLE, "s3cret")
    assert webhook.notify(SUMMARY) is False
    assert "s3cret" not in caplog.text
