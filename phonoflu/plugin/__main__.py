"""What the plug-in's scripts run: `python -m phonoflu.plugin STEM`."""

import sys
from pathlib import Path

from phonoflu.plugin.exchange import serve

if __name__ == "__main__":
    serve(Path(sys.argv[1]))
