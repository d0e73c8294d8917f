"""What holds for every case in fused_cases.py."""

import pytest
import torch
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

import torch_npu
from fused_cases import CASES, OnHost
from support import assert_rounded, assert_same_gradients, exact

every_case = pytest.mark.parametrize("name", CASES)


def prepare(name, dtype=torch.float16):
    """The operator, the case, and fresh npu copies of its arguments."""
    torch.manual_seed(0)
    operator, describe = CASES[name]
    call = describe(lambda *shape: torch.randn(shape).to(dtype))
    args, kwargs = tree_map_only(
        (torch.Tensor, OnHost),
        lambda value: value.tensor if isinstance(value, OnHost) else value.npu(),
        (call.args, call.kwargs),
    )
    for position in call.differentiable:
        args[position].requires_grad_()
    return operator, call, args, kwargs


def widened(value):
    if not isinstance(value, torch.Tensor):
        return value
    return exact(value) if value.is_floating_point() else value.cpu().clone()


def outcome(function, call, args, kwargs):
    results = [
        result for result in tree_leaves(function(*args, **kwargs)) if isinstance(result, torch.Tensor)
    ]
    return [args[position] for position in call.written] or results


def with_gradients(results, call, args):
    leaves = [args[position] for position in call.differentiable]
    return [*results, *torch.autograd.grad(results[0], leaves, results[0].detach())] if leaves else results


@every_case
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_matches_its_float64_reference(name, dtype):
    operator, call, args, kwargs = prepare(name, dtype)
    exact_args, exact_kwargs = tree_map(widened, (args, kwargs))
    expected = tree_leaves(call.reference(*exact_args, **exact_kwargs))
    results = outcome(operator, call, args, kwargs)
    for result, reference in zip(results[: len(expected)], expected, strict=True):
        assert result.device.type == "npu" and result.shape == reference.shape
        if result.is_floating_point():
            assert torch.equal(result.isinf().cpu(), reference.isinf())
            assert_rounded(result.nan_to_num(neginf=0), reference.nan_to_num(neginf=0))
        else:
            assert (result.cpu().double() - reference).abs().max() <= 0.5001
    if call.differentiable:
        leaves = ([values[position] for position in call.differentiable] for values in (args, exact_args))
        # Attention's backward pass reads the rounded output, even for a float32 sink.
        assert_same_gradients(
            results[0], next(leaves), expected[0], next(leaves), roundings=2, unit=torch.finfo(dtype).eps
        )


@every_case
def test_passes_opcheck(name):
    operator, _, args, kwargs = prepare(name)
    checks = ["test_schema", "test_faketensor", "test_aot_dispatch_dynamic"]  # The fourth refuses an npu.
    if name == "rotary_in_place":  # Its schema hides its writes.
        checks = ["test_faketensor"]
    elif operator is torch_npu.npu_fusion_attention:  # Its count of scores needs static shapes.
        checks[-1] = "test_aot_dispatch_static"
    found = torch.library.opcheck(getattr(operator, "default", operator), args, kwargs, test_utils=checks)
    assert set(found.values()) == {"SUCCESS"}


@pytest.mark.parametrize("part", range(4))
def test_compiles_into_one_graph(part):
    """Several cases at a time, since Inductor takes seconds for each graph."""
    names = list(CASES)[part::4]

    def run_all(prepared):
        return [outcome(operator, call, args, kwargs) for operator, call, args, kwargs in prepared]

    seen = []
    for function in (run_all, torch.compile(run_all, fullgraph=True)):
        prepared = [prepare(name) for name in names]
        results = function(prepared)
        leaves = [args[i] for _, call, args, _ in prepared for i in call.differentiable]
        firsts = [
            found[0] for found, (_, call, *_) in zip(results, prepared, strict=True) if call.differentiable
        ]
        gradients = torch.autograd.grad(firsts, leaves, [first.detach() for first in firsts])
        seen.append({**dict(zip(names, results, strict=True)), "gradients": gradients})
    torch.testing.assert_close(*seen)


@every_case
def test_replays_from_a_graph(name):
    operator, call, args, kwargs = prepare(name)
    expected = with_gradients(outcome(operator, call, args, kwargs), call, args)
    _, _, args, kwargs = prepare(name)
    with torch.npu.graph(graph := torch.npu.NPUGraph()):
        results = with_gradients(outcome(operator, call, args, kwargs), call, args)
    graph.replay()
    torch.testing.assert_close(results, expected, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("swiglu_along_rows", {1: 1}, "npu_swiglu: dim 1 has the odd size 5"),
        (
            "rotary_of_halves",
            {1: torch.ones(1, 2, 1, 10), 2: torch.ones(1, 2, 1, 10)},
            r"r1 has shape \[1, 2, 1, 10\]",
        ),
        ("rotary_of_halves", {"rotate": torch.eye(10)}, "does not support rotate"),
        ("rotary_in_place", {4: "BNSD"}, "layout is 3, but an Atlas A2 takes only"),
        (
            "rotary_in_sections",
            {0: torch.full((3, 5), 20)},
            "positions is 20, which is out of range .* of cos_sin_cache",
        ),
        ("permute", {"padded_mode": True}, "does not support padded_mode"),
        ("unpermute", {1: torch.full((15,), -2, dtype=torch.int32)}, "element 0 of sorted_indices is -2"),
        ("grouped_gate", {"input_ids": torch.ones(1)}, "does not support input_ids"),
        ("routing_of_some_experts", {"quant_mode": 2}, "quant_mode is 2"),
        ("groups_of_rows", {"group_list": torch.tensor([2, 9, 5])}, "entry 1 of group_list is 9"),
        ("groups_of_rows", {"group_type": None}, "group_type"),
        ("groups_of_rows", {"act_type": 1}, "does not support act_type 1"),
        ("groups_of_rows", {0: []}, "neither x nor weight could be empty"),
        ("int8_product_per_token", {"output_dtype": torch.int8}, "pertoken_scale is given"),
        ("int8_product_per_token", {"group_sizes": [0, 0, 32]}, "does not support group_sizes"),
        ("paged_inference", {"key_antiquant_scale": torch.ones(1)}, "does not support key_antiquant_scale"),
        (
            "paged_inference",
            {"block_table": torch.full((2, 3), 5, dtype=torch.int32)},
            r"block_table\[0, 0\] is 5",
        ),
        ("paged_inference", {0: torch.ones(4, 4, 8)}, "query's dtype is torch.float32"),
        ("latent_inference_with_sinks", {"actual_seq_kvlen": [7, 7]}, "actual_seq_kvlen has the entry 7"),
        ("latent_inference_with_sinks", {"key_quant_mode": 1}, "does not support key_quant_mode 1"),
        (
            "decoding",
            {7: torch.tensor([1, 1], dtype=torch.int32)},
            "context_lens is on npu:0, but must be on the CPU",
        ),
        ("scatter_in_place", {1: torch.tensor([[0], [6]])}, "element 1 of indices is 6"),
        ("write_pages", {4: torch.tensor([0, 1, 12], dtype=torch.int32)}, "element 2 of slot_indices is 12"),
        (
            "read_pages",
            {3: torch.tensor([9, 3], dtype=torch.int32)},
            "seq_lens gives sequence 1 the tokens from 9 to 12",
        ),
        ("write_latent_pages", {4: torch.tensor([0, 1, 12])}, "element 2 of index is 12"),
        (
            "pack_weights",
            {0: torch.full((1, 8), 8, dtype=torch.int32)},
            r"weight has a value outside \[-8, 7\]",
        ),
        ("quantised_layer", {"quant_mode": 0}, "does not support quant_mode 0"),
    ],
)
def test_a_refusal_names_the_argument_and_writes_nothing(name, changes, message):
    operator, _, args, kwargs = prepare(name)
    changes = tree_map_only(torch.Tensor, torch.Tensor.npu, changes)
    args = [changes.pop(position, value) for position, value in enumerate(args)]
    tensors = [value for value in tree_leaves(args) if isinstance(value, torch.Tensor)]
    before = [tensor.clone() for tensor in tensors]
    with pytest.raises(RuntimeError, match=message):
        operator(*args, **kwargs | changes)
    torch.testing.assert_close(tensors, before, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["paged_inference", "latent_inference_with_sinks"])
def test_inference_writes_to_given_results(name):
    operator, _, args, kwargs = prepare(name)
    expected = operator(*args, **kwargs)
    workspace = getattr(torch_npu, f"_{operator.__name__}_get_max_workspace")(*args, **kwargs)

    def run(out):
        return operator.out(*args, **kwargs, workspace=workspace, out=out)

    for function in (run, torch.compile(run, fullgraph=True)):
        out = [torch.zeros_like(result) for result in expected]
        assert function(out)[0].data_ptr() == out[0].data_ptr()
        torch.testing.assert_close(out, list(expected))


def test_the_tag_chooses_how_pages_are_written():
    operator, _, args, _ = prepare("write_tiled_pages")
    tagged = [torch_npu.npu_format_cast(cache, torch_npu.Format.FRACTAL_NZ) for cache in args[2:4]]
    torch.ops.atb._npu_reshape_and_cache(*args[:2], *tagged, args[4])
    operator(*args)
    torch.testing.assert_close(tagged, list(args[2:4]))


def test_there_is_no_second_derivative():
    x = torch.randn(2, 4, device="npu", requires_grad=True)
    (gradient,) = torch.autograd.grad(torch_npu.npu_swiglu(x).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        gradient.sum().backward()


def test_permute_sorts_experts_that_do_not_fit_32_bits():
    experts = torch.tensor([2**32, 1, 0], device="npu")
    assert torch_npu.npu_moe_token_permute(torch.ones(3, 1, device="npu"), experts)[1].tolist() == [2, 1, 0]
