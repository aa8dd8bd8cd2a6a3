"""This command shows and changes the methods that are saved with a base."""

from dataclasses import asdict
from typing import Annotated

import kbstore
from kbstore.cli.options.common import Name
from kbstore.cli.options.declaring import flag, real
from kbstore.cli.options.methods import SETTINGS, Detector, Methods, Representative
from kbstore.cli.output.lines import emit, say
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import fields
from kbstore.cli.output.words import Share
from kbstore.cli.place import Call


def configure(
    call: Call,
    methods: Methods,
    name: Name,
    deferred: Annotated[
        bool | None, flag("--deferred/--inline", "Analyse in `kbstore worker`, or as part of each edit.")
    ] = None,
    representative: Representative = None,
    threshold: Annotated[
        float | None, real("--threshold", "SHARE", "The members that a representative needs.", SETTINGS)
    ] = None,
    detector: Detector = None,
    share: Annotated[float | None, real("--share", "SHARE", "How many the detector flags.", SETTINGS)] = None,
    reset: Annotated[bool, flag("--reset", "Go back to the default methods first.")] = False,
) -> None:
    """Show a base's settings, or save new ones.

    This is the only command that saves a method, and a new method rebuilds the analysis. Other commands use
    the base's settings, unless an option such as `--preset paper` says otherwise for that run.

    Examples:
      kbstore configure demo
      kbstore configure demo --clusters 12 --weight zone=2
      kbstore configure demo --reset --inline
    """
    kb = call.kb(name)
    start = kbstore.Settings() if reset else kb.settings
    changes = (asdict(start) if reset else {}) | methods.changes(start)
    own = {"representative": representative, "threshold": threshold, "share": share}
    changes |= {setting: value for setting, value in own.items() if value is not None}
    if detector is not None:
        changes["detector"] = None if detector.lower() == "none" else detector
    if saving := bool(changes) or deferred is not None:
        with working("Applying the settings") as progress:
            kb.configure(deferred=deferred, progress=progress, **changes)
    settings, status = kb.settings, kb.status()
    if call.json:
        emit({**asdict(settings), "deferred": status.deferred})
        return
    say((f"{'Saved the settings' if saving else 'The settings'} of {name}", "bold"))
    readable = {
        "weights": ", ".join(f"{name}={weight:g}" for name, weight in settings.weights.items()) or "all 1",
        "clusters": settings.clusters or "chosen automatically",
        "threshold": Share(settings.threshold),
        "detector": settings.detector or "none",
        "share": Share(settings.share),
        "power": f"{settings.power:g}",
        "analysis": "deferred to the worker" if status.deferred else "inline, as part of each edit",
    }
    fields((asdict(settings) | readable).items(), indent=2)
