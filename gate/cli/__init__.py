"""Options in, exit code out.

Each command imports its use case when it runs, so that none waits for what only another needs.
"""

import gc

# Nearly all that a command allocates lives until it ends. At the default threshold, the collector would search the
# modules again and again while they load.
gc.set_threshold(50_000)
