# frozen_string_literal: true

# The process in which peak memory is read. Like main.rb, it sets no local variable.

require_relative "bare_session"

Rubylab::Worker::BareSession.new(IO.new(3, "rb"), IO.new(4, "wb")).serve
