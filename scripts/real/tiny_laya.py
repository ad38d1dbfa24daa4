"""Writes a tiny Laya checkpoint with random weights. It proves the wire, and nothing of accuracy."""

import json
import string
import sys
from pathlib import Path

import torch
from laya.common import DecisionModel
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModel, BertConfig, PreTrainedTokenizerFast

folder = Path(sys.argv[1])
special = {f"{name}_token": f"[{name.upper()}]" for name in ["pad", "unk", "cls", "sep", "mask"]}
letters = string.ascii_lowercase + string.digits + string.punctuation
pieces = [*special.values(), *letters, *(f"##{letter}" for letter in letters)]

tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
tokenizer.normalizer = normalizers.Lowercase()
tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder / "tokenizer")

config = BertConfig(
    vocab_size=len(pieces),
    hidden_size=64,
    num_hidden_layers=1,
    num_attention_heads=1,
    intermediate_size=64,
)
config.save_pretrained(folder / "encoder")
torch.manual_seed(0)
model = DecisionModel(AutoModel.from_config(config), 1, 2)
save_file(model.state_dict(), folder / "model.safetensors")
settings = {
    "encoder": "tiny",
    "head_layers": 1,
    "act_costs": {"escalate": 0.5},
    "max_len": 512,
    "head_max_len": 192,
}
(folder / "rl_agent_config.json").write_text(json.dumps(settings))
