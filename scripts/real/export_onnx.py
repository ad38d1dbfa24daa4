"""Exports a Hugging Face model to ONNX, with the input and output names that Optimum uses.

Usage: python export_onnx.py classify|generate OWNER/NAME FOLDER
"""

import sys
from pathlib import Path

import torch
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    DynamicCache,
)


class Graph(torch.nn.Module):
    def __init__(self, model, call):
        super().__init__()
        self.model, self.call = model, call

    def forward(self, *inputs):
        return self.call(self.model, *inputs)


def classify(name, tokenizer):
    model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager")
    # Padding in the sample keeps the mask in the traced graph.
    sample = dict(tokenizer(["a b c", "a"], ["d", "e"], padding=True, return_tensors="pt"))

    def call(model, *inputs):
        return model(**dict(zip(sample, inputs))).logits

    axes = {key: {0: "batch", 1: "tokens"} for key in sample} | {"logits": {0: "batch"}}
    return Graph(model, call), sample, ["logits"], axes


def generate(name, _tokenizer):
    model = AutoModelForCausalLM.from_pretrained(
        name, attn_implementation="eager", dtype=torch.float32
    )
    config = model.config
    parts = [f"{at}.{part}" for at in range(config.num_hidden_layers) for part in ("key", "value")]
    shape = (2, config.num_key_value_heads, 5, config.hidden_size // config.num_attention_heads)
    sample = {
        "input_ids": torch.ones(2, 3, dtype=torch.long),
        "attention_mask": torch.ones(2, 8, dtype=torch.long),
        "position_ids": torch.arange(5, 8).repeat(2, 1),
    }
    axes = {key: {0: "batch", 1: "tokens"} for key in [*sample, "logits"]}
    axes["attention_mask"] = {0: "batch", 1: "total"}
    for part in parts:
        sample[f"past_key_values.{part}"] = torch.zeros(shape)
        axes[f"past_key_values.{part}"] = {0: "batch", 2: "past"}
        axes[f"present.{part}"] = {0: "batch", 2: "total"}

    def call(model, ids, mask, positions, *past):
        cache = DynamicCache()
        for layer in range(config.num_hidden_layers):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        # Built here, since tracing would freeze the lengths in the library's own mask.
        seen = (torch.arange(mask.shape[1]) <= positions[:, :, None]) & (mask[:, None] == 1)
        bias = (~seen[:, None]).float() * torch.finfo(torch.float32).min
        logits = model(ids, bias, positions, past_key_values=cache, use_cache=True).logits
        return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    return Graph(model, call), sample, ["logits", *(f"present.{part}" for part in parts)], axes


task, name, folder = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
graph, sample, outputs, axes = {"classify": classify, "generate": generate}[task](name, tokenizer)
graph.model.config.save_pretrained(folder)
tokenizer.save_pretrained(folder)
with torch.no_grad():
    torch.onnx.export(
        graph.eval(),
        tuple(sample.values()),
        str(Path(folder) / "model.onnx"),
        input_names=list(sample),
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
