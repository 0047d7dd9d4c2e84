"""The texts that stand in place of a reply when a request fails. They are matched at the start only."""

import re

# What lmms-eval's backends write. No model would, so a model's own "Error: No video was provided." is not among them.
_BACKENDS = re.compile(
    r"""\s*(?:
        \[(?:LMMS_EVAL_[A-Z_]+|GENERATION_FAILED)\b
      | Error:\ can\ only\ concatenate\ str   # async_openai, when a server sends no content
      | (?:Batch\ failed|Can\ not\ infer\ the\ answer\.)\s*$
      | Video\ .*\ (?:can\ not\ load|generate\ failed),\ check\ the\ source
    )""",
    re.VERBOSE,
)
# What people's own scripts save: exceptions, and the messages of servers and their clients.
_SCRIPTS = re.compile(
    r"""\s*(?:
        [\w.]*(?:Error|Exception|Timeout)(?::|\(["']) | Traceback\ \(most\ recent | HTTPS?ConnectionPool\( | \[Errno\b
      | \[?\{\s*["']error["']\s*: | (?i:<!doctype\ html|<html)
      | \#(?:NAME\?|N/A|VALUE!|REF!)   # Excel, when it takes a reply for a formula
      | (?i:
            # A word for failure, perhaps after what failed, that does not go on as a sentence about the video.
            [\[<]?(?:an?\ |the\ )?
            (?:(?:api|http|request|call|connection|network|server|client|internal|unknown|unexpected|read|gateway
                |operation|inference|generation)[\ _]){0,3}
            (?:error|exception|failed|failure|time[\ _]?out|timed\ out)(?:\ occurred)?
            (?:\s*(?:[:.!\]>]|$|code\b|after\ \d|with\ status|while\ (?:process|call|generat))|[\s(-]*["']?[45]\d\d\b)
          | (?:http\S*|status\ code:?)\ [45]\d\d\b
          | [45]\d\d[\s:-]+(?:bad|client|forbidden|gateway|internal|not|request|resource|serv|too|unauth|unavail)
          | rate[\ _]?limit | too\ many\ requests
          | (?:you\ exceeded\ your\ current\ |insufficient_)quota | quota\ exceeded
          | resource[\ _](?:has\ been\ )?exhausted | deadline[\ _]exceeded | max\ retries | bad\ (?:gateway|request)
          | service\ (?:temporarily\ )?unavailable | (?:the\ )?(?:(?:model|server)\ (?:is\ )?)?overloaded
          | connection\ (?:refused|reset|aborted|closed) | server\ disconnected | (?:invalid|incorrect)\ api\ key
          | (?:cuda\ )?(?:out\ of\ memory|oom\b) | cuda\ error | this\ model's\ maximum\ context
          | failed\ to\ (?:obtain|connect|fetch|get\ (?:a\ )?response)
        )
    )""",
    re.VERBOSE,
)


def is_backend_failure(reply: str) -> bool:
    """Whether a backend of lmms-eval wrote this, and not the model. A safety block is the model's own."""
    return _BACKENDS.match(reply) is not None


def is_failure(reply: str | None) -> bool:
    """Whether this is a backend's failure text, or any common error text."""
    return reply is not None and (is_backend_failure(reply) or _SCRIPTS.match(reply) is not None)
