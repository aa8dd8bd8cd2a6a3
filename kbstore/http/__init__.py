"""This package is `kbstore serve`, which answers cases over HTTP. It needs the extra `serve`.

`server.py` starts the workers, and `app.py` builds each. A request passes `access.py`, is read by `bodies.py`
and `asking.py`, and is answered by `deciding.py` from one `Edition`. `pace.py` says which work is quick
enough for the event loop.
"""
