"""Reply text -> a letter, a label set, no answer, or a failed request."""

from .choice import parse_choice
from .failures import is_failure
from .labels import parse_labels
from .markup import MOST_CHARACTERS
from .names import read_label_names

PARSER_VERSION = 1  # Part of every signature: raise it in any release that reads some reply differently.

__all__ = ["MOST_CHARACTERS", "PARSER_VERSION", "is_failure", "parse_choice", "parse_labels", "read_label_names"]
