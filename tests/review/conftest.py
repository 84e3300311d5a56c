import random

import pytest


@pytest.fixture(autouse=True)
def seeded_draws():
    random.seed(1)
