"""Sets screenshot_max_edge in phoneshell's config, in place. The file may hold a passcode: nothing of it is shown."""

import re
import sys


def main(config: str, edge: str) -> None:
    """Change the one number, and leave every other byte."""
    with open(config, "r+b") as file:
        text, changes = re.subn(rb"(?m)^([ \t]+screenshot_max_edge:[ \t]*)\d+", rb"\g<1>%d" % int(edge), file.read())
        if changes != 1:
            sys.exit("Give `brain:` in phoneshell's runtime/config.yaml exactly one line `screenshot_max_edge: 512`.")
        file.seek(0)
        file.write(text)
        file.truncate()


if __name__ == "__main__":
    main(*sys.argv[1:])
