"""Writes the rows of preregistrations/jev-paired.yaml, from CLINC150's data_full.json.

The recorded study names its 200 items only by number. They are the sample that Python's own
generator draws with seed 1, which is why this is a Python script.

Usage: python3 scripts/jev-items.py path/to/data_full.json
"""

import json
import random
import sys
from pathlib import Path

data = json.loads(Path(sys.argv[1]).read_text())
test = data["test"] + data["oos_test"]
splits = {
    "train": [(f"train:{at}", row) for at, row in enumerate(data["train"] + data["oos_train"])],
    "test": list(enumerate(random.Random(1).sample(test, 200))),
}
folder = Path(__file__).parent.parent / "preregistrations" / "data"
folder.mkdir(exist_ok=True)
for name, rows in splits.items():
    lines = [json.dumps({"id": key, "text": text, "label": label}) for key, (text, label) in rows]
    (folder / f"jev-paired-{name}.jsonl").write_text("\n".join(lines) + "\n")
