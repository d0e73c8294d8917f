"""Decodes SmolLM2-135M-Instruct as a server does, with a paged cache and a replayed graph, and compares its
tokens with the CPU's.

pip install transformers
python examples/pytorch/paged_decode.py [--tokens COUNT] [PROMPT...]
"""

import argparse
import copy
import itertools
import time
from typing import Any

import torch
import transformers
from torch import Tensor

import torch_npu

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = ["What is the capital of France?", "Explain in two sentences why the sky is blue."]
BLOCK_SIZE = 16


class Server:
    """Runs a Llama model's weights in float16, over the tokens of several sequences at once."""

    def __init__(self, model: Any, sequences: int, longest: int) -> None:
        self.model, self.config = copy.deepcopy(model).half().to("npu"), model.config
        blocks = sequences * -(-longest // BLOCK_SIZE)
        # A real server's blocks end up in no order either.
        self.blocks = torch.randperm(blocks, dtype=torch.int32).view(sequences, -1)
        self.block_table = self.blocks.to("npu")
        page = BLOCK_SIZE, self.config.num_key_value_heads, self.config.head_dim
        shape = self.config.num_hidden_layers, 2, blocks, *page
        self.caches = torch.zeros(shape, dtype=torch.float16, device="npu")
        self.triangle = torch.ones(2048, 2048, dtype=torch.int8, device="npu").triu_(1)
        self.tables = [
            table[0, :, None].half().to("npu")
            for table in model.model.rotary_emb(torch.empty(0), torch.arange(longest)[None])
        ]

    def describe(self, tokens: list[list[int]], lengths: list[int]) -> Tensor:
        """The last few tokens of each sequence, with their positions and slots."""
        rows = [
            (token, position, int(blocks[position // BLOCK_SIZE]) * BLOCK_SIZE + position % BLOCK_SIZE)
            for last, length, blocks in zip(tokens, lengths, self.blocks, strict=True)
            for position, token in enumerate(last, length - len(last))
        ]
        return torch.tensor(rows).T.to("npu")

    def attend(
        self, layer: Any, caches: Tensor, x: Tensor, tables: list[Tensor], slots: Tensor, **lengths: list[int]
    ) -> Tensor:
        query, key, value = (
            project(x).unflatten(1, (-1, self.config.head_dim))
            for project in (layer.q_proj, layer.k_proj, layer.v_proj)
        )
        torch_npu.npu_apply_rotary_pos_emb(query, key, *tables, layout="TND")
        torch_npu.npu_scatter_pa_kv_cache(key, value, *caches, slots, cache_mode="Norm")
        out, _ = torch_npu.npu_fused_infer_attention_score(
            query,
            *caches.flatten(3),
            input_layout="TND",
            num_heads=query.shape[1],
            num_key_value_heads=key.shape[1],
            scale=layer.scaling,
            block_table=self.block_table,
            block_size=BLOCK_SIZE,
            atten_mask=self.triangle,
            sparse_mode=3,
            **lengths,
        )
        return layer.o_proj(out.flatten(1))

    def hidden_states(self, batch: Tensor, ends: list[int], lengths: list[int]) -> Tensor:
        tokens, positions, slots = batch
        body, epsilon = self.model.model, self.config.rms_norm_eps
        tables = [table[positions] for table in self.tables]
        sizes = {"actual_seq_lengths": ends, "actual_seq_lengths_kv": lengths}
        total = body.embed_tokens(tokens)
        x = torch.zeros_like(total)
        for layer, caches in zip(body.layers, self.caches, strict=True):
            x, _, total = torch_npu.npu_add_rms_norm(x, total, layer.input_layernorm.weight, epsilon)
            x = self.attend(layer.self_attn, caches, x, tables, slots, **sizes)
            x, _, total = torch_npu.npu_add_rms_norm(x, total, layer.post_attention_layernorm.weight, epsilon)
            x = layer.mlp.down_proj(
                torch_npu.npu_swiglu(torch.cat((layer.mlp.gate_proj(x), layer.mlp.up_proj(x)), 1))
            )
        return torch_npu.npu_add_rms_norm(x, total, body.norm.weight, epsilon)[0]


@torch.inference_mode()
def decode(model: Any, prompts: list[list[int]], count: int) -> list[list[int]]:
    """The next `count` tokens of each prompt. All but the first come from one graph."""
    lengths = [len(prompt) for prompt in prompts]
    server, ends = Server(model, len(prompts), max(lengths) + count), list(itertools.accumulate(lengths))
    hidden = server.hidden_states(server.describe(prompts, lengths), ends, lengths)
    steps = [server.model.lm_head(hidden[[end - 1 for end in ends]]).argmax(1).tolist()]

    graph, batch = torch_npu.npu.NPUGraph(), torch.zeros(3, len(prompts), dtype=torch.int64, device="npu")
    with torch_npu.npu.graph(graph, auto_dispatch_capture=True):
        chosen = server.model.lm_head(
            server.hidden_states(batch, list(range(1, len(prompts) + 1)), lengths)
        ).argmax(1)
    while len(steps) < count:
        lengths = [length + 1 for length in lengths]
        batch.copy_(server.describe([[token] for token in steps[-1]], lengths))
        graph.update(cpu_update_input=[{"actual_seq_lengths_kv": lengths}])
        graph.replay()
        steps.append(chosen.tolist())
    return [list(tokens) for tokens in zip(*steps, strict=True)]


def decode_on_cpu(model: Any, prompt: list[int], count: int) -> list[int]:
    settings = {"max_new_tokens": count, "do_sample": False, "eos_token_id": None, "pad_token_id": 0}
    tokens = torch.tensor([prompt])
    sequences = model.generate(tokens, attention_mask=torch.ones_like(tokens), **settings)
    return sequences[0, len(prompt) :].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompts", nargs="*", default=PROMPTS)
    parser.add_argument("--tokens", type=int, default=48)
    options = parser.parse_args()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    chats = [[{"role": "user", "content": text}] for text in options.prompts]
    prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=True)["input_ids"]

    started = time.perf_counter()
    answers = decode(model, prompts, options.tokens)
    print(f"{len(prompts)} x {options.tokens} tokens in {time.perf_counter() - started:.1f} s")
    for prompt, answer in zip(prompts, answers, strict=True):
        agrees = answer == decode_on_cpu(model, prompt, options.tokens)
        verdict = "the CPU's tokens" if agrees else "NOT the CPU's tokens"
        print(f"{tokenizer.decode(answer).partition(tokenizer.eos_token)[0]!r}: {verdict}")


if __name__ == "__main__":
    main()
