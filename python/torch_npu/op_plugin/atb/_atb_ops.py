"""Only for its import path."""


def _register_atb_extensions() -> None:
    """Nothing is left to do: importing torch_npu defines torch.ops.atb."""
