"""This package is `kbstore serve`, which answers cases over HTTP. It needs the extra `serve`."""
