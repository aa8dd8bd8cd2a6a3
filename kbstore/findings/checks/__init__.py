"""Each file here is one kind of finding, which the registry knows by the file's name.

Reading a stored queue loads these files, so they import no heavy library at the top.
"""
