"""Trains LightGBM with its defaults on the rows and classes in the JSON on stdin.

It prints JSON with the text of the model, and the class that it gives each test row.
"""

import json
import sys

import lightgbm
import numpy as np

request = json.load(sys.stdin)
x, test = (np.reshape(request[key], (-1, request["Cols"])) for key in ("Train", "Test"))
classes = max(request["Classes"]) + 1
objective: dict[str, str | int] = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
model = lightgbm.train(objective | {"verbose": -1}, lightgbm.Dataset(x, request["Classes"]))
scores = np.asarray(model.predict(test, raw_score=True))
best = scores.argmax(1) if scores.ndim == 2 else scores > 0
json.dump({"Model": model.model_to_string(), "Classes": best.astype(int).tolist()}, sys.stdout)
