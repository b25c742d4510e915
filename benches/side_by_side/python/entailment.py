"""The `model` scorer's model in PyTorch: entailment.py MODEL THREADS PAIRS.json prints each pair's entailment."""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 8


def main() -> None:
    name, threads, file = sys.argv[1:]
    torch.set_num_threads(int(threads))
    tokenizer = AutoTokenizer.from_pretrained(name)
    # The file has 16-bit floats, which most processors are slower with.
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
    pairs: list[list[str]] = json.loads(Path(file).read_text())
    lengths = [len(tokenizer(*pair)["input_ids"]) for pair in pairs]
    # Pairs of like length need little padding.
    order = sorted(range(len(pairs)), key=lengths.__getitem__)
    entailed = [0.0] * len(pairs)
    with torch.inference_mode():
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            premises, claims = ([pairs[index][part] for index in batch] for part in (0, 1))
            logits = model(**tokenizer(premises, claims, padding=True, return_tensors="pt")).logits
            for index, row in zip(batch, logits.softmax(-1).tolist(), strict=True):
                entailed[index] = row[model.config.label2id["entailment"]]
    print(json.dumps({"entailed": entailed, "tokens": sum(lengths)}))


if __name__ == "__main__":
    main()
