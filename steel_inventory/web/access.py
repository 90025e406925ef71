"""Logging in. Every page needs it unless it is named here."""

import secrets
from typing import Any

from flask import (
    Blueprint,
    Flask,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.accounts import users
from steel_inventory.web.context import ledger

_OPEN_TO_ALL = ("static", "access.login", "access.first_account")


class _Person(UserMixin):  # type: ignore[misc]
    def __init__(self, user: users.User) -> None:
        self.name, self.id = user.name, user.session_key


def guard(app: Flask) -> None:
    app.config["FIRST_ACCOUNT_KEY"] = secrets.token_urlsafe(16)
    LoginManager(app, add_context_processor=False).user_loader(_load)
    # Flask-Limiter's decorators refer to it weakly.
    limiter = app.config["LIMITER"] = Limiter(get_remote_address, app=app, storage_uri="memory://")

    def name() -> str:
        return tidy(request.form.get("name", ""))

    limited: Any = login
    for rate, key in (
        ("5/5minutes", lambda: f"{get_remote_address()} {name()}"),
        ("30/5minutes", get_remote_address),
        ("30/hour", name),
    ):
        limited = limiter.limit(
            rate, key_func=key, methods=["POST"], deduct_when=lambda response: response.status_code == 401
        )(limited)
    pages = Blueprint("access", __name__)
    pages.add_url_rule("/login", "login", limited, methods=["GET", "POST"])
    pages.add_url_rule("/first-account/<key>", view_func=first_account, methods=["GET", "POST"])
    pages.add_url_rule("/logout", view_func=logout, methods=["POST"])
    app.register_blueprint(pages)
    app.before_request(_require_login)


def login() -> Any:
    with ledger().reading() as connection:
        if request.method == "GET":
            return render_template("login.html", nobody=not users.names(connection))
        user = users.by_password(connection, request.form["name"], request.form["password"])
    if user is None:
        return render_template("login.html", wrong=True), 401
    return _enter(user)


def first_account(key: str) -> Any:
    """Only the person who started the server has the key, and it works only while there is no account."""
    with ledger().reading() as connection:
        if users.names(connection) or not secrets.compare_digest(
            key.encode(), current_app.config["FIRST_ACCOUNT_KEY"].encode()
        ):
            abort(404)
    if request.method == "GET":
        return render_template("first_account.html", shortest=users.MIN_PASSWORD)
    if request.form["password"] != request.form["again"]:
        raise InputError("the two passwords differ")
    return _enter(
        users.set_password(ledger(), request.form["name"], request.form["password"], only_if_first=True)
    )


def logout() -> Any:
    logout_user()
    session.clear()
    return redirect(url_for("access.login"))


def _enter(user: users.User) -> Any:
    wanted = session.get("wanted", "/")
    session.clear()
    login_user(_Person(user))
    return redirect(wanted)


def _load(session_key: str) -> _Person | None:
    with ledger().reading() as connection:
        user = users.by_session(connection, session_key)
    return _Person(user) if user else None


def _require_login() -> Any:
    if request.endpoint in _OPEN_TO_ALL:
        return None
    if current_user.is_authenticated:
        g.person = current_user.name
        return None
    if request.accept_mimetypes.best == "application/json":
        abort(401, "your login has ended; log in again in another tab, then reload this one")
    if request.method == "GET" and request.url_rule and request.accept_mimetypes.best == "text/html":
        session["wanted"] = "/" + request.full_path.lstrip("/\\").rstrip("?")
    return redirect(url_for("access.login"))
