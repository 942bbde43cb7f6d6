"""Shared by the record of the first release and the tests that hold it."""

from typing import Literal, get_args, get_origin


def choices(annotation):
    """The values that an option's annotation allows, or none if it does not list them."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]
