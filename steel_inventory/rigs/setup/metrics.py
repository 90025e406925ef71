"""Where a rig offers its metrics to Prometheus."""

from ipaddress import ip_address
from typing import Annotated

from pydantic import AfterValidator, Field

from steel_inventory.domain.validation import StrictModel


class MetricsSettings(StrictModel):
    port: int = Field(default=9464, ge=1, le=65535)
    host: Annotated[str, AfterValidator(lambda host: str(ip_address(host)))] = "127.0.0.1"
