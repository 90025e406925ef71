import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.site_clock import SiteClock


def test_times_are_read_and_shown_in_the_sites_zone():
    lisbon, sao_paulo = SiteClock.named("Europe/Lisbon"), SiteClock.named(" america/sao paulo")
    noon = sao_paulo.moment("2027-07-01 12:00")
    assert noon == lisbon.moment("2027-07-01 16:00") == lisbon.moment("2027-07-01T15:00Z")
    assert (sao_paulo.shown(noon), lisbon.briefly(noon)) == ("2027-07-01 12:00:00-03:00", "2027-07-01 16:00")
    assert lisbon.shown(lisbon.moment("2027-03-28", end_of_day=True)) == "2027-03-29 00:00:00+01:00"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2027-03-28 01:30", "does not exist"),
        ("2027-10-31 01:30", r"01:30:00\+01:00 or 2027-10-31 01:30:00\+00:00"),
        ("31/01/2027", "is not a time like"),
    ],
)
def test_a_time_that_is_not_one_moment_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        SiteClock.named("Europe/Lisbon").moment(typed)


@pytest.mark.parametrize("name", ["Lisbon", "../../etc/passwd", "", "localtime"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(InputError, match="is not a time zone like"):
        SiteClock.named(name)
