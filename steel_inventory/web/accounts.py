"""An admin's page for accounts and tokens."""

from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from steel_inventory.domain.roles import Role
from steel_inventory.ledger.accounts.users import MIN_PASSWORD
from steel_inventory.services import accounts
from steel_inventory.web.context import actor, ledger

pages = Blueprint("accounts", __name__, url_prefix="/accounts")


@pages.get("")
def listing(new_token: str = "") -> Any:
    return render_template(
        "accounts.html",
        people=accounts.everyone(ledger(), actor()),
        tokens=accounts.every_token(ledger(), actor()),
        roles=list(Role),
        shortest=MIN_PASSWORD,
        new_token=new_token,
    )


@pages.post("")
def add() -> Any:
    role = _role() if request.form.get("role") else None
    person = accounts.set_password(ledger(), actor(), request.form["name"], request.form["password"], role)
    return _done(f"{person.name} can log in, as {person.role}.")


@pages.post("/role")
def set_role() -> Any:
    accounts.set_role(ledger(), actor(), request.form["name"], _role())
    return _done(f"{request.form['name']} now has the role {_role()}.")


@pages.post("/remove")
def remove() -> Any:
    accounts.remove(ledger(), actor(), request.form["name"])
    return _done("The account is removed. What it entered stays.")


@pages.post("/tokens")
def add_token() -> Any:
    """The token is in this one answer. A flashed message would put it in the cookie."""
    return listing(accounts.add_token(ledger(), actor(), request.form["name"], _role()))


@pages.post("/tokens/remove")
def remove_token() -> Any:
    accounts.remove_token(ledger(), actor(), request.form["name"])
    return _done("The token is removed.")


def _role() -> Role:
    return Role(request.form["role"]) if request.form["role"] in list(Role) else abort(400)


def _done(message: str) -> Any:
    flash(message)
    return redirect(url_for(".listing"))
