"""The `whichway` command."""

import sys

from core.errors import InputError


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Each front is imported only if it is the one wanted, which makes both quicker to start.
    try:
        if arguments:
            from app.cli import cli

            cli(arguments, prog_name="whichway")
        else:
            from app.window.launch import launch

            sys.exit(launch(None))
    except InputError as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
