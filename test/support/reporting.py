"""Rigs' reports, as if they had come some time ago."""

from steel_inventory.domain.fleet import RigReport
from steel_inventory.ledger.fleet import reports
from steel_inventory.ledger.storage.schema.fleet_tables import rig_reports


def report(ledger, rig, silent_sec=0, clock_ahead_sec=0, lacking=None, **more):
    with ledger.writing() as connection:
        heard_ns = reports.now_ns(connection) - silent_sec * 10**9
        sent_ns = heard_ns + clock_ahead_sec * 10**9
        reports.keep(connection, RigReport(rig, "agv", lacking or {}, sent_ns=sent_ns, **more))
        connection.execute(rig_reports.update().where(rig_reports.c.rig == rig).values(heard_ns=heard_ns))
