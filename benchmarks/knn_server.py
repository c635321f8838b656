"""The server benchmark's peer: a FastAPI route that calls scikit-learn's kNN and stores nothing."""

import sys

import numpy as np
import uvicorn
from fastapi import FastAPI
from peers import data_set, filled_dbm
from pydantic import BaseModel
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

import wayfix

survey = wayfix.read(data_set("ujiindoorloc"), part="train")
table = filled_dbm(survey, survey)
knn = KNeighborsRegressor(5, algorithm="brute").fit(table, survey.xy_m)
column_of, unheard_dbm = {ap: column for column, ap in enumerate(survey.ap_ids)}, table.min()
app = FastAPI()


class Scan(BaseModel):
    wifi: dict[str, float]


@app.post("/v1/sites/default/locate")
async def locate(scan: Scan) -> dict[str, float]:
    row = np.full((1, len(column_of)), unheard_dbm, np.float32)
    row[0, [column_of[ap] for ap in scan.wifi]] = list(scan.wifi.values())
    return dict(zip("xy", knn.predict(row)[0].tolist(), strict=True))


port, n_threads = map(int, sys.argv[1:])
with threadpool_limits(n_threads):
    uvicorn.run(app, port=port, log_level="warning")
