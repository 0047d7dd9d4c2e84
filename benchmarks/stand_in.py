"""An OpenAI-compatible server with no model, for `benchmarks.serving`. It reports a prefix cache as real ones do."""

import argparse
import json
import threading
import time
from collections import OrderedDict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

FRAME_TOKENS = 1000
TEXT_TOKENS = 100
SLOW_EVERY = 10


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # A client opens all its connections at once.

    def __init__(self, port: int, clips: int, seconds: float, slow: float) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.clips, self.seconds, self.slow = clips, seconds, slow
        self.arrivals = count(1)
        self.cache: OrderedDict[int, None] = OrderedDict()
        self.lock = threading.Lock()

    def answer(self, frames: int) -> bool:
        """Take a request's time, and return whether its frames were cached. They are once it has been answered."""
        was_cached = frames in self.cache
        time.sleep(self.seconds + (0 if next(self.arrivals) % SLOW_EVERY else self.slow))
        with self.lock:
            self.cache[frames] = None
            self.cache.move_to_end(frames)
            if len(self.cache) > self.clips:
                self.cache.popitem(last=False)
        return was_cached


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        *images, _question = request["messages"][-1]["content"]
        was_cached = self.server.answer(hash(tuple(image["image_url"]["url"] for image in images)))
        usage = {
            "prompt_tokens": FRAME_TOKENS + TEXT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": FRAME_TOKENS if was_cached else 0},
            "completion_tokens": 1,
        }
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": "A"}}], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--cache", type=int, default=128, help="how many clips' frames it keeps")
    parser.add_argument("--seconds", type=float, default=0, help="the time of a reply")
    parser.add_argument("--slow", type=float, default=0, help="further seconds for every tenth request")
    args = parser.parse_args()
    Server(args.port, args.cache, args.seconds, args.slow).serve_forever()
