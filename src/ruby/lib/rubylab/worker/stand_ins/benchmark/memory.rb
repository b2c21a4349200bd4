# frozen_string_literal: true

# Answers a script's `require "benchmark/memory"`, so that no variant needs that gem.
require_relative "../../scripts/memory"
