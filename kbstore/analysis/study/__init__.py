"""This package repeats the published experiments on any bases: removing outliers, and inferring over trees."""

from kbstore.analysis.study.inference import inference_study
from kbstore.analysis.study.pictures import picture, plot
from kbstore.analysis.study.removal import study
from kbstore.analysis.study.report import Report, Study

__all__ = ["Report", "Study", "inference_study", "picture", "plot", "study"]
