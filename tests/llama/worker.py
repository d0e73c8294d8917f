"""One copy of the model in a process of its own, which answers commands on its standard input.

usage: worker.py MODEL DEVICES FLASH_ATTENTION MAPS_FILE THREADS
"""

import json
import re
import sys
import time
from pathlib import Path

import llama_cpp
import numpy as np

PROMPT = 512
DECODED = 128


class Model:
    def __init__(self, path, devices, flash_attention, maps_file, threads):
        self.llama = llama_cpp.Llama(
            path,
            n_gpu_layers=-1 if devices else 0,
            flash_attn=flash_attention,
            use_mmap=maps_file,
            n_ctx=1024,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=True,
        )
        self.context = self.llama.ctx
        self.tokens = self.llama.tokenize((Path(__file__).parents[2] / "LICENSE").read_bytes())
        self.batch = llama_cpp.llama_batch_init(PROMPT, 0, 1)

    def feed(self, first, count, outputs=1):
        """Evaluates `count` tokens of the text, and returns the logits of the last `outputs`."""
        if first == 0:
            llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(self.context), False)
        batch = self.batch
        batch.n_tokens = count
        for i in range(count):
            batch.token[i], batch.pos[i], batch.logits[i] = (
                self.tokens[first + i],
                first + i,
                i >= count - outputs,
            )
            batch.n_seq_id[i], batch.seq_id[i][0] = 1, 0
        if llama_cpp.llama_decode(self.context, batch) != 0:
            raise RuntimeError("llama_decode failed")
        return np.ctypeslib.as_array(
            llama_cpp.llama_get_logits(self.context), (outputs, self.llama.n_vocab())
        )

    def logits(self, path):
        prompt = self.feed(0, 300, outputs=128).copy()
        np.savez(
            path, prompt=prompt, tokens=np.concatenate([self.feed(300 + i, 1).copy() for i in range(64)])
        )

    def prompt(self):
        start = time.perf_counter()
        self.feed(0, PROMPT)
        return PROMPT / (time.perf_counter() - start)

    def decoding(self):
        start = time.perf_counter()
        for position in range(DECODED):
            self.feed(position, 1)
        return DECODED / (time.perf_counter() - start)

    def text(self):
        self.llama.reset()
        question = [{"role": "user", "content": "What is the capital of France?"}]
        return self.llama.create_chat_completion(question, max_tokens=12, temperature=0)["choices"][0][
            "message"
        ]["content"]

    def peak_bytes(self):
        # Not getrusage, whose figure starts from the parent's.
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


if __name__ == "__main__":
    model = Model(
        sys.argv[1], int(sys.argv[2]), sys.argv[3] == "True", sys.argv[4] == "True", int(sys.argv[5])
    )
    for line in sys.stdin:
        command, *arguments = json.loads(line)
        print(json.dumps(getattr(model, command)(*arguments)), flush=True)
