"""One sweep of the arm over a location."""

from collections.abc import Callable, Sequence

from steel_inventory.domain.errors import DeviceError
from steel_inventory.rigs.arm import Arm, Interrupted
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.survey import Station, Survey


def sweep(
    station: Station,
    arm: Arm,
    plan: Sequence[Sequence[str]],
    subject: Subject,
    why_stop: Callable[[], str],
    progress: Callable[[int, int], None] = lambda stops_done, views_accepted: None,
) -> Inspection:
    """`plan` names the cameras of each stop. Whatever fails, the sweep ends in one stored inspection."""
    survey = Survey(station, subject)

    def may_retry() -> bool:
        return not (why_stop() or arm.locked or arm.why_not_parked())

    try:
        with arm.extended():
            try:
                for done, (position, names) in enumerate(zip(arm.settings.stops_m, plan, strict=True), 1):
                    arm.move_to(position, why_stop)
                    survey.keep(survey.look({name: station.cameras[name] for name in names}, may_retry))
                    arm.confirm_stayed_at(position)
                    progress(done, survey.views_accepted)
                    if survey.failures:
                        survey.failures.append(f"the sweep ended at stop {done} of {len(plan)}")
                        break
            except Interrupted as reason:
                survey.failures.append(str(reason))
    except DeviceError as error:
        survey.failures.append(str(error))
    except Exception as error:
        survey.failures.append(f"the rig's program failed: {error!r}")
        raise
    finally:
        station.light_off()
        inspection = survey.finish()
    return inspection
