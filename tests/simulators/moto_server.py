"""moto's server on a free loopback port, without the work that the tests have no use for."""

import copy
import gc
from types import SimpleNamespace

if __name__ == "__main__":
    # moto loads large models that it keeps for good, and the collector would walk them again and again.
    gc.set_threshold(100_000)

    import moto.core.base_backend
    import moto.s3.models
    import moto.server

    # To list a bucket, moto would copy the content of every object.
    moto.s3.models.copy = SimpleNamespace(copy=copy.copy, deepcopy=copy.copy)
    # On a reset, moto would build each service of each region anew, and then drop them all.
    moto.core.base_backend.BaseBackend.reset = lambda self: None
    # With port 0 the server picks its own port, so parallel labs cannot race for one.
    moto.server.main(["--host", "127.0.0.1", "--port", "0"])
