"""Small video files in which frame n is filled with grey 10 n, so that `levels` tells which frames were read."""

import av
from PIL import Image


def write_steps(path, count, size=(32, 32), times=None, rate=30, codec="libx264", **options):
    """`times` are in frames. `options` go to the encoder."""
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream(codec, rate, {"bf": "0"} | options, width=size[0], height=size[1])
        stream.pix_fmt = "yuv444p" if codec == "libx264" else "yuv420p"
        for index in range(count):
            frame = av.VideoFrame.from_image(Image.new("RGB", size, (10 * index % 250,) * 3))
            frame.pts = times[index] if times else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
