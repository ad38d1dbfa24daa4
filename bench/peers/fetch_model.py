"""Prints the folder of a model, which is downloaded unless it is in the cache."""

import sys

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

FILES = ["*.json", "vocab.txt", "model.safetensors"]

try:
    print(snapshot_download(sys.argv[1], allow_patterns=FILES, local_files_only=True))
except LocalEntryNotFoundError:
    print(snapshot_download(sys.argv[1], allow_patterns=FILES))
