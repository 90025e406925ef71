"""Who is asking, and what they may do."""

from dataclasses import dataclass
from enum import Enum

from steel_inventory.domain.errors import InputError


class Role(str, Enum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"  # reads
    COUNTER = "counter"  # counts, and enters receipts, issues and moves
    CONTROLLER = "controller"  # imports, settles, starts and signs
    ADMIN = "admin"  # manages accounts and tokens

    def __str__(self) -> str:
        return self.value


class NotAllowed(InputError):
    pass


@dataclass(frozen=True)
class Actor:
    """A person or a program. Its name goes on all that it does."""

    name: str
    role: Role

    @staticmethod
    def at_the_command_line(name: str) -> "Actor":
        """Whoever can open the ledger's database can do anything with it."""
        return Actor(name, Role.ADMIN)

    def has(self, role: Role | str) -> bool:
        ranks = list(Role)
        return ranks.index(self.role) >= ranks.index(Role(role))

    def require(self, role: Role, to_do: str) -> None:
        if not self.has(role):
            raise NotAllowed(f"it takes the role {role} to {to_do}, and {self.name} has the role {self.role}")


# Manages accounts from the command line. It has no name, so no account is its own.
OWNER = Actor.at_the_command_line("")
