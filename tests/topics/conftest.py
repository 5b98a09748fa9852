import pytest
from topics.planted import plant

import termwise as tw


@pytest.fixture(scope="session")
def planted():
    return plant(documents=800)


@pytest.fixture(scope="session")
def fitted(planted):
    return tw.fit_topics(planted.corpus, 4, "~ arm + x")
