import sys

from kywsd.cli.main import main

sys.exit(main())
