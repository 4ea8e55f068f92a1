"""The `whichway` command."""

import sys

from app.system import limit_blas_threads
from core.errors import InputError
lazy from app.cli import cli
lazy from app.window.launch import launch


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    limit_blas_threads()
    try:
        if arguments:
            cli(arguments, prog_name="whichway")
        else:
            sys.exit(launch(None))
    except InputError as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
