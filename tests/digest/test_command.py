"""The `digest` command."""

import pytest
from django.core.management import CommandError, call_command

from triage.digest.delivery import send_due
from triage.models.digests import Digest


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.setattr("triage.management.base.prepare", lambda: None)

    def run(*arguments):
        call_command("digest", *arguments)
        return capsys.readouterr().out

    return run


def test_the_command_sends_what_is_due(monday, smtp, command):
    smtp.refusals["a@example.org"] = "450 Busy"
    with pytest.raises(CommandError, match=r"a@example\.org: .* 450 Busy"):
        command()
    smtp.refusals.clear()
    assert command().endswith("1 sent.\n")
    assert command() == "No digest is due.\n"


def test_a_preview_sends_and_stores_nothing_and_has_no_secret(monday, smtp, command):
    printed = command("--preview", "--to", "a@example.org")
    assert "Report 1000" in printed
    assert "unsubscribe" not in printed.lower()
    assert not smtp.take()
    assert not Digest.objects.exists()


def test_sending_by_hand_subscribes_nobody_and_leaves_the_schedule(monday, smtp, command):
    command("--to", "Guest@example.org"), command("--to", "a@example.org")
    guest, subscriber = smtp.take()
    assert (guest.recipients, guest["List-Unsubscribe"]) == (["guest@example.org"], None)
    assert "You have not been subscribed" in guest.text
    assert subscriber["List-Unsubscribe"]
    send_due()
    assert smtp.recipients() == ["a@example.org", "b@example.org"]


def test_sending_by_hand_says_where_the_file_is(world, command, data_dir):
    assert f"saved as {data_dir / 'outbox'}" in command("--to", "guest@example.org")


@pytest.mark.parametrize("address", ["", "nobody", "a@example.org, b@example.org", "a@example.org\nBcc: b@example.org"])
def test_sending_by_hand_takes_one_address(world, command, address):
    with pytest.raises(CommandError, match="one plain mail address"):
        command("--to", address)
