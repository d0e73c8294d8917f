"""The fused LSTM and GRU cells, which PyTorch calls on every accelerator and has no CPU kernel for."""

import torch
from torch import Tensor

from torch_npu._operators.registry import aten_kernel

_through_sigmoid = torch.ops.aten.sigmoid_backward
_through_tanh = torch.ops.aten.tanh_backward


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


@aten_kernel("_thnn_fused_lstm_cell")
def _lstm_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    cx: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    gates = _biased(input_gates, input_bias) + _biased(hidden_gates, hidden_bias)
    admit, forget, candidate, emit = gates.chunk(4, 1)
    for gate in (admit, forget, emit):
        gate.sigmoid_()
    cy = forget * cx + admit * candidate.tanh_()
    return emit * cy.tanh(), cy, gates


@aten_kernel("_thnn_fused_lstm_cell_backward_impl")
def _lstm_cell_backward(
    grad_hy: Tensor | None, grad_cy: Tensor | None, cx: Tensor, cy: Tensor, gates: Tensor, has_bias: bool
) -> tuple[Tensor, Tensor, Tensor | None]:
    admit, forget, candidate, emit = gates.chunk(4, 1)
    grad_hy = torch.zeros_like(cy) if grad_hy is None else grad_hy
    squashed = cy.tanh()
    grad_cell = _biased(_through_tanh(grad_hy * emit, squashed), grad_cy)
    parts = [
        _through_sigmoid(grad_cell * candidate, admit),
        _through_sigmoid(grad_cell * cx, forget),
        _through_tanh(grad_cell * admit, candidate),
        _through_sigmoid(grad_hy * squashed, emit),
    ]
    grad_gates = torch.cat(parts, 1)
    return grad_gates, grad_cell * forget, grad_gates.sum(0) if has_bias else None


@aten_kernel("_thnn_fused_gru_cell")
def _gru_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    hx: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    input_reset, input_update, input_new = _biased(input_gates, input_bias).chunk(3, 1)
    hidden_reset, hidden_update, hidden_new = _biased(hidden_gates, hidden_bias).chunk(3, 1)
    reset = (input_reset + hidden_reset).sigmoid()
    update = (input_update + hidden_update).sigmoid()
    new = (input_new + reset * hidden_new).tanh()
    return new + update * (hx - new), torch.cat([reset, update, new, hx, hidden_new], 1)


@aten_kernel("_thnn_fused_gru_cell_backward")
def _gru_cell_backward(grad_hy: Tensor, saved: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    reset, update, new, hx, hidden_new = saved.chunk(5, 1)
    grad_new = _through_tanh(grad_hy * (1 - update), new)
    grad_reset = _through_sigmoid(grad_new * hidden_new, reset)
    grad_update = _through_sigmoid(grad_hy * (hx - new), update)
    grad_input = torch.cat([grad_reset, grad_update, grad_new], 1)
    grad_hidden = torch.cat([grad_reset, grad_update, grad_new * reset], 1)
    grad_biases = (grad_input.sum(0), grad_hidden.sum(0)) if has_bias else (None, None)
    return grad_input, grad_hidden, grad_hy * update, *grad_biases
