import re
import ssl

import pytest
import trustme

from app.actions.mail.decisions import retry_mail, send_test
from app.errors import SetupError
from app.journal.mail import Mail
from app.settings import settings
from tests.support.access import code_for, signed_in, trade, turn_on
from tests.support.api import paying, prize, run_jobs
from tests.support.mail import SITE, MailServer
from tests.support.prizes import IBAN, act, cash_prize, fill
from tests.support.public_board import visit, words
from tests.support.staff import Visitor

ANN = "ann@example.com"
CASH = paying(cash_prize(1, 500, customFields=IBAN, prizeName="Gold")) | {"claimWithinMinutes": 7 * 24 * 60}


def won(api, **settings):
    api.user("ann", email=ANN)
    board = api.board(**{"name": "Cup"} | CASH | settings)
    api.score(ann=20, bob=10)
    board.finish()
    return board


@pytest.fixture
def inbox(api, mail_server):
    turn_on(api, "sendMemberMail")
    return mail_server


def subjects(server):
    return [each.subject for each in server.received]


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
@pytest.mark.parametrize("scheme", ["smtp+starttls", "smtps"])
def test_mail_needs_a_trusted_certificate_and_the_login(api, configure, monkeypatch, tmp_path, scheme):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def last_error():
        retry_mail(api.actor)
        run_jobs()
        return Mail.one().attempts[-1].error

    with MailServer(tls, scheme) as server:
        configure(**server.settings)
        send_test(api.actor, ANN)
        assert "CERTIFICATE_VERIFY_FAILED" in last_error()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        configure(smtp_url=server.url.replace("word", "wrong"))
        assert "credentials invalid" in last_error()
        configure(smtp_url=server.url)
        assert last_error() is None

    assert subjects(server) == ["A test from Laurel"]


def test_a_server_that_offers_no_starttls_gets_nothing(api, configure, mail_server):
    configure(smtp_url=mail_server.url.replace("smtp:", "smtp+starttls:"))
    send_test(api.actor, ANN)
    run_jobs()

    assert (mail_server.received, "STARTTLS" in Mail.one().attempts[0].error) == ([], True)


def test_wrong_settings_are_named_without_the_password(configure, mail_server):
    configure(smtp_url=mail_server.url.replace("smtp://", "imap://me:hunter2@"))
    with pytest.raises(SetupError, match="LAUREL_SMTP_URL is wrong") as failure:
        settings()
    assert "hunter2" not in str(failure.value)
    configure(smtp_url=mail_server.url, public_url="")
    with pytest.raises(SetupError, match="also needs LAUREL_PUBLIC_URL"):
        settings()


def test_no_member_is_written_to_until_the_community_allows_it(api, mail_server):
    won(api)

    assert (mail_server.received, Mail.how_many()) == ([], 0)


def test_a_winner_hears_of_the_prize_is_reminded_and_hears_that_it_was_sent(api, time, inbox):
    board = won(api)

    (mail,) = inbox.to(ANN)
    assert "You won Gold (US$500.00) in Cup." in mail.text
    assert "Claim it by 8 Oct 2026, 12:00 UTC" in mail.text
    assert mail.link in mail.html
    assert "Claim prize" in words(visit(signed_in(api, mail.code), board).text)
    for days in (4, 1.5, 0.5):
        time.advance(days=days)
        run_jobs()
    act(board, "ann", "claim", fields={"IBAN": "DE0123"})
    act(board, "ann", "deliver")
    run_jobs()

    assert [each.partition(":")[0] for each in subjects(inbox)] == ["You won", "Still to claim", "On its way"]
    assert not any("DE0123" in each.text + each.html for each in inbox.received)
    assert api.problems() == []


def test_one_who_has_claimed_is_not_reminded(api, time, inbox):
    act(won(api), "ann", "claim", fields={"IBAN": "DE0123"})
    time.advance(days=6)
    run_jobs()

    assert len(inbox.received) == 1


def test_a_voucher_is_announced_without_its_code(api, inbox):
    fill(api, "SECRET-1")
    board = won(api, **paying(prize(1, 0, voucherPool="Shop", customFields=IBAN)))
    act(board, "ann", "claim", fields={"IBAN": "DE0123"})
    run_jobs()

    assert subjects(inbox)[1:] == ["Your code from Cup is ready"]
    assert not any("SECRET" in each.text + each.html for each in inbox.received)


def test_a_held_prize_announces_nothing_until_it_is_approved(api, inbox):
    board = won(api, requirePrizeApproval=True, **paying(100))
    assert inbox.received == []

    board.post("/periods/all-time/approve")
    run_jobs()

    assert len(inbox.received) == 1


def test_a_prize_that_is_cancelled_while_its_message_waits_announces_nothing(api, time, inbox):
    inbox.refusal = "451 Later"
    board = won(api)
    board.post("/periods/all-time/cancel", {"users": ["ann"], "reason": "Cheated"})
    inbox.refusal = None
    time.advance(minutes=1)
    run_jobs()

    assert (inbox.received, Mail.how_many()) == ([], 0)


@pytest.mark.parametrize("trouble", [{"refusal": "451 Later"}, {"hangs": True}])
def test_the_deadline_waits_for_a_server_that_comes_back(api, time, inbox, monkeypatch, trouble):
    vars(inbox).update(trouble)
    with monkeypatch.context() as patch:
        patch.setattr("app.journal.smtp.TIMEOUT_SECONDS", 0.5)
        board = won(api, claimWithinMinutes=60)
        time.advance(hours=5)
        run_jobs()
    assert (board.states(), inbox.received) == ({"ann": "awaiting-claim"}, [])

    inbox.refusal, inbox.hangs = None, False
    time.advance(minutes=10)
    run_jobs()

    assert "Claim it by 1 Oct 2026, 18:10 UTC" in inbox.received[0].text
    assert board.payouts()["ann"]["claimBy"].startswith("2026-10-01T18:10")
    time.advance(minutes=61)
    run_jobs()
    assert board.states() == {"ann": "cancelled"}


def test_a_refusal_holds_up_no_payment_and_the_console_says_why(api, inbox):
    inbox.refusal = "550 No such <user>"
    won(api, **paying(100))

    assert api.coins("ann") == [100]
    assert "Failed 550 No such <user>" in Visitor.on_staff(api).get("/staff/mail").text


def test_after_a_bounce_the_deadline_runs_once_staff_have_told_the_winner(api, time, inbox):
    inbox.refusal = "550 No such user"
    board, admin = won(api, claimWithinMinutes=60), Visitor.on_staff(api)
    time.advance(days=40)
    run_jobs()
    assert board.states() == {"ann": "awaiting-claim"}

    assert "0 winners to tell" in admin.get("/staff/payouts/to-tell").submit("/told").text
    time.advance(minutes=61)
    run_jobs()

    assert board.states() == {"ann": "cancelled"}


def test_without_a_mail_server_staff_copy_a_message_whose_link_claims(api):
    board, admin = won(api), Visitor.on_staff(api)
    assert "Untold winner" in admin.get("/staff").text

    page = admin.get("/staff/payouts/to-tell").submit("/message")

    assert "You won Gold (US$500.00) in Cup." in page.text
    code = re.search(r"#code=(\w+)", page.text)[1]
    assert "Claim prize" in words(visit(signed_in(api, code), board).text)


def test_names_stay_text_in_headers_and_html(api, inbox):
    name = "<b>=?utf-8?q?=0D=0ABcc:_eve@example.com?="
    won(api, **paying(prize(1, 0, prizeName=name)))

    (mail,) = inbox.received
    assert (mail.recipients, mail.message["Bcc"]) == ([ANN], None)
    assert mail.subject.replace("\N{WORD JOINER}", "") == f"You won: {name}"
    assert "<b>" not in mail.html


def test_mail_is_in_the_language_in_which_the_member_last_signed_in(api, inbox):
    api.user("ann", email=ANN)
    trade(api, code_for(api, "ann"), headers={"Accept-Language": "ar"})
    board = api.board(**paying(100))
    api.score(ann=1)
    board.finish()

    assert 'lang="ar" dir="rtl"' in inbox.received[0].html


def test_the_link_to_stop_mail_stops_it_and_signs_nobody_in(api, time, inbox):
    won(api)
    (mail,) = inbox.received
    link, code = re.search(r"(\S+#stop=(\w+))", mail.text).groups()
    assert f"List-Unsubscribe: <{link}>".encode() in mail.raw

    assert api.as_guest().get(link.removeprefix(SITE).partition("#")[0]).status == 200
    assert trade(api, code).status == 401
    assert api.as_guest().post(f"/c/{api.community}/mail", {"code": code}).status == 204
    time.advance(days=6)
    run_jobs()

    assert len(inbox.received) == 1


def test_staff_download_or_mail_the_entrants_links(api, inbox):
    board, admin = api.board(entry={"mode": "join"}), Visitor.on_staff(api)
    for name, email in {"ann": ANN, "bob": None, "cy": "cy@example.com"}.items():
        api.user(name, email=email)
    board.post("/entries", {"entries": [{"user": "ann"}, {"user": "bob"}]})
    page = admin.get(f"/staff/boards/{board.id}/invite")

    codes = re.findall(r"#code=(\w+)", page.submit("/links").html)
    assert "Queued 1 message." in page.submit("/mail-links").text
    run_jobs()

    (mail,) = inbox.received
    assert [trade(api, code).status for code in (*codes, mail.code)] == [201] * 3
