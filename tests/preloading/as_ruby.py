"""What RUBYLAB_RUBY starts in the tests. Its arguments are the real Ruby and that one's own."""

import os
import sys

from handover import hand_over

SERVERS = {"rubylab-measure": "gem", "kernel.rb": "iruby"}

if server := SERVERS.get(sys.argv[2].rpartition("/")[2]):
    hand_over(server, sys.argv[2:])
os.execv(sys.argv[1], sys.argv[1:])
