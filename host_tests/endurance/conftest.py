"""Tests marked `alongside` mostly wait for real seconds, so those of one file run at the same time.

Each starts a twin of its own, and takes parameters but no fixtures.
"""

from concurrent.futures import Future, ThreadPoolExecutor

import pytest

_OUTCOME = pytest.StashKey[Future]()
_AT_ONCE = 6


def pytest_configure(config):
    config.addinivalue_line("markers", "alongside: runs in a thread, beside the other such tests of its file")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not pyfuncitem.get_closest_marker("alongside"):
        return None
    if _OUTCOME not in pyfuncitem.stash:
        pool = ThreadPoolExecutor(_AT_ONCE)
        for item in pyfuncitem.session.items:
            skipped = any(mark.args[0] for mark in item.iter_markers("skipif"))
            if item.path == pyfuncitem.path and item.get_closest_marker("alongside") and not skipped:
                parameters = item.callspec.params if hasattr(item, "callspec") else {}
                item.stash[_OUTCOME] = pool.submit(item.obj, **parameters)
        pool.shutdown(wait=False)
    pyfuncitem.stash[_OUTCOME].result()  # raises what the test raised
    return True
