"""lifelines' Cox model, standardised, with a bootstrap. It needs nothing of Whichway's.

    python benchmarks/cox.py TABLE X STATUS TIME HORIZON FORMULA RESAMPLES

It prints the risk difference, its standard error, and the CPU seconds of one fit. The average is
weighted by a column `share`, if the table has one.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter


def main(
    path: str, x: str, status: str, times: str, horizon: str, formula: str, count: str
) -> None:
    def difference(rows: pd.DataFrame) -> float:
        model = CoxPHFitter().fit(rows, times, status, formula=formula)
        arms = (rows.assign(**{x: arm}) for arm in (0, 1))
        before, after = (model.predict_survival_function(a, [float(horizon)]).iloc[0] for a in arms)
        return float(np.average(before - after, weights=rows.get("share")))

    table, start = pd.read_csv(path), time.process_time()
    resamples = (table.sample(frac=1, replace=True, random_state=k) for k in range(int(count)))
    estimate, *others = (difference(rows.reset_index(drop=True)) for rows in (table, *resamples))
    print(
        json.dumps(
            [estimate, np.std(others, ddof=1), (time.process_time() - start) / (1 + int(count))]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
