"""The auditor's report: one HTML file with its style and pictures inside, to keep or to print."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader

from steel_inventory.ledger.importing.numbers import written
from steel_inventory.services.postings import Audit
from steel_inventory.services.reports import contents

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def as_html(audit: Audit) -> str:
    templates = Environment(loader=PackageLoader("steel_inventory.web"), autoescape=True)
    templates.filters.update(
        when=audit.clock.briefly,
        contents=contents,
        written=written,
        base64=lambda content: b64encode(content).decode(),
    )
    return templates.get_template("audit_report.html").render(audit=audit, take=audit.postings.stock_take)
