"""This package repeats the published experiments on any bases: removing outliers, and inferring over trees."""

from kbstore.analysis.study.inference import inference_study
from kbstore.analysis.study.pictures import plot
from kbstore.analysis.study.removal import study
from kbstore.analysis.study.trials import Study
from kbstore.analysis.tables import Report

__all__ = ["Report", "Study", "inference_study", "plot", "study"]
