# frozen_string_literal: true

# The gem's other name.
require_relative "benchmark/memory"
