"""The stop lists, under the name that the manual gives them."""

from termwise.text.languages import stop_list

__all__ = ["stop_list"]
