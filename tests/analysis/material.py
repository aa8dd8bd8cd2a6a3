"""The published bases, records and reference values."""

import json
from functools import cache

import numpy as np
import pandas as pd

from kbstore.formats import read
from kbstore.rules import parse_base
from kbstore.settings import Settings
from tests.support import data_file

PAPER = Settings(preset="paper")
EUCLIDEAN = Settings(measure="euclidean")
POINT_SETS = ("ten_points", "thirty_points")

MIXED = """
IF colour IN (red, green) AND size >= 2 AND size <= 6 THEN kind = a
IF colour = red AND size > 6 THEN kind = b
IF colour != red AND size = 10 AND heavy = true THEN kind = a
IF colour IS MISSING AND size IS MISSING THEN kind = b
IF colour = blue AND size < 0 THEN kind = b
IF colour IS KNOWN AND size != 4 AND heavy = false THEN kind = a
IF kind = a AND kind = b THEN grade = 3
IF grade >= 1 AND grade <= 5 AND heavy = false THEN verdict = fine
IF TRUE THEN verdict = unsure
"""


@cache
def reference():
    """From R (hclust, cluster, clValid, clusterSim, DMwR, dbscan, DDoutlier); its `about` names each."""
    return json.loads(data_file("../reference_values.json").read_text(encoding="utf-8"))


@cache
def published(name):
    return read(data_file(f"papers/{name}.rul"))


def points_base(name):
    rows = reference()[name]["coordinates"]
    return parse_base("".join(f"IF x = {x} AND y = {y} THEN class = a\n" for x, y in rows))


def premises(*texts):
    return parse_base("".join(f"IF {text} THEN class = a\n" for text in texts))


def records(name, **options):
    return pd.read_csv(data_file(f"records/{name}"), dtype=str, **options)


def labelled_records():
    """For each data set, its inputs and which records are outliers."""
    lymphography, cmc = records("lymphography.data.csv", sep=";"), records("cmc.csv")
    return {
        "lymphography": (lymphography.drop(columns="Class"), lymphography["Class"].isin(["1", "4"])),
        "cmc": (cmc.drop(columns="is_outlier"), cmc["is_outlier"] == "1"),
    }


def planted(sizes, columns=10, noise=0.1, seed=0):
    """Records in clusters that each favour a value of their own, and the cluster of each."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(range(len(sizes)), sizes)
    shape = len(truth), columns
    codes = np.where(rng.random(shape) < noise, rng.integers(len(sizes) + 2, size=shape), truth[:, None])
    return pd.DataFrame(codes).map("v{}".format), truth
