"""Export the default encoder to ONNX, for machines that can reach its weights but not fastembed's build of them.

    python -m venv /tmp/export && /tmp/export/bin/pip install torch transformers onnx onnxruntime
    /tmp/export/bin/python benchmarks/export_encoder.py FOLDER
    suzu config set embedding.localModel FOLDER

The result follows what fastembed lists for its build: an optimised graph, half-precision weights (0.22 GB) and
input cut at 128 tokens. It needs none of Suzu's packages, and Suzu needs none of these.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
OUTPUT = "last_hidden_state"


class TokenVectors(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *inputs):
        return self.model(**dict(zip(INPUTS, inputs, strict=True))).last_hidden_state


def tokenized(tokenizer, texts):
    batch = tokenizer(texts, padding=True, return_tensors="pt", return_token_type_ids=True)
    return tuple(batch[name] for name in INPUTS)


def export(folder):
    tokenizer = AutoTokenizer.from_pretrained(MODEL, model_max_length=128)
    model = AutoModel.from_pretrained(MODEL, attn_implementation="eager")
    network = TokenVectors(model).eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    target = folder / "model_optimized.onnx"
    with tempfile.TemporaryDirectory() as scratch:
        plain = str(Path(scratch) / "model.onnx")
        torch.onnx.export(
            network,
            tokenized(tokenizer, ["我搬到昆明了", "The batch needs some padding in it"]),
            plain,
            input_names=INPUTS,
            output_names=[OUTPUT],
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in [*INPUTS, OUTPUT]},
            opset_version=17,
            dynamo=False,
        )
        optimised = optimize_model(
            plain, "bert", model.config.num_attention_heads, model.config.hidden_size, opt_level=0
        )
        optimised.convert_float_to_float16(keep_io_types=True)
        optimised.save_model_to_file(str(target))

    inputs = tokenized(tokenizer, ["猫", "We adopted a cat last spring.", "周末给猫换了相册封面，顺便整理了照片。" * 3])
    feed = {name: tensor.numpy() for name, tensor in zip(INPUTS, inputs, strict=True)}
    exported = onnxruntime.InferenceSession(target).run(None, feed)[0]
    error = np.abs(exported - network(*inputs).detach().numpy())[feed["attention_mask"] == 1].max()
    if error > 0.05:
        raise SystemExit(f"The export differs from the original by {error:.4f}.")
    print(f"{target}: {target.stat().st_size / 1e6:.0f} MB, within {error:.4f} of the original")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    export(parser.parse_args().folder)
