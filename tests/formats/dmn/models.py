"""Small DMN models, written from compact tables."""

from xml.sax.saxutils import escape

from kbstore.formats import FORMATS, ReadOptions

DMN_13 = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def cell(tag, text, attributes=""):
    return f"<{tag} {attributes}><text>{escape(text.strip())}</text></{tag}>"


def output(name="", values="", default=""):
    inside = (values and cell("outputValues", values)) + (default and cell("defaultOutputEntry", default))
    return f'<output name="{name}">{inside}</output>'


def decision(name, inputs, rows, outputs=None, table="", requires=(), type_ref=""):
    """A row is its cells joined by `|`."""
    links = "".join(
        f'<informationRequirement><requiredDecision href="#id-{other}"/></informationRequirement>'
        for other in requires
    )
    columns = "".join(f"<input>{cell('inputExpression', text)}</input>" for text in inputs)
    rules = ""
    for row in rows:
        cells = (
            cell("inputEntry" if n < len(inputs) else "outputEntry", c) for n, c in enumerate(row.split("|"))
        )
        rules += f"\n<rule>{''.join(cells)}</rule>"
    return (
        f'<decision id="id-{name}" name="{name}"><variable name="{name}" typeRef="{type_ref}"/>{links}'
        f"<decisionTable {table}>{columns}{''.join(outputs or [output()])}{rules}</decisionTable></decision>"
    )


def model(*parts, namespace=DMN_13):
    return f'<definitions xmlns="{namespace}" name="m">{"".join(parts)}</definitions>'.encode()


def read(data, **options):
    return FORMATS["dmn"].read(data, ReadOptions(**options))


def load(*parts, **options):
    return read(model(*parts), **options)
