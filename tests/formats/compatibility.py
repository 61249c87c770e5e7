"""What in a new OpenAPI description would break a program that was written against an old one."""

import operator

ANY_TYPE = ["object", "array", "string", "number", "boolean", "null"]
# For each keyword: the type that it binds, and the test of whether a new value is stricter than an old one.
BOUNDS = {
    "minimum": ("number", operator.gt),
    "maximum": ("number", operator.lt),
    "exclusiveMinimum": ("number", operator.gt),
    "exclusiveMaximum": ("number", operator.lt),
    "multipleOf": ("number", operator.ne),
    "minLength": ("string", operator.gt),
    "maxLength": ("string", operator.lt),
    "pattern": ("string", operator.ne),  # Whether one pattern takes in another is not worked out.
    "format": ("string", operator.ne),
    "minItems": ("array", operator.gt),
    "maxItems": ("array", operator.lt),
    "uniqueItems": ("array", operator.gt),
    "minProperties": ("object", operator.gt),
    "maxProperties": ("object", operator.lt),
    "x-maxBytes": (None, operator.lt),
}
UNBOUNDED = {"minLength": 0, "minItems": 0, "minProperties": 0, "uniqueItems": False}


def breaking_changes(old, new):
    """One sentence for each. What has only been added is none."""
    after = operations(new)
    return [
        f"{name}: {change}"
        for name, before in operations(old).items()
        for change in (_of_operation(before, after[name]) if name in after else ["is gone"])
    ]


def operations(description):
    """By method and path, each with its references resolved and its parameters by place and name."""
    found = {}
    for path, item in _resolved(description["paths"], description).items():
        shared = item.pop("parameters", [])
        for method, operation in item.items():
            parameters = [*shared, *operation.get("parameters", [])]
            by_name = {f"{each['in']} parameter {each['name']}": each for each in parameters}
            found[f"{method.upper()} {path}"] = operation | {"parameters": by_name}
    return found


def _resolved(node, description):
    if isinstance(node, list):
        return [_resolved(each, description) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        beside = {key: value for key, value in node.items() if key != "$ref"}
        return _resolved(description["components"][kind][name] | beside, description)
    return {key: _resolved(value, description) for key, value in node.items()}


def _of_operation(old, new):
    yield from _of_names(old["parameters"], new["parameters"])
    for name, parameter in new["parameters"].items():
        before = old["parameters"].get(name, {})
        if parameter.get("required") and not before.get("required"):
            yield f"{name} is now required"
        if before:
            yield from _of_request(before["schema"], parameter["schema"], name)

    old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
    if new_body.get("required") and not old_body.get("required"):
        yield "body is now required"
    yield from _of_content(old_body, new_body, "body", _of_request)

    yield from _of_names(old["responses"], new["responses"], "status ")
    for status in old["responses"].keys() & new["responses"].keys():
        yield from _of_content(
            old["responses"][status], new["responses"][status], f"reply {status}", _of_reply
        )


def _of_names(old, new, prefix=""):
    return (f"{prefix}{name} is gone" for name in old if name not in new)


def _of_content(old, new, where, compare):
    old, new = old.get("content", {}), new.get("content", {})
    yield from _of_names(old, new, f"{where} as ")
    for media_type in old.keys() & new.keys():
        yield from compare(old[media_type]["schema"], new[media_type]["schema"], where)


def _of_request(old, new, where):
    """All that was taken must still be. A read-only field never was."""
    for before in _alternatives(old):
        before["properties"] = {
            name: each for name, each in before.get("properties", {}).items() if not each.get("readOnly")
        }
        fitting = [_stricter(before, after, where) for after in _alternatives(new) if _covers(after, before)]
        yield from min(map(list, fitting), key=len, default=[f"{where} no longer takes {before['type']}"])


def _of_reply(old, new, where):
    """All that is given must have been possible, and nothing that was given may be missing."""
    for after in _alternatives(new):
        fitting = [_poorer(before, after, where) for before in _alternatives(old) if _covers(before, after)]
        yield from min(map(list, fitting), key=len, default=[f"{where} may now be {after['type']}"])
    if new.get("type") == "null" != old.get("type"):
        yield f"{where} is now always null"


def _stricter(old, new, where):
    for keyword, (kind, is_stricter) in BOUNDS.items():
        if keyword in new and kind in (None, old["type"].replace("integer", "number")):
            before = old.get(keyword, UNBOUNDED.get(keyword))
            if before is None or is_stricter(new[keyword], before):
                yield f"{where} has a stricter {keyword}"
    if "enum" in new and ("enum" not in old or any(each not in new["enum"] for each in old["enum"])):
        yield f"{where} has a stricter enum"
    if "default" in old and new.get("default") != old["default"]:
        yield f"{where} has another default"
    if old["type"] == "object":
        newly = set(new.get("required", [])) - set(old.get("required", []))
        yield from (f"{where}.{name} is now required" for name in sorted(newly))
        if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
            yield f"{where} now refuses unknown fields"
    yield from _of_parts(old, new, where, _of_request)


def _poorer(old, new, where):
    if new["type"] == "object":
        optional = set(old.get("required", [])) - set(new.get("required", []))
        yield from (f"{where}.{name} is no longer required" for name in sorted(optional))
        if old.get("additionalProperties") is False:
            added = new.get("properties", {}).keys() - old.get("properties", {}).keys()
            yield from (f"{where}.{name} is new in a closed object" for name in sorted(added))
    if new["type"] == "string" and "format" in old and new.get("format") != old["format"]:
        yield f"{where} has another format"
    yield from _of_parts(old, new, where, _of_reply)


def _of_parts(old, new, where, compare):
    if old["type"] == "array" and "items" in old | new:
        yield from compare(old.get("items", {}), new.get("items", {}), f"{where}[]")
    if old["type"] == "object":
        before, after = old.get("properties", {}), new.get("properties", {})
        yield from _of_names(before, after, f"{where}.")
        for name in sorted(before.keys() & after.keys()):
            yield from compare(before[name], after[name], f"{where}.{name}")
        others = [each.get("additionalProperties", {}) for each in (old, new)]
        if any(others) and all(isinstance(each, dict) for each in others):
            yield from compare(*others, f"{where}.*")


def _alternatives(schema):
    """The same schema as several, each of one type."""
    assert not schema.keys() & {"allOf", "not", "if", "const"}, f"This cannot be compared: {schema}"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
        return [each for choice in choices for each in _alternatives(shared | choice)]
    types = schema.get("type", ANY_TYPE)
    return [schema | {"type": each} for each in ([types] if isinstance(types, str) else types)]


def _covers(wide, narrow):
    return wide["type"] == narrow["type"] or (wide["type"], narrow["type"]) == ("number", "integer")
