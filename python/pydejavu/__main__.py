"""`python -m pydejavu`"""

from pydejavu._commands import main

raise SystemExit(main())
