"""`python -m suzu_engine`, which is how the shim starts the engine whatever DSH has on its PATH."""

from suzu_engine.cli.main import main

main()
