"""Small media files made with ffmpeg, and other programs' view of them."""

import json
import subprocess
from pathlib import Path

TONE = "sine=440:sample_rate=16000"
EPISODE = Path(__file__).parents[2] / "examples/episode.opus"
PICTURE = "color=red:size=32x32:rate=2"


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def generate(path, *sources, seconds=3, options=""):
    """A file with a stream from each lavfi source, by default a tone."""
    sources = sources or [TONE]
    inputs = [word for source in sources for word in ("-f", "lavfi", "-t", seconds, "-i", source)]
    maps = [word for number in range(len(sources)) for word in ("-map", number)]
    path.parent.mkdir(parents=True, exist_ok=True)
    ffmpeg(*inputs, *maps, *options.split(), f"file:{path}")
    return path


def speech(path, seconds):
    """The start of the sample episode."""
    ffmpeg("-t", seconds, "-i", EPISODE, "-ar", 16000, f"file:{path}")
    return path


def ffprobe(path):
    sections = ["-show_format", "-show_streams", "-show_chapters"]
    command = ["ffprobe", "-v", "error", *sections, "-of", "json", f"file:{path}"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def probed_chapters(path):
    return [(float(c["start_time"]), c["tags"]["title"]) for c in ffprobe(path)["chapters"]]


def stream_hashes(path):
    """Of the audio, video and subtitle packets, covers included but not chapter images."""
    streams = [
        stream["index"]
        for stream in ffprobe(path)["streams"]
        if stream["codec_type"] in ("audio", "video", "subtitle")
        and not stream["disposition"]["timed_thumbnails"]
    ]
    maps = [word for index in streams for word in ("-map", f"0:{index}")]
    return ffmpeg("-i", f"file:{path}", *maps, "-c", "copy", "-f", "streamhash", "-").split()
