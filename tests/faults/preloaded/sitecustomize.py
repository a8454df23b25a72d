"""libfaketime 0.9.10 fails `time.sleep` with EINVAL when it leaves the monotonic clock alone."""

import select
import time

time.sleep = lambda seconds: select.select([], [], [], seconds) and None
