"""Reply text -> a letter, a label set, no answer, or a failed request. A reply passes through four stages:

1. `markup` drops chat residue, sets the reasoning apart, and unwraps a tagged or boxed answer.
2. `passages` picks the text in which an answer counts, and `words` turns it into lower-case tokens.
3. `letters` or `motions` marks each mention of an answer, and `stances` judges how firmly the reply holds it.
4. `choice` or `labels` picks the answer, or gives none if `doubts` finds the reply undecided.
"""

from lmms_eval_tasks.replies.choice import parse_choice
from lmms_eval_tasks.replies.failures import is_backend_failure, is_failure
from lmms_eval_tasks.replies.labels import parse_labels
from lmms_eval_tasks.replies.markup import MOST_CHARACTERS, is_mid_reasoning
from lmms_eval_tasks.replies.names import read_label_names

PARSER_VERSION = 2  # Part of every signature: raise it in any release that reads some reply differently.

__all__ = [
    "MOST_CHARACTERS",
    "PARSER_VERSION",
    "is_backend_failure",
    "is_failure",
    "is_mid_reasoning",
    "parse_choice",
    "parse_labels",
    "read_label_names",
]
