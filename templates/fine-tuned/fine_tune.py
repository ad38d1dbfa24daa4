"""A `command` candidate that fine-tunes an encoder on the training rows, once for each question."""

import hashlib
import json
import math
import sys
from pathlib import Path

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
    set_seed,
)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SAVED = Path(".fine-tuned")


def text_of(state: str | dict) -> str:
    if isinstance(state, str):
        return state
    return "\n".join(f"{field}: {value}" for field, value in state.items())


class Classifier:
    def __init__(self, setup: dict, question: dict) -> None:
        self.config, self.options = setup["config"], question["options"]
        name, revision = self.config["model"], self.config.get("revision")
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        set_seed(setup["seed"])
        self.model = AutoModelForSequenceClassification.from_pretrained(
            name, revision=revision, num_labels=len(self.options)
        ).to(DEVICE)
        # The program is started again after a crash and by each run, so its weights are kept.
        inputs = json.dumps([setup, question, Path(__file__).read_text("utf-8")], sort_keys=True)
        saved = SAVED / f"{hashlib.sha256(inputs.encode()).hexdigest()}.pt"
        if saved.exists():
            self.model.load_state_dict(torch.load(saved, map_location=DEVICE))
        else:
            self.train(setup["train"], question["name"])
            SAVED.mkdir(exist_ok=True)
            torch.save(self.model.state_dict(), saved.with_suffix(".part"))
            saved.with_suffix(".part").replace(saved)
        self.model.eval()

    def encode(self, texts: list[str]) -> dict:
        limit = self.config["max_tokens"]
        return self.tokenizer(
            texts, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        ).to(DEVICE)

    def train(self, rows: list[dict], question: str) -> None:
        rows = [row for row in rows if row["labels"].get(question) in self.options]
        texts = [text_of(row["state"]) for row in rows]
        labels = torch.tensor([self.options.index(row["labels"][question]) for row in rows])
        size = self.config["batch_size"]
        per_epoch = math.ceil(len(rows) / size)
        epochs = max(self.config["epochs"], math.ceil(self.config["least_steps"] / per_epoch))
        optimiser = torch.optim.AdamW(
            self.model.parameters(), lr=self.config["learning_rate"], fused=True
        )
        steps = epochs * per_epoch
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
        self.model.train()
        for epoch in range(epochs):
            total = 0.0
            for batch in torch.randperm(len(rows)).split(size):
                inputs = self.encode([texts[row] for row in batch])
                loss = self.model(**inputs, labels=labels[batch].to(DEVICE)).loss
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
                total += loss.item()
            print(f"{question}: epoch {epoch + 1}, loss {total / per_epoch:.3f}", file=sys.stderr)

    @torch.inference_mode()
    def answer(self, text: str) -> dict:
        shares = self.model(**self.encode([text])).logits[0].double().softmax(0).tolist()
        return {"probabilities": dict(zip(self.options, shares))}

    def cuts(self, text: str) -> bool:
        return len(self.tokenizer(text).input_ids) > self.config["max_tokens"]


def main() -> None:
    classifiers: dict[str, Classifier] = {}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "setup" in request:
            for question in request["questions"]:
                classifiers[question["name"]] = Classifier(request["setup"], question)
        text = text_of(request["state"])
        reply = {
            "id": request["id"],
            "answers": {name: one.answer(text) for name, one in classifiers.items()},
            "truncated": any(one.cuts(text) for one in classifiers.values()),
        }
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
