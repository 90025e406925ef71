"""Why something that a person saved is not in a stock-take's result."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class LeftOutReason(Cause):
    AFTER_SIGNING = "{take} is signed; this {what} is not in it"
    DURING_SIGNING = "{take} is being signed; this {what} came too late for that signature"
    BEFORE_THE_PERIOD = "{take} starts on {starts}; this count is from before that, and is not in it"
    AFTER_THE_PERIOD = "{take} ended on {ends}; this count is not in it"
    OUT_OF_SCOPE = "{take} does not cover {location}; this count is not in it"
    NO_STOCK_TAKE = "no stock-take is running; this count is in none"
    REPLACED = "{author} counted {item} here later, on {at}; that count is in {take}, and this one is not"
    REPLACES = "it replaces the count of {item} that {author} made on {at}"
