"""Functions of contexts.

A context holds named values, as in `{rate: 2}`. A list of `keys` is a path into nested contexts. `context patch`
merges at every depth, and a null in the patch removes an entry.
"""

from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime.values import Value

Entries = dict[str, Value]

declare(
    {
        "get value(m: context, key: string) -> Any": dict.get,
        "get value(context: context, key: string) -> Any": dict.get,
    },
    steps=None,
    total=True,
)
declare(
    {
        f"get entries({name}: context) -> list": lambda entries: [
            {"key": key, "value": entries[key]} for key in entries
        ]
        for name in ("m", "context")
    }
)


@builtin("get value(context: context, keys: list) -> Any")
def _get_nested(value: Value, keys: list[Value]) -> Value:
    for key in keys:
        value = value.get(key) if type(value) is dict and type(key) is str else None
    return value if keys else None


@builtin("context(entries: list) -> context")
def _context(entries: list[Value]) -> Entries | None:
    if not all(type(one) is dict and type(one.get("key")) is str and "value" in one for one in entries):
        return None
    result = {one["key"]: one["value"] for one in entries}
    return result if len(result) == len(entries) else None


@builtin("context put(context: context, keys: list, value) -> context")
def _put_nested(entries: Value, keys: list[Value], value: Value) -> Entries:
    if not keys or type(entries) is not dict or type(keys[0]) is not str:
        raise ValueError
    return {**entries, keys[0]: _put_nested(entries.get(keys[0]), keys[1:], value) if keys[1:] else value}


@builtin("context put|put(context: context, key: string, value) -> context")
def _put(entries: Entries, key: str, value: Value) -> Entries:
    return {**entries, key: value}


@builtin("context merge|put all(*contexts: list) -> context")
def _merge(contexts: list[Value]) -> Entries | None:
    if len(contexts) == 1 and type(contexts[0]) is list:
        contexts = contexts[0]
    if any(type(one) is not dict for one in contexts):
        return None
    return {key: value for one in contexts for key, value in one.items()}


@builtin("context patch(target, patch) -> Any")
def _patch(target: Value, patch: Value) -> Value:
    """Merge two contexts at every depth, where null removes an entry. Anything else replaces the target."""
    if type(target) is not dict or type(patch) is not dict:
        return patch
    result = target | {key: _patch(target.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in result.items() if value is not None or key not in patch}
