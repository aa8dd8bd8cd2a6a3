"""Compare generated expressions with feelin, installed in the folder that is given. `make feelin` runs this."""

import json
import math
import subprocess
import sys
from random import Random

from kbstore import feel
from tests.feel.generated import FACTS, expression

COUNT = 5000
SCRIPT = """
import { evaluate } from "feelin";
import { readFileSync } from "node:fs";
const [texts, facts] = JSON.parse(readFileSync(0, "utf8"));
const answer = (text) => {
  try { return evaluate(text, facts).value } catch (error) { return { error: error.message } }
};
console.log(JSON.stringify(texts.map(answer)));
"""


def agree(ours, theirs):
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if {type(ours), type(theirs)} <= {int, float}:
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)  # feelin computes in binary.
    return type(ours) is type(theirs) and ours == theirs


def main(folder):
    random = Random(1)
    texts = sorted(
        {expression(random, random.randint(1, 3)) for _ in range(COUNT)}, key=lambda text: (len(text), text)
    )
    command = ["node", "--input-type=module", "--eval", SCRIPT]
    answers = json.loads(
        subprocess.check_output(command, cwd=folder, input=json.dumps([texts, FACTS]), text=True)
    )
    differing = 0
    for text, theirs in zip(texts, answers, strict=True):
        if not agree(ours := feel.parse(text).evaluate(FACTS), theirs):
            differing += 1
            print(f"{text}\n    kbstore: {ours!r}; feelin: {theirs!r}")
    print(f"{len(texts) - differing:,} of {len(texts):,} expressions agree")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
