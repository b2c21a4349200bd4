# frozen_string_literal: true

require "mkmf"

# -g changes no instruction, and lets a profile name source lines.
append_cflags(%w[-O2 -g -std=gnu11])
create_makefile("rubylab_escape")
