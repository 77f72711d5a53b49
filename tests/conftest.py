"""No test touches the user's own cache."""

import atexit
import os
import shutil
import tempfile

os.environ["KRPDS_CACHE"] = tempfile.mkdtemp(prefix="krpds-tests-")
atexit.register(shutil.rmtree, os.environ["KRPDS_CACHE"], ignore_errors=True)
