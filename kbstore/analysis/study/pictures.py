"""This module draws dendrograms before and after removing outliers."""

from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from kbstore.analysis.detectors import DETECTORS
from kbstore.analysis.study.removal import study
from kbstore.analysis.study.trials import Study
from kbstore.errors import InputError, KBStoreError
from kbstore.rules import RuleBase
from kbstore.saving import write_atomically
from kbstore.settings import Settings

FORMATS = ("png", "svg", "pdf")


def plot(
    source: Study | RuleBase,
    path: str | Path,
    settings: Settings | None = None,
    *,
    detector: str | None = None,
    share: float | None = None,
) -> None:
    """Draw a row for each base, in the format that the file's name ends in.

    For a study it shows by default the first detector at the largest share. For a base it shows the settings'
    detector, or else `lof`, at the settings' share.

    The outliers are red, and up to 50 of them are named.
    """
    require_plotting(path)
    from kbstore.analysis.study.drawing import figure

    if isinstance(source, RuleBase):
        settings = settings or Settings()
        detectors = [detector or settings.detector or "lof"]
        shares = [settings.share if share is None else share]
        source = study({source.name: source}, settings, detectors=detectors, shares=shares, draws=1)
    method = DETECTORS.resolve(detector) if detector else next((t.detector for t in source.trials), "")
    shown = {
        trial.baseline: trial
        for trial in source.trials
        if trial.detector == method and (None in (share, trial.share) or share == trial.share)
    }
    if not shown:
        raise InputError(
            "the study has no run of that detector at that share; choose among those that it ran"
        )
    content = BytesIO()
    figure(list(shown.values())).savefig(content, format=Path(path).suffix[1:].lower(), dpi=130)
    write_atomically(path, content.getvalue())


def require_plotting(path: str | Path) -> None:
    """Refuse a picture that cannot be made, which is worth knowing before a long study."""
    if Path(path).suffix[1:].lower() not in FORMATS:
        raise InputError(f"a picture's name must end in one of .{', .'.join(FORMATS)}")
    if not find_spec("matplotlib"):
        raise KBStoreError("pictures need matplotlib: pip install 'kbstore[plot]'")
