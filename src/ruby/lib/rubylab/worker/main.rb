# frozen_string_literal: true

# The process that is measured. Everything in this folder runs on Ruby 2.3 and JRuby, and loads no library, since any
# library could be the one under test. This file sets no local variable: the user's code shares its binding.

require_relative "session"

Rubylab::Worker::Session.new(IO.new(3, "rb"), IO.new(4, "wb")).serve
