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
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.accounts.users import MIN_PASSWORD
from steel_inventory.services import accounts
from steel_inventory.web.context import ledger

_OPEN_TO_ALL = ("static", "access.login", "access.first_account")


class _Person(UserMixin):  # type: ignore[misc]
    def __init__(self, actor: Actor, session_key: str) -> None:
        self.name, self.role, self.id = actor.name, actor.role, session_key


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
    if request.method == "GET":
        return render_template("login.html", nobody=not accounts.has_any(ledger()))
    session_key = accounts.log_in(ledger(), request.form["name"], request.form["password"])
    if session_key is None:
        return render_template("login.html", wrong=True), 401
    return _enter(session_key)


def first_account(key: str) -> Any:
    """Only the person who started the server has the key, and it works only while there is no account."""
    is_the_key = secrets.compare_digest(key.encode(), current_app.config["FIRST_ACCOUNT_KEY"].encode())
    if accounts.has_any(ledger()) or not is_the_key:
        abort(404)
    if request.method == "GET":
        return render_template("first_account.html", shortest=MIN_PASSWORD)
    if request.form["password"] != request.form["again"]:
        raise InputError("the two passwords differ")
    return _enter(accounts.add_first(ledger(), request.form["name"], request.form["password"]))


def logout() -> Any:
    accounts.log_out(ledger(), current_user.id)
    logout_user()
    session.clear()
    return redirect(url_for("access.login"))


def _enter(session_key: str) -> Any:
    if current_user.is_authenticated:
        accounts.log_out(ledger(), current_user.id)
    wanted = session.get("wanted", "/")
    session.clear()
    login_user(_load(session_key))
    return redirect(wanted)


def _load(session_key: str) -> _Person | None:
    actor = accounts.in_session(ledger(), session_key)
    return _Person(actor, session_key) if actor else None


def _require_login() -> Any:
    if request.endpoint in _OPEN_TO_ALL:
        return None
    if current_user.is_authenticated:
        g.person, g.actor = current_user.name, Actor(current_user.name, current_user.role)
        return None
    if request.accept_mimetypes.best == "application/json":
        abort(401, "your login has ended; log in again in another tab, then reload this one")
    wants_a_page = "text/html" in request.accept_mimetypes.values()  # and not one of its pictures
    if request.method == "GET" and request.url_rule and wants_a_page:
        session["wanted"] = "/" + request.full_path.lstrip("/\\").rstrip("?")
    return redirect(url_for("access.login"))
