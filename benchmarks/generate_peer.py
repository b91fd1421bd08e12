"""Times transformers' `generate` on a JSON job from stdin. The peers' interpreter runs this."""

import json
import sys
import time
from itertools import batched

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

BATCH_SIZE = 32


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(job["threads"])
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    model = AutoModelForSeq2SeqLM.from_pretrained(job["model"], dtype=torch.float32)

    def translate_batch(prompts: list[str]) -> list[str]:
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        source_length = inputs.input_ids.shape[1] - len(tokenizer(job["prompt"]).input_ids)
        # xentail has the same length limit, so that a repetition loop costs both equally.
        token_ids = model.generate(**inputs, num_beams=1, max_new_tokens=3 * source_length + 16)
        return tokenizer.batch_decode(token_ids, skip_special_tokens=True)

    prompts = [job["prompt"] + sentence for sentence in job["sentences"]]
    translate_batch(prompts[-1:])
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    batches = batched(prompts, BATCH_SIZE, strict=False)
    texts = [text for batch in batches for text in translate_batch(list(batch))]
    seconds, cpu_seconds = time.perf_counter() - start_time, time.process_time() - start_cpu_time
    print(json.dumps({"result": texts, "seconds": seconds, "cpu_seconds": cpu_seconds}))


if __name__ == "__main__":
    main()
