"""Reasons in records that another release stored."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class RecordReason(Cause):
    AS_WRITTEN = "{text}"
