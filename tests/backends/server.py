"""A loopback server that speaks enough of the OpenAI, Anthropic and Gemini APIs, and replies with what it saw."""

import base64
import io
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

from .stamps import name_image, name_video, reply


def name_attachments(request):
    text = json.dumps(request)
    if video := re.search(r'"file://(.*?)"', text):  # A server is asked for at most this many, evenly spaced.
        names, count = name_video(video[1]), request["media_io_kwargs"]["video"]["num_frames"]
        return [names[index] for index in np.linspace(0, len(names) - 1, min(count, len(names)), dtype=int)]
    images = re.findall(r'(?:base64,|"data": ")([^"]+)', text)
    return [name_image(Image.open(io.BytesIO(base64.urlsafe_b64decode(image)))) for image in images]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Connections stay open between a model's calls, as they do with a real server.

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        text = reply(name_attachments(request))
        answer = {
            "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "content": [{"type": "text", "text": text}],
        }
        if "generateContent" in self.path:
            answer = {"candidates": [{"content": {"parts": [{"text": text}]}}]}
        body = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve():
    """Yields the list of the server's requests, and the environment that points every API client at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        urls = ("OPENAI_API_BASE", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
        keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "none")
        environment = dict.fromkeys(urls, f"http://127.0.0.1:{server.server_port}") | keys | {"no_proxy": "127.0.0.1"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.requests, environment
        finally:
            server.shutdown()
