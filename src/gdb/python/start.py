"""The file that `margay gdb` has gdb read first."""

import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from margay.session import start  # noqa: E402

start()
