"""What a label, or the lack of one, puts in doubt."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class LabelReason(Cause):
    # Where the rig is
    WRONG_PLACE = "the rig was sent to {asked}, but stands at the label of {read}"
    LABEL_TO_ONE_SIDE = "the label of {asked} is {off_m:.1f} m to one side, so the rig is at another place"
    NO_LABEL_READ = "the location's label was not read, so a person must confirm the difference"

    # What it sees
    LABEL_CONTRADICTS = "its label says {code}, but the cameras saw {seen}"
    LABELS_DISAGREE = "it has the labels of {codes}"
    LOAD_MOVED = (
        "{serial} was seen at {earlier} and then at {later}; enter the move, or count {earlier} again"
    )
