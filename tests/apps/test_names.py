import asyncio

import pytest

from sira.bench.apps.catalogue import APPS
from sira.bench.apps.running import freshly_seeded
from sira.bench.browser_names import Tally, names_in

pytestmark = pytest.mark.heavy


def test_names_equal_chromiums_on_the_apps_pages():
    tallies = [asyncio.run(names_in(freshly_seeded(kind))) for kind in APPS.values()]
    total = Tally([pair for tally in tallies for pair in tally.pairs])
    assert all(tally.named for tally in tallies) and len(total.named) > 1000
    assert total.share_equal >= 0.97, total.unequal
