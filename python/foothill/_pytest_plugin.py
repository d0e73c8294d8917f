"""`pytest --foothill-strict`: turns strict mode on, and fails the test that would fail on the card."""

from __future__ import annotations  # Every pytest beside Foothill loads this, however old it is.

import os
import sys

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("foothill").addoption(
        "--foothill-strict",
        action="store_true",
        help="set FOOTHILL_CHECK=strict, and fail each test that would fail on an Ascend card",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest may import torch_npu, which reads the variable."""
    if early_config.known_args_namespace.foothill_strict:
        os.environ["FOOTHILL_CHECK"] = "strict"


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("foothill_strict"):
        return
    # First, so that the project's own filters can make exceptions.
    config.getini("filterwarnings").insert(0, r"error:\S+ strict mode:UserWarning")
    # Another plugin may have imported PyTorch earlier still.
    if (strict := sys.modules.get("torch_npu._strict")) and sys.modules["torch_npu"].npu.is_available():
        strict.enter()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """A kernel's failure is raised by the next wait, which must not be another test's."""
    torch_npu = sys.modules.get("torch_npu")
    if item.config.getoption("foothill_strict") and torch_npu and torch_npu.npu.is_initialized():
        torch_npu.npu.synchronize()


pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call
