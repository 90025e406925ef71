import pytest

from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.site import Site, site_folder


@pytest.fixture(scope="module")
def shared_classifier():
    return Classifier()


@pytest.fixture
def classifier(shared_classifier):
    """With this test's own, empty site folder."""
    shared_classifier.site = Site(site_folder())
    return shared_classifier
