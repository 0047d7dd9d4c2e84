"""Run a real VideoLLM, SmolVLM2-256M on the CPU, beside the reference model and a constant answer, and compare them."""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
BIN = Path(sys.executable).parent
TASKS = "cameramotion_vqa,cameramotion_cls"


@contextmanager
def served(dtype: str) -> Iterator[str]:
    """The model behind an OpenAI-compatible server on this machine. Yields the backend's arguments."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, Path(MODEL).name)
        shutil.copytree(snapshot_download(MODEL, ignore_patterns="onnx/*"), copy)
        # By default each frame is cut into 17 tiles, at 17 times the cost.
        settings = copy / "preprocessor_config.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"do_image_splitting": False}))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", dtype]
        with subprocess.Popen([BIN / "transformers", "serve", copy, *options]) as server:
            try:
                wait_for(server, port)
                yield f"model_version={copy},base_url=http://127.0.0.1:{port}/v1,num_concurrent=1,timeout=600"
            finally:
                server.terminate()


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(1)
    sys.exit("transformers serve did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=4, help="how many of the demo's clips")
    parser.add_argument("--dtype", default="float32", help="bfloat16 is faster on processors that have it")
    parser.add_argument("--out", type=Path, default=Path("results", time.strftime("smolvlm-%Y%m%d-%H%M%S")))
    args = parser.parse_args()
    # The demo's seed: a shorter set holds the demo's first clips, and is complete in itself, so it can be submitted.
    subprocess.run([BIN / "cameramotion", "render", args.out / "data", f"--clips={args.clips}", "--seed=0"], check=True)
    os.environ.update(CAMERAMOTION_DATA=str(args.out / "data" / "clips.jsonl"), OPENAI_API_KEY="unused")

    def evaluate(backend: str, arguments: str, tasks: str, *more: str) -> None:
        options = ["--model", backend, "--model_args", arguments, "--tasks", tasks, *more]
        subprocess.run([BIN / "lmms-eval", *options, "--log_samples", f"--output_path={args.out}/runs"], check=True)

    evaluate("cameramotion_geometry", "", TASKS)
    evaluate("dummy", "response=A", "cameramotion_vqa")
    evaluate("dummy", "response=static", "cameramotion_cls")
    with served(args.dtype) as arguments:
        # The model does not reason, but it can repeat itself for thousands of tokens.
        evaluate("openai", arguments, f"{TASKS},cameramotion_guided", "--gen_kwargs", "max_new_tokens=96")
    subprocess.run([BIN / "cameramotion", "compare", args.out / "runs", "--html", args.out / "report.html"], check=True)


if __name__ == "__main__":
    main()
