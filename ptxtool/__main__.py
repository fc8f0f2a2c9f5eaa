import sys

from ptxtool.cli import main

sys.exit(main())
