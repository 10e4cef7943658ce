"""All the benchmarks, or those named.

Each has a process of its own, so that none inherits another's memory.
"""

import subprocess
import sys
import time

SPEED = [
    "live_analysis",
    "faces",
    "stokes",
    "files",
    "startup",
    "commands",
    "window",
    "growth",
    "scale",
    "camera_faults",
    "measuring",
]
ENDURANCE = ["kills", "recording", "soak"]
ACCURACY = [
    "desk",
    "real_hands",
    "accuracy",
    "paper_preset",
    "table",
    "face_table",
    "likeness",
    "vgg_cue",
    "following",
]
GROUPS = {"speed": SPEED, "endurance": ENDURANCE, "recognition": ACCURACY}

if __name__ == "__main__":
    failed = []
    for name in (name for word in sys.argv[1:] or GROUPS for name in GROUPS.get(word, [word])):
        print(f"\n== {name}", flush=True)
        start_s = time.monotonic()
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=False).returncode:
            failed.append(name)
        print(f"({name} took {(time.monotonic() - start_s) / 60:.1f} min)", flush=True)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
