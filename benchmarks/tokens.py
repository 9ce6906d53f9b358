"""The error of the token estimate against real tokenizers. Needs `pip install 'tokenizers>=1'`.

python benchmarks/tokens.py TOOLS_LIST.json...
"""

import sys
from math import ceil
from pathlib import Path

from tokenizers import Tokenizer

from amac.catalog.tool_list import load_tool_list
from amac.hosts.tokens import CHARACTERS_PER_TOKEN, declaration

MODELS = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")

if __name__ == "__main__":
    tokenizers = [Tokenizer.from_pretrained(model).compile() for model in MODELS]
    print("list, tools, estimate,", ", ".join(MODELS))
    for path in map(Path, sys.argv[1:]):
        texts = [declaration(definition) for definition in load_tool_list(path).values()]
        estimate = sum(ceil(len(text) / CHARACTERS_PER_TOKEN) for text in texts)
        counts = [
            sum(len(each.encode(text, add_special_tokens=False)) for text in texts)
            for each in tokenizers
        ]
        print(
            path.stem,
            len(texts),
            estimate,
            *(f"{count} ({estimate / count - 1:+.0%})" for count in counts),
            sep=", ",
        )
