"""Compare two OpenAPI documents as a program that was written against the older one would."""

LOWER_LIMITS, UPPER_LIMITS = ("minimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")
NAMED_BY_THE_SOURCES_FILE = (".project", ".projects", ".repo", ".docs_repo")


def breaking_changes(old, new):
    before, after = _facts(old), _facts(new)
    lost = [f"{place}: lost {fact}" for place, fact in before - after if _may_not_go(place, fact)]
    known = {place for place, _ in before}
    gained = [f"{place}: gained {fact}" for place, fact in after - before if _may_not_come(place, fact, known)]
    return sorted(lost + gained + list(_tighter_limits(before, after)))


def _may_not_go(place, fact):
    """A request keeps every type and value that it may have, and a response every field."""
    return fact[0] in (("present", "type", "value") if " request " in place else ("present", "value"))


def _may_not_come(place, fact, known):
    """A request needs nothing more, and a field of a response has no new type, such as null."""
    if " request " in place:
        return fact[0] == "required" and place.rpartition(".")[0] in known
    return fact[0] == "type" and place in known


def _tighter_limits(before, after):
    for place, (kind, *limit) in before:
        if kind in LOWER_LIMITS + UPPER_LIMITS and " request " in place:
            today = [fact[1:] for at, fact in after if at == place and fact[0] == kind]
            allowed = (value >= limit[0] if kind in UPPER_LIMITS else value <= limit[0] for (value,) in today)
            if today and not any(allowed):
                yield f"{place}: has a tighter {kind}"


def _facts(document):
    """Return pairs such as ("GET /items response 200.count", ("type", "integer"))."""
    facts = set()

    def describe(place, schema, parents=()):
        facts.add((place, ("present",)))
        if (reference := schema.get("$ref")) and reference not in parents:
            describe(place, document["components"]["schemas"][reference.rpartition("/")[2]], (*parents, reference))
        for option in schema.get("anyOf", []) + schema.get("oneOf", []) + schema.get("allOf", []):
            describe(place, option, parents)
        facts.update((place, (key, schema[key])) for key in ("type", *LOWER_LIMITS, *UPPER_LIMITS) if key in schema)
        if not place.removesuffix("[]").endswith(NAMED_BY_THE_SOURCES_FILE):
            facts.update((place, ("value", value)) for value in schema.get("enum", []))
        facts.update((f"{place}.{name}", ("required",)) for name in schema.get("required", []))
        for name, field in schema.get("properties", {}).items():
            describe(f"{place}.{name}", field, parents)
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                describe(f"{place}[]", schema[key], parents)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route, parameters = f"{method.upper()} {path}", operation.get("parameters", [])
            fields = {parameter["name"]: parameter["schema"] for parameter in parameters}
            required = [parameter["name"] for parameter in parameters if parameter.get("required")]
            describe(f"{route} request parameters", {"properties": fields, "required": required})
            if "requestBody" in operation:
                describe(f"{route} request body", _json_schema(operation["requestBody"]))
            for status, response in operation["responses"].items():
                describe(f"{route} response {status}", _json_schema(response))
    return facts


def _json_schema(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})
