import sys

from rubylab.cli import main

sys.exit(main())
