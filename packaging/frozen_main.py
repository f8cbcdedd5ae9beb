"""The entry point of a bundled Towpath and of its worker processes."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a worker never returns from this

    from towpath.__main__ import main

    if sys.platform == "linux":
        from towpath.system.program import restore_environment

        restore_environment()
    main()
