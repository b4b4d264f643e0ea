"""Pydantic."""

MODEL = "pydantic.main.BaseModel"

ROLES = {
    "converter": ["pydantic.validate_call_decorator.validate_call"],
    "field": ["pydantic.fields.Field"],
    "marker": [
        "pydantic.fields.computed_field",
        "pydantic.functional_serializers.field_serializer",
        "pydantic.functional_serializers.model_serializer",
        "pydantic.functional_validators.field_validator",
        "pydantic.functional_validators.model_validator",
        "pydantic.validate_call_decorator.validate_call",
    ],
    "model": [MODEL, "pydantic.dataclasses.dataclass"],
    "property": ["pydantic.fields.computed_field"],
}

# buildifier: disable=function-docstring
def vouch(role, name):
    if role == "annotation":
        return name.startswith("pydantic.types.con")
    if role in ("decorator", "base", "metaclass"):
        return name.partition(".")[0] in ("pydantic", "pydantic_core", "pydantic_settings")
    return name in ROLES.get(role, [])

# The effects that options have whatever their value is.
EFFECTS = {
    "alias_generator": "renames",
    "populate_by_name": "by_name",
    "pydantic.functional_validators.BeforeValidator": "converts",
    "pydantic.functional_validators.PlainValidator": "converts",
    "pydantic.functional_validators.WrapValidator": "converts",
    "pydantic_settings.main.BaseSettings": "renames",
    "validate_by_name": "by_name",
    "validation_alias": "renames",
}

# buildifier: disable=function-docstring
def option(name, value):
    if name == "extra" and value in ("allow", "ignore"):
        return "extra"
    if name == "alias" and value == None:
        return "renames"
    if name == "pydantic.functional_validators.field_validator" and value not in (None, "after"):
        return "converts"
    if name == "pydantic.functional_validators.model_validator" and value != "after":
        return "rebuilds"
    return EFFECTS.get(name) if value != False else None

NUMBERS = ("builtins.int", "builtins.float", "builtins.bool")
TEXTS = ("builtins.str", "builtins.bytes")
COLLECTIONS = ("builtins.list", "builtins.set", "builtins.frozenset", "builtins.tuple")
TRUTHS = ("0", "1", "on", "off", "t", "f", "true", "false", "y", "n", "yes", "no")

def accepts(role, wanted, given):
    return role == "field" and may_convert(wanted, given)

def is_union(kind):
    return not kind.cls and len(kind.args) > 0

# Is false only where validation is sure to fail.
# buildifier: disable=function-docstring
def may_convert(wanted, given):
    if is_union(given):
        return all([may_convert(wanted, member) for member in given.args])
    if is_union(wanted):
        return any([may_convert(member, given) for member in wanted.args])
    if wanted.cls == "builtins.object" or not wanted.cls and wanted.text != "None" or given.cls == "builtins.object":
        return True
    if not given.cls or not wanted.cls:
        return given.text != "None" and not given.cls or given.text == wanted.text
    if wanted.value != None:
        return given.value in (None, wanted.value)
    if wanted.cls in NUMBERS and type(given.value) == "string":
        return given.value.lower() in TRUTHS if wanted.cls == "builtins.bool" else is_number(given.value)
    if wanted.cls in TEXTS:
        return given.cls not in NUMBERS + COLLECTIONS + ("builtins.dict",) and MODEL not in given.bases
    if wanted.cls in NUMBERS:
        return given.cls not in COLLECTIONS + ("builtins.dict",) and MODEL not in given.bases
    return may_convert_parts(wanted, given)

# buildifier: disable=function-docstring
def may_convert_parts(wanted, given):
    if MODEL in wanted.bases:
        is_root = "pydantic.root_model.RootModel" in wanted.bases
        return is_root or wanted.cls in (given.cls,) + given.bases or given.cls == "builtins.dict"
    if wanted.cls in COLLECTIONS and given.cls in COLLECTIONS:
        return all([any([may_convert(part, item) for part in wanted.args]) for item in given.args])
    if wanted.cls == "builtins.dict" and given.cls == "builtins.dict":
        return all([may_convert(part, item) for part, item in zip(wanted.args, given.args)])
    return wanted.cls not in COLLECTIONS + ("builtins.dict",) or given.cls not in NUMBERS + TEXTS

def is_number(text):
    return text.lower().strip("+-") in ("inf", "infinity", "nan") or any([digit in text for digit in "0123456789".elems()]) and not text.strip("0123456789+-._eE ")
