# rubocop:disable Naming/FileName -- it is the name that scripts require
# frozen_string_literal: true

# The gem's other name.
require_relative "benchmark/memory"
# rubocop:enable Naming/FileName
