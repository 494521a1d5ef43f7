"""The shipped contract suite, on every built-in adapter. The drivers are in tests/support/drivers."""

from importlib import import_module

import pytest

from adapters.kit.testing.contract import AdapterContract, LocalAdapterContract


def drive(platform, host, folder):
    return import_module(f"tests.support.drivers.{platform}").drive(host, folder)


class TestRemote(AdapterContract):
    @pytest.fixture(
        params=["slack", "telegram", "teams", "http", pytest.param("matrix", marks=pytest.mark.slow)]
    )
    async def driver(self, request, host, tmp_path):
        async with drive(request.param, host, tmp_path) as driver:
            yield driver


class TestLocal(LocalAdapterContract):
    @pytest.fixture(params=["terminal"])
    async def driver(self, request, host, tmp_path):
        async with drive(request.param, host, tmp_path) as driver:
            yield driver
