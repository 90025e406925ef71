"""One sweep of the arm over a location."""

from collections.abc import Callable, Sequence

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs.arm import Arm, Interrupted
from steel_inventory.rigs.station import Station
from steel_inventory.rigs.survey import Survey
from steel_inventory.rigs.variants import varied_level, varied_stops


def sweep(
    station: Station,
    arm: Arm,
    plan: Sequence[Sequence[str]],
    inspection: Inspection,
    why_stop: Callable[[], Reason | None],
    progress: Callable[[int, int], None] = lambda stops_done, views_accepted: None,
    stops_variant: int = 0,
    light_variant: int = 0,
) -> Inspection:
    """`plan` names the cameras of each stop. Whatever fails, the sweep ends in one stored inspection."""
    survey = Survey(station, inspection, varied_level(station.capture.first_level, light_variant))
    stops_m = varied_stops(arm.settings.stops_m, stops_variant)

    def may_retry() -> bool:
        return not (why_stop() or arm.locked or arm.why_not_parked())

    try:
        with arm.extended():
            try:
                for done, (position, names) in enumerate(zip(stops_m, plan, strict=True), 1):
                    arm.move_to(position, why_stop)
                    survey.keep(
                        survey.look({name: station.cameras[name] for name in names}, may_retry), position
                    )
                    survey.look_again_at_bars(station.cameras, position, done == len(plan), may_retry)
                    arm.confirm_stayed_at(position)
                    progress(done, survey.views_accepted)
                    if survey.failures:
                        if cause := why_stop():  # at Ctrl-C the cameras stop too, which is no fault of theirs
                            survey.failures.insert(0, cause)
                        survey.failures.append(RigReason.ENDED_EARLY(done=done, stops=len(plan)))
                        break
                survey.examine_together()
            except Interrupted as interruption:
                survey.failures.append(interruption.reason)
    except DeviceError as error:
        survey.failures.append(RigReason.DEVICE_FAULT(fault=str(error)))
    except Exception as error:
        survey.failures.append(RigReason.PROGRAM_FAILED(error=repr(error)))
        raise
    finally:
        station.light_off()
        inspection = survey.finish()
    return inspection
