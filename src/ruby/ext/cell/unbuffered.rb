# frozen_string_literal: true

# A lesson's child process loads this first, so that what it printed before a crash is not lost.
$stdout.sync = true
