"""Writes a SmolLM2 checkpoint as GGUF, since llama.cpp's packages leave out its converter.

Usage: python to_gguf.py HUB_NAME OUT.gguf. Needs gguf, huggingface_hub, safetensors and torch.
"""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

name, out = sys.argv[1:]


def read(file):
    return json.loads(Path(hf_hub_download(name, file)).read_text(encoding="utf-8"))


config, tokenizer = read("config.json"), read("tokenizer.json")
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(out, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(kv_heads)
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types(
    [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
)
writer.add_token_merges(
    [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
)
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(read("tokenizer_config.json")["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for key, tensor in load_file(hf_hub_download(name, "model.safetensors")).items():
    weights = tensor.float().numpy()
    if key.endswith(("q_proj.weight", "k_proj.weight")):
        # llama.cpp rotates neighbouring dimensions, where transformers pairs the two halves.
        count = heads if "q_proj" in key else kv_heads
        halves = weights.reshape(count, 2, -1, weights.shape[1])
        weights = halves.swapaxes(1, 2).reshape(weights.shape)
    target = names.get_name(key, try_suffixes=(".weight",))
    if weights.ndim == 1:
        writer.add_tensor(target, weights)
    else:
        eight_bits = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(target, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
