"""Small questions about tree-sitter's nodes."""

from collections.abc import Iterator

from tree_sitter import Node

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})

TRANSPARENT = frozenset(
    {
        "as_expression",
        "await_expression",
        "instantiation_expression",
        "non_null_expression",
        "parenthesized_expression",
        "satisfies_expression",
        "type_assertion",
    }
)
_INNER_PATTERN = {
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "optional_parameter": "pattern",
    "pair_pattern": "value",
    "required_parameter": "pattern",
}


def text(node: Node) -> str:
    return (node.text or b"").decode()


def parts(node: Node) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    assert child is not None, f"{node.type} has no {name}"
    return child


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def bare(node: Node) -> Node:
    """Without the brackets, casts and `await` that leave its value as it is."""
    while (kind := node.type) in TRANSPARENT:
        inner = parts(node)
        if kind == "parenthesized_expression":
            inner = [each for each in inner if each.type != "type_annotation"]
        node = inner[-1 if kind == "type_assertion" else 0]
    return node


def member_parts(node: Node) -> tuple[Node, str] | None:
    """The object and the name in `object.name`."""
    if node.type != "member_expression":
        return None
    return field(node, "object"), text(field(node, "property"))


def names_in(pattern: Node) -> Iterator[str]:
    """The names that a parameter or a declaration binds."""
    pending = [pattern]
    for node in pending:
        if (kind := node.type) in ("identifier", "shorthand_property_identifier_pattern"):
            yield text(node)
        elif kind in ("object_pattern", "array_pattern", "rest_pattern"):
            pending += parts(node)
        elif kind in _INNER_PATTERN:
            pending.append(field(node, _INNER_PATTERN[kind]))


def parameters_of(function: Node) -> list[Node]:
    if single := function.child_by_field_name("parameter"):
        return [single]
    listed = parts(field(function, "parameters"))
    return [each for each in listed if parameter_parts(each)[0].type not in ("this", "decorator")]


def parameter_parts(parameter: Node) -> tuple[Node, Node | None]:
    """Its pattern and its default."""
    if parameter.type in ("required_parameter", "optional_parameter"):
        return field(parameter, "pattern"), parameter.child_by_field_name("value")
    if parameter.type == "assignment_pattern":
        return field(parameter, "left"), field(parameter, "right")
    return parameter, None
