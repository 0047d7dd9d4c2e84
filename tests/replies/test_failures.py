import pytest

from lmms_eval_tasks.replies import is_failure, parse_choice, parse_labels

OPTIONS = ["pan left", "truck left", "pan right", "static"]


@pytest.mark.parametrize(
    "reply",
    [
        "[LMMS_EVAL_REQUEST_FAILED after 5 retries] Answer: B, pan-left",
        "[LMMS_EVAL_BUDGET_EXCEEDED]",
        'Error: can only concatenate str (not "NoneType") to str',
        "Error code: 429 - A limit was reached",
        "Error 400 Bad Request",
        "Video /data/static/B.mp4 can not load, check the source",
        "Video ['a.mp4'] generate failed, check the source",
        "Batch failed",
        "Can not infer the answer.",
        "[GENERATION_FAILED] out of memory",
        "[ERROR] Empty prompt",
        "ERROR: CUDA out of memory",
        "error",
        "openai.APIConnectionError: Connection error.",
        "RuntimeError('A tensor is too large')",
        "Traceback (most recent call last):",
        "Request timed out.",
        "Connection error.",
        "TIMEOUT",
        "<API_ERROR>",
        "An error occurred (429) when calling the model",
        "Request failed with status code 500",
        "502 Bad Gateway",
        "Internal Server Error",
        "Rate limit reached for gpt-4o",
        "CUDA out of memory. Tried to allocate 2 GiB",
        "Failed to obtain answer via API.",
        "{'error': {'message': 'A quota was used up'}}",
        "HTTPSConnectionPool(host='a', port=443): Read timed out.",
        "#NAME?",
    ],
)
def test_a_backends_failure_is_no_answer(reply):
    assert is_failure(reply)
    assert parse_choice(reply, OPTIONS) is None
    assert parse_labels(reply) == set()


@pytest.mark.parametrize("reply", [None, "", " \n", "[SAFETY_BLOCKED:category B, static]"])
def test_silence_and_safety_blocks_are_unanswered_not_failed(reply):
    assert not is_failure(reply)
    assert parse_choice(reply, OPTIONS) is None
    assert parse_labels(reply) == set()


@pytest.mark.parametrize(
    "reply",
    [
        "Error aside, the answer is B.",
        "B. Error: I first misjudged the parallax.",
        "Failed to see any rotation, so the answer is B.",
        "450 pixels of parallax. The answer is B.",
    ],
)
def test_a_model_may_write_about_errors(reply):
    assert not is_failure(reply)
    assert parse_choice(reply, OPTIONS) == "B"
