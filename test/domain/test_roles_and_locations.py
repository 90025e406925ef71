import pytest

from steel_inventory.domain.locations import UnlistedLocation, as_listed
from steel_inventory.domain.roles import Actor, NotAllowed, Role


def test_a_role_includes_those_below_it_and_no_other():
    counter = Actor("yard", Role.COUNTER)
    assert [role.value for role in Role if counter.has(role)] == ["viewer", "counter"]
    with pytest.raises(NotAllowed, match="the role controller to sign, and yard has the role counter"):
        counter.require(Role.CONTROLLER, "sign")


def test_a_location_must_be_listed_once_there_is_a_list():
    assert as_listed("anywhere", set()) == "anywhere"
    assert as_listed("k-10", {"K-10", "K-20"}) == "K-10"
    with pytest.raises(UnlistedLocation, match=r"K-1O is not in the site's list \(did you mean K-10"):
        as_listed("K-1O", {"K-10", "Yard"})
