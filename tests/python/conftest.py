import os

os.environ["FOOTHILL_DEVICE_COUNT"] = "2"

import hypothesis
import pytest
import torch

import torch_npu  # noqa: F401

hypothesis.settings.register_profile(
    "repeatable", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)
