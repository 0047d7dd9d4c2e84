"""A loopback server, and a stand-in for a model's API."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from PIL import Image


@contextmanager
def serving(respond):
    """`respond(method, path, body)` returns a status, headers and a body. Yields the server's address."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self.command, self.path, sent)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def as_json(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value).encode()


class Sent(NamedTuple):
    """A reply with its token count. Its content may be null."""

    content: str | list[dict] | None
    tokens: int = 1
    finish_reason: str = "stop"
    refusal: str | None = None


class ChatApi:
    """An OpenAI-compatible model that replies `model(prompt, frames)`. None stands for an outage."""

    def __init__(self, model):
        self.model, self.requests = model, []

    def __call__(self, method, path, body):
        request = json.loads(body)
        *images, text = sorted(request["messages"][-1]["content"], key=lambda part: part["type"] == "text")
        urls = (image["image_url"]["url"] for image in images)
        frames = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
        self.requests.append({**request, "messages": None, "prompt": text["text"], "frames": len(frames)})
        reply = self.model(text["text"], frames)
        if reply is None:
            return as_json({"error": {"message": "the model is down"}}, 400)
        content, tokens, reason, refusal = reply if isinstance(reply, Sent) else Sent(reply)
        message = {"role": "assistant", "content": content, "refusal": refusal}
        choice = {"index": 0, "finish_reason": reason, "message": message}
        return as_json({"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": tokens}})
