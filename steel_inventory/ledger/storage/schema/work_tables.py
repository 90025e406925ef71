"""Rigs' visits, and the work lists that are derived from them and from the records."""

from sqlalchemy import JSON, BigInteger, Boolean, Float, Index, Integer, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, optional, required

visits = Table(
    "visits",
    metadata,
    key("id"),
    *required(Text, "take", "location", "rig", "record_id", "note"),
    *required(BigInteger, "taken_ns", "ends_ns"),  # when its lease ends, or when it was reported
    *optional(Text, "outcome"),
    *required(JSON, "content"),  # the visit as the rig got it
    Index("visits_by_location", "location", "take"),
    Index("visits_by_rig", "rig", "taken_ns"),
    Index("visits_by_outcome", "outcome", "ends_ns"),
)
rigs_at_work = Table(
    "rigs_at_work",
    metadata,
    key("take"),
    key("rig"),
    *required(BigInteger, "heard_ns"),
    *required(Boolean, "drives_by_name"),
)
# These two only spare work. They are made anew whenever a list's basis changes.
work_lists = Table(
    "work_lists",
    metadata,
    key("take"),
    *required(Text, "basis"),
    *required(JSON, "version"),  # of the records that it has taken note of
)
work_places = Table(
    "work_places",
    metadata,
    key("take"),
    key("location"),
    *required(Integer, "aisle", "position", "looks"),
    *optional(Float, "x_m", "y_m"),
    *required(Boolean, "has_pose", "is_last_resort"),
    *required(Text, "state", "rig"),
    *required(BigInteger, "due_ns"),
    *optional(BigInteger, "review_ns"),
    *optional(JSON, "why"),
    Index("work_places_by_aisle", "take", "aisle"),
    Index("work_places_by_review", "take", "review_ns"),
)
