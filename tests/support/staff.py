"""The staff console as a test uses it over HTTP: it reads pages, and fills in the forms that they hold."""

import re
from datetime import timedelta
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from bson import ObjectId

from app.communities.credentials import Credential, Holder, issue
from app.storage.clock import clock
from app.web.staff.sessions import SESSION_COOKIE, form_token
from tests.support.public_board import words


class Forms(HTMLParser):
    """In `found`, the action of each form that posts, and the values that a browser would send with it."""

    def __init__(self, html):
        super().__init__()
        self.found, self._values, self._open, self._is_template = [], {}, None, False
        self._by_id = {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "template" or self._is_template:
            self._is_template = True
        elif tag == "form":
            self._values = self._by_id.setdefault(given["id"], {}) if "id" in given else {}
            if given.get("method") == "post":
                self.found.append((given.get("action", ""), self._values))
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            default = "on" if "checked" in given else ""
            self._of(given).append(given.get("value", default))
        elif tag in ("select", "textarea"):
            self._open = (tag, self._of(given))
            self._open[1].append(None if tag == "select" else "")
        elif tag == "option" and self._open and ("selected" in given or self._open[1][-1] is None):
            self._open[1][-1] = given["value"]

    def _of(self, control):
        values = self._by_id.setdefault(control["form"], {}) if "form" in control else self._values
        return values.setdefault(control["name"], [])

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self._open[1][-1] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag == "template":
            self._is_template = False
        elif tag in ("select", "textarea"):
            self._open = None


class Page:
    def __init__(self, visitor, reply):
        self._visitor, self.status, self.headers, self.html = (
            visitor,
            reply.status_code,
            reply.headers,
            reply.data.decode(errors="replace"),
        )
        self.path, self._address = reply.request.path, reply.request.full_path.removesuffix("?")

    @property
    def text(self):
        """The words of its content, without those of closed dialogs."""
        content = self.html.partition("<main")[2].partition(">")[2] or self.html
        shown = re.sub(
            r'<div class="dialog.*?</form>|<span class="avatar".*?</span>|<bdi class="sub on-phone.*?</bdi>',
            "",
            content,
            flags=re.S,
        )
        return re.sub(r" ([.,:”])", r"\1", words(shown)).replace("“ ", "“")

    @property
    def links(self):
        return [
            urljoin(self._address, unescape(each)) for each in re.findall(r'<a [^>]*href="(.*?)"', self.html)
        ]

    @property
    def actions(self):
        """Where its forms post to, apart from signing out."""
        return [action for action, _ in self._forms() if not action.endswith("/sign-out")]

    @property
    def values(self):
        """Those of the form that posts to this page."""
        return self._form(self.path)[1]

    @property
    def errors(self):
        return [
            unescape(each) for each in re.findall(r'class="(?:hint error|notice bad)"[^>]*>(.*?)<', self.html)
        ]

    @property
    def secret(self):
        return re.search(r'<code id="secret">(.*?)<', self.html)[1]

    def follow(self, ending):
        return self._visitor.get(next(link for link in self.links if link.endswith(ending)))

    def submit(self, ending=None, /, **changes):
        """Send the first form whose action ends so, or else the one that posts to this page."""
        action, values = self._form(ending or self.path)
        return self._visitor.post(action, values | changes)

    def _form(self, ending):
        return next(form for form in self._forms() if urlsplit(form[0]).path.endswith(ending))

    def _forms(self):
        return [(urljoin(self._address, action), values) for action, values in Forms(self.html).found]


class Visitor:
    """A browser without scripts. It keeps cookies and follows redirects."""

    def __init__(self, transport, secret=None):
        self.client, self.secret = transport.app.test_client(), secret
        if secret:
            self.client.set_cookie(SESSION_COOKIE, secret, path="/staff")

    @classmethod
    def on_staff(cls, api, role="admin"):
        """Given a session directly, because hashing a password takes longer than most tests."""
        session = Credential(
            community=ObjectId(api.community),
            holder=Holder.STAFF,
            name=f"the-{role}",
            subject=str(ObjectId()),
            role=role,
            expires_at=clock.now() + timedelta(days=365),
        )
        return cls(api.transport, issue(session).secret)

    @property
    def token(self):
        return form_token(self.secret)

    def get(self, address, **options):
        return self.send("GET", address, **options)

    def post(self, address, values, **options):
        return self.send("POST", address, data=values, **options)

    def send(self, method, address, **options):
        with self.client.open(address, method=method, **{"follow_redirects": True} | options) as reply:
            return Page(self, reply)


def board_page(board, rest=""):
    return f"/staff/boards/{board.id}{rest}"


def member_page(api, user, rest=""):
    return f"/staff/members/{api.get(f'/v1/users/{user}').data['_id']}{rest}"


def explanation_page(board, user, period="all-time"):
    return member_page(board.api, user, f"/boards/{board.id}/periods/{period}")
