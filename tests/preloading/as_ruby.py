"""What RUBYLAB_RUBY starts in the tests. Its arguments are the real Ruby and that one's own."""

import os
import sys

from handover import hand_over

if sys.argv[2].endswith("rubylab-measure"):
    hand_over("gem", sys.argv[2:])
os.execv(sys.argv[1], sys.argv[1:])
