"""`stock` commands for the rigs' work list and for cycle counts."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.visits import PlaceState
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import cycle_counts
from steel_inventory.services import work as work_list
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows
from steel_inventory.services.work_rows import pick_row, place_row, progress_row, schedule_row

_PLACE_COLUMNS = ("location", "state", "looks", "rig", "reasons")
_FINAL = (PlaceState.AGREES, PlaceState.DIFFERS)


def work(
    *,
    state: Annotated[PlaceState | None, Parameter(name_transform=str.lower)] = None,
    everything: Annotated[bool, Parameter(name="--all", help="Also the locations that are final.")] = False,
    summary: bool = False,
    take: str | None = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Show the rigs' work list in the order of the route, and how far they have got.

    Args:
        state: Only the locations in this state.
        summary: Only the numbers.
        take: Default: the one that is running.
    """
    progress = work_list.progress(opened := Ledger(ledger, create=False), take)
    if summary:
        row = progress_row(progress)
        print_rows([row if as_json else row | {"rigs": list(progress.rigs)}], as_json)
        return
    shown = {state} if state else set(PlaceState).difference(() if everything else _FINAL)
    places = [place for place in work_list.places(opened, progress.take) if place.state in shown]
    print_rows(list(map(place_row, places)), as_json, _PLACE_COLUMNS)
    _tell_of(progress)
    _tell_of_others(opened, progress.take)


def revisit(
    *locations: str,
    take: str | None = None,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Send rigs back to locations that they left to people, as when an aisle is clear or an item is taught.

    Args:
        locations: Default: all that were left to people.
        take: Default: the one that is running.
    """
    again = work_list.ask_again(Ledger(ledger, create=False), actor(by), take, locations)
    print_rows([{"location": location} for location in again], as_json)
    tell(f"Locations handed back to the rigs: {len(again)}. Only those that were left to people can be.")


def work_settings(
    *,
    most_looks: int | None = None,
    most_failures: int | None = None,
    lease_s: float | None = None,
    later_s: float | None = None,
    record_wait_s: float | None = None,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Show or change the limits on the rigs' visits.

    Args:
        most_looks: At one location, before it goes to people.
        most_failures: Visits to one location that gave no look, such as for a blocked aisle.
        lease_s: How long a rig that is not heard from keeps its location.
        later_s: Before a blocked or disturbed location is tried again.
        record_wait_s: How long a record may stay in a rig's outbox before the location is visited again.
    """
    given = {"most_looks": most_looks, "most_failures": most_failures, "lease_s": lease_s}
    given |= {"later_s": later_s, "record_wait_s": record_wait_s}
    opened, changes = Ledger(ledger, create=False), {k: v for k, v in given.items() if v is not None}
    settings = (
        work_list.change_settings(opened, actor(by), **changes) if changes else work_list.settings(opened)
    )
    print_rows([asdict(settings)], as_json)
    if settings.most_looks == 1:
        tell("note: with one look, every difference needs a person")


def cycle_schedule(
    locations: int | None = None,
    /,
    *,
    every_days: int | None = None,
    first: str | None = None,
    remove: bool = False,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the schedule of cycle counts.

    Args:
        locations: How many each one covers.
        every_days: Default: as before, or else 1.
        first: When the next one is due. Default: as before, or else now.
        remove: Start no more. One that is running goes on.
    """
    schedule = cycle_counts.schedule(opened := Ledger(ledger, create=False))
    is_changed = (locations, every_days, first) != (None, None, None)
    if remove and is_changed:
        raise InputError("give either a schedule or --remove")
    if remove:
        cycle_counts.remove_schedule(opened, actor(by))
        schedule = None
    elif is_changed:
        schedule = cycle_counts.set_schedule(opened, actor(by), locations, every_days, first)
    if schedule:
        print_rows([schedule_row(schedule, clock_of(opened))], as_json)
    else:
        tell("No cycle counts are scheduled.")


def cycle_count(
    locations: int | None = None,
    /,
    *,
    dry_run: bool = False,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Start a cycle count now, of what differed, what moved and what has been unseen longest.

    Args:
        locations: How many. Default: as the schedule says.
        dry_run: Only list them.
    """
    clock = clock_of(opened := Ledger(ledger, create=False))
    picks = cycle_counts.preview(opened, locations)
    started = None if dry_run else cycle_counts.start(opened, actor(by), picks)
    print_rows([pick_row(pick, clock) for pick in picks], as_json)
    if started:
        tell(started.title(clock))
        _tell_of_others(opened, started.name)


def _tell_of_others(ledger: Ledger, take: str) -> None:
    if others := work_list.running_beside(ledger, take):
        tell(f"Also running: {', '.join(others)}. The newest is shown unless you give --take.")


def _tell_of(progress: work_list.Progress) -> None:
    states = [f"{count} {state.replace('_', ' ')}" for state, count in progress.by_state.items() if count]
    done = f"{progress.done} of {progress.locations} locations"
    tell(f"{progress.take}: rigs are done with {done} ({', '.join(states)}).")
    rigs = [f"{rig} at {location}" if location else rig for rig, location in progress.rigs.items()]
    tell(f"At work: {', '.join(rigs) or 'no rig'}.")
    if progress.without_pose:
        tell(f"Locations without x, y and heading, to which no mission drives: {progress.without_pose}.")
