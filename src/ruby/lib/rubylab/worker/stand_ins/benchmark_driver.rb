# frozen_string_literal: true

# Answers a script's `require "benchmark_driver"`, so that no variant needs that gem.
require_relative "../scripts/driver"
