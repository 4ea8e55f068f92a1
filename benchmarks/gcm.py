"""One what-if by DoWhy's `gcm`, as its guide does it. It imports nothing of ours.

It reads the table's path, the arrows and the settings as JSON, and prints the changes and the CPU
seconds that fitting and sampling took.
"""

import json
import sys
import time

import networkx as nx
import numpy as np
import pandas as pd
from dowhy import gcm


def main() -> None:
    task = json.load(sys.stdin)
    frame, graph = pd.read_csv(task["table"]), nx.DiGraph(task["arrows"])
    words = frame.select_dtypes(exclude="number").columns
    frame = frame.astype(dict.fromkeys(words, object))
    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    start = time.process_time()
    model = gcm.ProbabilisticCausalModel(graph)
    gcm.auto.assign_causal_mechanisms(model, frame)
    gcm.fit(model, frame)
    settings = {name: lambda _, value=value: value for name, value in task["settings"].items()}
    after = gcm.interventional_samples(model, settings, observed_data=frame[list(graph)])
    seconds = time.process_time() - start
    numbers = [name for name in graph if name not in words]
    changes = {name: np.mean(after[name].astype(float) - frame[name]) for name in numbers}
    json.dump({"changes": changes, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
