"""A crate's public API as statements, one a line, read from rustdoc's JSON.

Each statement is something that a user's program may rely on, so a compatible change only adds
statements or drops bounds from them. Types go by name, so moving one between modules is no change.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

Json = Any

STANDARD = ("std", "core", "alloc")
# Rustdoc reports these, but no program on stable Rust can name them.
UNSTABLE_TRAITS = ("std::Freeze", "std::UnsafeUnpin", "std::StructuralPartialEq", "std::TrivialClone")


def missing(released: Iterable[str], today: Iterable[str]) -> list[str]:
    """The released statements that no longer hold."""

    def split(statement: str) -> tuple[str, set[str]]:
        head, _, bounds = statement.partition(" where ")
        return head, set(bounds.split("; ")) - {""}

    offered: dict[str, list[set[str]]] = {}
    for head, bounds in map(split, today):
        offered.setdefault(head, []).append(bounds)
    return [
        statement
        for statement in released
        for head, bounds in [split(statement)]
        if not any(needed <= bounds for needed in offered.get(head, []))
    ]


def variant(value: Json) -> tuple[str, Json]:
    """The name and content of a Rust enum's value."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


class Listing:
    """The statements about one crate. With `qualified`, its types go by their modules too.

    The types of an `internal` crate go by its name, as they do in other crates.
    """

    def __init__(self, crate: Json, qualified: bool = False, internal: bool = False) -> None:
        self.crate = crate
        self.qualified = qualified
        self.internal = internal
        root = self.item(crate["root"])
        self.exports = list(self.walk(root["name"], root))
        self.nameable = {item["id"] for _, item in self.exports}

    def item(self, key: int) -> Json:
        return self.crate["index"].get(str(key))

    def walk(self, path: str, module: Json) -> Iterator[tuple[str, Json]]:
        """Every item under a module, by each of its public paths."""
        for item in map(self.item, module["inner"]["module"]["items"]):
            name, use = item["name"], item["inner"].get("use")
            if use:
                name, item = use["name"], self.item(use["id"]) or item
            if use and use["is_glob"] and "module" in item["inner"]:
                yield from self.walk(path, item)
            elif use or item["visibility"] == "public":
                yield f"{path}::{name}", item
                if "module" in item["inner"]:
                    yield from self.walk(f"{path}::{name}", item)

    def statements(self) -> set[str]:
        return {line for path, item in self.exports for line in self.describe(path, item)}

    def reexports(self) -> dict[str, str]:
        """The public path of each item from another crate, by its `crate::Name`."""
        uses = ((path, item["inner"]["use"]) for path, item in self.exports if "use" in item["inner"])
        return {f"{self.origin(use['id'])}::{use['source'].split('::')[-1]}": path for path, use in uses}

    def describe(self, path: str, item: Json) -> Iterator[str]:
        kind, inner = variant(item["inner"])
        match kind:
            case "function":
                yield from self.function(path, inner, [])
            case "struct" | "union" | "enum":
                yield f"{kind} {path}{self.parameters(inner)}{self.where(inner)}"
                yield from self.members(path, item)
                for attribute in item["attrs"]:
                    if isinstance(attribute, dict) and "repr" in attribute:
                        yield f"repr {path}: {' '.join(f'{k}={v}' for k, v in attribute['repr'].items() if v)}"
                yield from self.impls(inner["impls"])
            case "trait":
                yield from self.trait(path, inner)
            case "type_alias":
                yield f"type {path}{self.parameters(inner)} = {self.type(inner['type'])}"
            case "constant" | "static":
                yield f"{kind} {path}: {self.type(inner['type'])}"
            case _:
                yield f"{kind} {path}"

    def members(self, path: str, item: Json) -> Iterator[str]:
        """Fields or variants, and whether a program may take them to be all that there are."""
        kind, inner = variant(item["inner"])
        content = variant(inner["kind"])[1] if "kind" in inner else inner
        if isinstance(content, dict):
            keys = content["variants" if kind == "enum" else "fields"]
            hidden = content.get("has_stripped_fields", content.get("has_stripped_variants"))
        else:
            keys = content or []
            hidden = None in keys
        members = [self.item(key) for key in keys if key is not None]
        for member in members:
            name = f"{path}::{member['name']}"
            if kind == "enum":
                yield f"variant {name}"
                yield from self.members(name, member)
            else:
                yield f"field {name}: {self.type(member['inner']['struct_field'])}"
        if not hidden and "non_exhaustive" not in item["attrs"]:
            yield f"exhaustive {path} {{{', '.join(sorted(member['name'] for member in members))}}}"

    def trait(self, path: str, trait: Json) -> Iterator[str]:
        yield f"{'unsafe ' * trait['is_unsafe']}trait {path}{self.parameters(trait)}{self.where(trait)}"
        if trait["is_dyn_compatible"]:
            yield f"dyn {path}"
        parents = [bound for bound in trait["bounds"] if not self.is_private(bound)]
        yield from (f"supertrait {path}: {self.bound(bound)}" for bound in parents)
        required = [self.bound(bound) for bound in parents]
        for item in map(self.item, trait["items"]):
            yield from self.associated(path, item, [])
            kind, inner = variant(item["inner"])
            if not inner[{"function": "has_body", "assoc_type": "type", "assoc_const": "value"}[kind]]:
                required.append(item["name"])
        if len(parents) == len(trait["bounds"]):
            yield f"implementable {path} {{{', '.join(sorted(required))}}}"
        yield from self.impls(trait["implementations"])

    def is_private(self, bound: Json) -> bool:
        """Whether a bound is a trait of this crate that no program can name."""
        key = bound.get("trait_bound", {}).get("trait", {}).get("id")
        return key is not None and key not in self.nameable and self.origin(key) is None

    def impls(self, keys: list[int]) -> Iterator[str]:
        for impl in (self.item(key)["inner"]["impl"] for key in keys):
            if impl["blanket_impl"] or impl["is_negative"]:
                continue
            owner = self.type(impl["for"])
            items = [item for item in map(self.item, impl["items"]) if item]
            if impl["trait"]:
                trait = self.path(impl["trait"])
                if trait in UNSTABLE_TRAITS or self.is_private({"trait_bound": impl}):
                    continue
                yield f"impl {trait} for {owner}{self.where(impl)}"
                owner = f"<{owner} as {trait}>"
                items = [item for item in items if "assoc_type" in item["inner"]]
            for item in items:
                yield from self.associated(owner, item, [impl])

    def associated(self, owner: str, item: Json, outer: list[Json]) -> Iterator[str]:
        kind, inner = variant(item["inner"])
        path = f"{owner}::{item['name']}"
        if kind == "function":
            yield from self.function(path, inner, outer)
        elif kind == "assoc_const":
            yield f"constant {path}: {self.type(inner['type'])}"
        else:
            yield f"type {path}" + (f" = {self.type(inner['type'])}" if inner["type"] else "")

    def function(self, path: str, function: Json, outer: list[Json]) -> Iterator[str]:
        header = function["header"]
        keywords = "async " * header["is_async"] + "unsafe " * header["is_unsafe"]
        signature = self.parameters(function) + self.signature(function["sig"])
        yield f"{keywords}fn {path}{signature}{self.where(function, *outer)}"
        yield from (f"unsized {path}: {bound}" for bound in self.all_bounds(function) if ": ?" in bound)
        if header["is_const"]:
            yield f"const fn {path}"

    def signature(self, signature: Json) -> str:
        inputs = ", ".join("self: " * (name == "self") + self.type(ty) for name, ty in signature["inputs"])
        return f"({inputs})" + (f" -> {self.type(signature['output'])}" if signature["output"] else "")

    def parameters(self, owner: Json) -> str:
        names = []
        for parameter in owner["generics"]["params"]:
            kind, inner = variant(parameter["kind"])
            if not inner.get("is_synthetic"):
                default = f" = {self.type(inner['default'])}" if kind == "type" and inner["default"] else ""
                names.append(parameter["name"] + default)
        return angled(names)

    def where(self, *owners: Json) -> str:
        # `?Sized` lifts a bound, so it is not among those that may be dropped.
        bounds = sorted(bound for bound in self.all_bounds(*owners) if ": ?" not in bound)
        return f" where {'; '.join(bounds)}" if bounds else ""

    def all_bounds(self, *owners: Json) -> set[str]:
        bounds: set[str] = set()
        for generics in (owner["generics"] for owner in owners):
            for parameter in generics["params"]:
                inner = variant(parameter["kind"])[1]
                if not inner.get("is_synthetic"):
                    bounds.update(self.bounds(parameter["name"], inner))
            for _, inner in map(variant, generics["where_predicates"]):
                bounds.update(self.bounds(inner.get("lifetime") or self.type(inner["type"]), inner))
        return bounds

    def bounds(self, subject: str, inner: Json) -> list[str]:
        bounds = [*map(self.bound, inner.get("bounds", [])), *inner.get("outlives", [])]
        return [f"{subject}: {bound}" for bound in bounds]

    def bound(self, bound: Json) -> str:
        kind, inner = variant(bound)
        if kind == "trait_bound":
            return ("?" if inner["modifier"] == "maybe" else "") + self.path(inner["trait"])
        return inner if kind == "outlives" else f"use{angled([variant(name)[1] for name in inner])}"

    def origin(self, key: int) -> str | None:
        """The other crate that an item comes from."""
        summary = self.crate["paths"].get(str(key))
        if not summary or summary["crate_id"] == 0:
            return None
        return "std" if summary["path"][0] in STANDARD else str(summary["path"][0])

    def path(self, path: Json) -> str:
        summary = self.crate["paths"].get(str(path["id"]))
        *modules, name = summary["path"] if summary else path["path"].split("::")
        origin = self.origin(path["id"])
        if self.internal and not origin:
            origin = self.item(self.crate["root"])["name"]
        prefix = [origin] if origin else modules[1:] if self.qualified else []
        return "::".join([*prefix, name]) + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        if not arguments:
            return ""
        kind, inner = variant(arguments)
        if kind == "parenthesized":
            return self.signature({**inner, "inputs": [("", ty) for ty in inner["inputs"]]})
        parts = [self.argument(argument) for argument in inner["args"]]
        for constraint in inner["constraints"]:
            how, what = variant(constraint["binding"])
            value = f" = {self.argument(what)}" if how == "equality" else f": {self.sum(what)}"
            parts.append(constraint["name"] + value)
        return angled([part for part in parts if part != "'_"])

    def argument(self, argument: Json) -> str:
        kind, inner = variant(argument)
        return self.type(inner) if kind == "type" else str(inner if kind == "lifetime" else inner["expr"])

    def sum(self, bounds: list[Json]) -> str:
        return " + ".join(sorted(map(self.bound, bounds)))

    def type(self, ty: Json) -> str:
        kind, inner = variant(ty)
        match kind:
            case "resolved_path":
                return self.path(inner)
            case "generic" | "primitive":
                return str(inner)
            case "tuple":
                return f"({', '.join(map(self.type, inner))}{',' * (len(inner) == 1)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {self.sum(inner)}"
            case "dyn_trait":
                return "dyn " + " + ".join(sorted(self.path(each["trait"]) for each in inner["traits"]))
            case "function_pointer":
                return f"fn{self.signature(inner['sig'])}"
            case "qualified_path":
                return f"{self.type(inner['self_type'])}::{inner['name']}"
        raise ValueError(f"rustdoc describes a kind of type that this listing does not know: {kind}")
